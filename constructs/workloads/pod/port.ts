import type { Protocol } from "../../network/port";

export interface ContainerPort {
  /** What the program listens on. */
  readonly port: number;
  /** @default "TCP" */
  readonly protocol?: Protocol;
  /** At most 15 characters. @default none; the Service calls it `<protocol>-<port>` */
  readonly name?: string;
  /** The port of the workload's Service. @default `port` */
  readonly servicePort?: number;
  /** Also listens on this port of the node. It needs a privileged namespace. @default none */
  readonly hostPort?: number;
}
