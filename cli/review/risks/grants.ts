import { code } from "../../shared/markdown";
import type { Change, Finding } from "../model";

/** One thing that a resource permits. A change is a risk when it permits something that was not permitted before. */
export interface Grant {
  /** What is permitted, in parts. A part covers another that equals it, matches its `*`, or lies inside its CIDR. */
  readonly scope: readonly string[];
  /** Markdown that follows the resource's name. Grants that say the same are listed together. */
  readonly says: string;
  /** Plain text that is listed after `says`. */
  readonly item?: string;
  readonly blocking?: boolean;
}

export type GrantReader = (values: NonNullable<Change["after"]>, change: Change) => readonly Grant[];

const MOST_LISTED = 8;

/** Code spans with commas, cut after a few. */
export function listOf(items: Iterable<string>, format = code): string {
  const all = [...items];
  const more = all.length > MOST_LISTED ? ` and ${all.length - MOST_LISTED} more` : "";
  return all.slice(0, MOST_LISTED).map(format).join(", ") + more;
}

export function widening(rule: Finding["rule"], change: Change, read: GrantReader): Finding[] {
  const grants = change.after === undefined ? [] : read(change.after, change);
  if (grants.length === 0) return [];
  const old = change.before === undefined ? [] : read(change.before, change).map(({ scope }) => scope);
  const exact = new Set(old.map((scope) => scope.join("\0")));
  const wide = old.filter((scope) => scope.some((part) => part.includes("*") || CIDR.test(part)));
  const added = grants
    .filter(({ scope }) => !exact.has(scope.join("\0")))
    .filter(({ scope }) => !wide.some((other) => other.every((part, i) => covers(part, scope[i] ?? ""))))
    .sort((a, b) => Number(b.blocking ?? false) - Number(a.blocking ?? false));
  if (added.length === 0) return [];

  const itemsBySaying = new Map<string, Set<string>>();
  for (const { says, item } of added) {
    const items = itemsBySaying.get(says) ?? new Set();
    itemsBySaying.set(says, item === undefined ? items : items.add(item));
  }
  const clauses = [...itemsBySaying].map(([says, items]) => (items.size > 0 ? `${says} ${listOf(items)}` : says));
  const more = clauses.length > MOST_LISTED ? `; and ${clauses.length - MOST_LISTED} more` : "";
  const message = `${code(change.name)} ${clauses.slice(0, MOST_LISTED).join("; ")}${more}.`;
  return [{ rule, subject: change.name, blocking: added.some(({ blocking }) => blocking), message }];
}

const CIDR = /^[\da-f.:]+\/\d{1,3}$/i;

function covers(wide: string, narrow: string): boolean {
  if (wide === narrow) return true;
  if (CIDR.test(wide) && CIDR.test(narrow)) return contains(wide, narrow);
  const [first = "", ...rest] = wide.split("*");
  const last = rest.pop();
  if (last === undefined || !narrow.startsWith(first)) return false;
  let position = first.length;
  for (const piece of rest) {
    const found = narrow.indexOf(piece, position);
    if (found === -1) return false;
    position = found + piece.length;
  }
  return narrow.length - last.length >= position && narrow.endsWith(last);
}

function contains(wide: string, narrow: string): boolean {
  const ipaddr = require("ipaddr.js") as typeof import("ipaddr.js");
  if (!ipaddr.isValidCIDR(wide) || !ipaddr.isValidCIDR(narrow)) return false;
  const [[outer, outerBits], [inner, innerBits]] = [ipaddr.parseCIDR(wide), ipaddr.parseCIDR(narrow)];
  return outer.kind() === inner.kind() && outerBits <= innerBits && inner.match(outer, outerBits);
}

const PRIVATE_RANGES = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8", "fc00::/7"];

export function isPublicRange(cidr: string): boolean {
  return CIDR.test(cidr) && !PRIVATE_RANGES.some((range) => contains(range, cidr));
}
