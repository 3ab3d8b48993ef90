import { checkPattern } from "../terraform/checks";
import { hasToken, InputError } from "../terraform/errors";
import { sortedEntries, unlessEmpty } from "../terraform/plain-data";
import type { HostUnit } from "./host-settings";

const UNIT_NAME = /^[\w:.@\\-]+\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;
/** Ignition's parser stops at a longer line. */
const LINE_BYTES = 2047;

/** As `systemd-escape --path` does. */
export function escapeUnitPath(path: string): string {
  const hex = (char: string) => Buffer.from(char).toString("hex").replace(/../g, "\\x$&");
  return path
    .slice(1)
    .replace(/^\.|[^\w:./]/gu, hex)
    .replaceAll("/", "-");
}

function unitText(prop: string, saved: string): string {
  const text = saved.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const long = text.split("\n").findIndex((line) => Buffer.byteLength(line) > LINE_BYTES);
  if (long >= 0) {
    throw new InputError(`${prop}: line ${long + 1} has more than ${LINE_BYTES} bytes. Move the command to a file.`);
  }
  // Ignition stops the boot at such a line, where systemd would only skip it.
  const lines = text
    .replace(/^[ \t]*[#;].*/gm, "")
    .replaceAll("\\\n", " ")
    .split("\n");
  const broken = lines.find((line) => !/^\s*(\[[^\]]+\]\s*$|[^=[]+=|$)/.test(line));
  if (broken !== undefined && !hasToken(broken)) {
    throw new InputError(`${prop} has the line ${JSON.stringify(broken)}. Write [Section] or Key=value.`);
  }
  return text;
}

/** An entry of Ignition's `systemd.units`. `defer` stands in for a text that holds a token. */
export function ignitionUnit(unit: HostUnit, defer: (prop: string, text: string) => string | undefined) {
  const name = checkPattern("A unit's name", unit.name, UNIT_NAME, "a name with its type, such as backup.service");
  const textOf = (prop: string, saved: string) => {
    const text = unitText(prop, saved);
    return defer(prop, text) ?? text;
  };
  const { content, mask } = unit;
  const installable = content !== undefined && /^[ \t]*\[Install\][^[]*^[ \t]*\w+=/m.test(content);
  if (unit.enabled && content !== undefined && !installable) {
    throw new InputError(`The unit ${name} has no [Install] section, so it cannot be enabled. Add one with WantedBy=.`);
  }
  if (mask && (unit.enabled || content !== undefined)) {
    throw new InputError(`The unit ${name} is masked, so it never runs. Remove mask, or its content and enabled.`);
  }
  const dropins = sortedEntries(unit.dropins ?? {}).map(([file, text]) => ({
    name: checkPattern(`A drop-in of ${name}`, file, /^[\w.-]+\.conf$/, "a name such as 10-proxy.conf"),
    contents: textOf(`units.${name}.dropins.${file}`, text),
  }));
  return {
    name,
    enabled: unit.enabled ?? (installable || undefined),
    mask,
    contents: content === undefined ? undefined : textOf(`units.${name}.content`, content),
    dropins: unlessEmpty(dropins),
  };
}
