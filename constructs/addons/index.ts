export * from "./cert-manager";
export * from "./rook-ceph";
export * from "./samba";
