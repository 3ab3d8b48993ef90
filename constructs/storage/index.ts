export { type AccessMode, Claim, type ClaimProps, type ClaimReference, type ClaimSpec } from "./claim";
export { StorageClass, type StorageClassProps } from "./storage-class";
