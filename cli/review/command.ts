import type { Command } from "commander";

export function reviewCommand(program: Command): void {
  void program;
}
