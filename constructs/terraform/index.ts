export type { Backend, CloudBackendProps, GcsBackendProps, LocalBackendProps, S3BackendProps } from "./backend";
export { type EphemeralSource, type SecretUse, SecretValue, type SecretVariableOptions } from "./secret-value";
export { Stack, type StackProps } from "./stack";
