export { ConfigMap, type ConfigMapProps, type ExistingConfigMap } from "./config-map";
export type { ConfigSources, ConfigValue } from "./config-map-data";
export { GeneratedSecret, type GeneratedSecretProps } from "./generated-secret";
export type { KeyReference, KeySource } from "./key-source";
export { type BaseSecretProps, type ExistingSecret, Secret, type SecretProps } from "./secret";
export { RegistrySecret, type RegistrySecretProps, TlsSecret, type TlsSecretProps } from "./typed-secrets";
