type Value = string | number | boolean | undefined;

/** A list repeats its key, and `undefined` leaves it out. */
export type IniSection = Readonly<Record<string, Value | readonly Value[]>>;

/** The format of systemd's files and NetworkManager's. Callers have checked that no value holds a line break. */
export function ini(sections: Readonly<Record<string, IniSection | undefined>>): string {
  return Object.entries(sections)
    .map(([name, section = {}]) => ({
      name,
      lines: Object.entries(section).flatMap(([key, values]) =>
        [values].flat().flatMap((value) => (value === undefined ? [] : `${key}=${value}\n`)),
      ),
    }))
    .filter(({ lines }) => lines.length > 0)
    .map(({ name, lines }) => `[${name}]\n${lines.join("")}`)
    .join("\n");
}
