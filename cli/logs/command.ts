import type { Command } from "commander";

export function logsCommand(program: Command): void {
  void program;
}
