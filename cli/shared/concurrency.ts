import type { LimitFunction } from "p-limit";

/** A gate that lets `size` tasks run at once. The library is loaded on first use. */
export function gate(size: number): <T>(task: () => Promise<T>) => Promise<T> {
  let limit: LimitFunction | undefined;
  return (task) => (limit ??= (require("p-limit") as typeof import("p-limit")).default(size))(task);
}
