export type Protocol = "TCP" | "UDP" | "SCTP";

export interface Port {
  /** A number, or the name of a container's port. */
  readonly port: number | string;
  /** The end of a range. @default only `port` */
  readonly endPort?: number;
  /** @default "TCP" */
  readonly protocol?: Protocol;
}
