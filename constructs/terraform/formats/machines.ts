/** A bare-metal machine. Ignition runs only at first boot, so a new hash means that the machine needs reprovisioning. */
export interface MachineRecord {
  readonly cluster: string;
  readonly name: string;
  readonly ignitionHash: string;
}
