import type { Spinner } from "yocto-spinner";

/** Tells the user what is going on. It writes to standard error only, so results can be piped. */
export interface Progress {
  /** What is being done now: a spinner's text on a terminal, a line in a log. */
  update(text: string): void;
  /** A line that stays. */
  log(text: string): void;
  stop(): void;
}

export function startProgress(): Progress {
  const writeLine = (text: string): void => void process.stderr.write(`${text}\n`);
  if (!process.stderr.isTTY || process.env["CI"] || process.env["TERM"] === "dumb") {
    return { update: writeLine, log: writeLine, stop: () => {} };
  }
  const { default: createSpinner } = require("yocto-spinner") as typeof import("yocto-spinner");
  const spinner: Spinner = createSpinner({ stream: process.stderr });
  return {
    update(text) {
      spinner.text = text;
      if (!spinner.isSpinning) spinner.start();
    },
    log(text) {
      const spinning = spinner.isSpinning;
      spinner.stop();
      writeLine(text);
      if (spinning) spinner.start();
    },
    stop: () => void spinner.stop(),
  };
}

export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  const progress = startProgress();
  try {
    return await work(progress);
  } finally {
    progress.stop();
  }
}
