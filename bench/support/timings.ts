import { format, measure, type MeasureOptions, sideBySide } from "../measure";

/** The median time and memory of a command that can be repeated, as a table's cell. */
export async function timing(command: readonly string[], options: MeasureOptions, rounds: number): Promise<string> {
  const { only } = await sideBySide({ only: () => measure(command, options) }, { rounds });
  return `${format.seconds(only.seconds)}, ${format.megabytes(only.peakMegabytes)}`;
}
