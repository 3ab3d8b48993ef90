import type { Command } from "commander";

export function imagesCommand(program: Command): void {
  void program;
}
