import type { Command } from "commander";

export function networkCommand(program: Command): void {
  void program;
}
