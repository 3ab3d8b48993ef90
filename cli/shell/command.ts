import type { Command } from "commander";

export function shellCommand(program: Command): void {
  void program;
}
