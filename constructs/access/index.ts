export type { BuiltInResource, GrantTarget, ResourceSet } from "./rules";
export {
  type CloudIdentity,
  ServiceAccount,
  type ServiceAccountProps,
  type ServiceAccountReference,
} from "./service-account";
