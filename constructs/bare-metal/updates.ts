import { checkChoice, checkPattern } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { ipv4Number } from "../terraform/ip";
import type { HostFile, HostUpdates, Weekday } from "./host-settings";

const DAYS: readonly Weekday[] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;
const WINDOW_MINUTES = 20;
/** A host that reboots at the end of its window needs this long to come back. */
const RECOVERY_MINUTES = 10;

type Window = Required<Extract<HostUpdates, { kind: "window" }>>;
export type ResolvedUpdates = Window | Extract<HostUpdates, { kind: "fleet-lock" | "off" }>;

/**
 * The window depends on nothing but the host's own address. Were it to follow from the list of nodes, adding one would
 * change the Ignition of the others. A week has 336 slots, so the hosts of one /24 never share one.
 */
function staggeredWindow(ipv4: string): Window {
  const slotMinutes = WINDOW_MINUTES + RECOVERY_MINUTES;
  // 47 shares no factor with 336, and puts neighbouring addresses almost a day apart.
  const minute = (ipv4Number(ipv4) * 47 * slotMinutes) % WEEK_MINUTES;
  const start = new Date(minute * 60_000).toISOString().slice(11, 16);
  return {
    kind: "window",
    day: DAYS[Math.floor(minute / DAY_MINUTES)] as Weekday,
    start,
    lengthMinutes: WINDOW_MINUTES,
  };
}

export function resolveUpdates(updates: HostUpdates, ipv4: string): ResolvedUpdates {
  checkChoice("updates.kind", updates.kind, ["staggered", "window", "fleet-lock", "off"]);
  if (updates.kind === "staggered") return staggeredWindow(ipv4);
  if (updates.kind === "fleet-lock")
    checkPattern("updates.url", updates.url, /^https?:\/\/[!-~]+$/, "an http or https URL");
  if (updates.kind !== "window") return updates;
  checkChoice("updates.day", updates.day, DAYS);
  checkPattern("updates.start", updates.start, /^([01]\d|2[0-3]):[0-5]\d$/, "a time such as 03:30");
  requireInteger("updates.lengthMinutes", updates.lengthMinutes, 10, DAY_MINUTES);
  return { ...updates, lengthMinutes: updates.lengthMinutes ?? WINDOW_MINUTES };
}

function minuteOfWeek({ day, start }: Window): number {
  return DAYS.indexOf(day) * DAY_MINUTES + Number(start.slice(0, 2)) * 60 + Number(start.slice(3));
}

export function checkRebootsApart(
  hosts: readonly { readonly name: string; readonly updates: ResolvedUpdates }[],
): void {
  const windows = hosts
    .flatMap(({ name, updates }) => (updates.kind === "window" ? { ...updates, name, at: minuteOfWeek(updates) } : []))
    .toSorted((a, b) => a.at - b.at);
  for (const [index, window] of windows.entries()) {
    const next = windows[(index + 1) % windows.length];
    if (!next || next === window) return;
    const gap = next.at - window.at + (index === windows.length - 1 ? WEEK_MINUTES : 0);
    if (gap < window.lengthMinutes + RECOVERY_MINUTES) {
      throw new InputError(
        `"${window.name}" (${window.day} ${window.start}) and "${next.name}" (${next.day} ${next.start}) could reboot ` +
          `together for an OS update. Give one of them updates: { kind: "window" } at least ${RECOVERY_MINUTES} ` +
          "minutes clear of all others.",
      );
    }
  }
}

function zincatiSettings(updates: ResolvedUpdates): string {
  switch (updates.kind) {
    case "off":
      return "enabled = false\n";
    case "fleet-lock":
      return `strategy = "fleet_lock"\n\n[updates.fleet_lock]\nbase_url = ${JSON.stringify(updates.url)}\n`;
    case "window":
      return (
        'strategy = "periodic"\n\n[[updates.periodic.window]]\n' +
        `days = ["${updates.day}"]\nstart_time = "${updates.start}"\nlength_minutes = ${updates.lengthMinutes}\n`
      );
  }
}

export function zincatiFile(updates: ResolvedUpdates): HostFile {
  return { path: "/etc/zincati/config.d/55-updates.toml", content: `[updates]\n${zincatiSettings(updates)}` };
}

export function locksmithFile(updates: ResolvedUpdates): HostFile {
  if (updates.kind === "fleet-lock") {
    throw new InputError(
      'Flatcar has no FleetLock client. Give this node updates of the kind "staggered" or "window".',
    );
  }
  const content =
    updates.kind === "off"
      ? "SERVER=disabled\nREBOOT_STRATEGY=off\n"
      : `REBOOT_STRATEGY=reboot\nLOCKSMITHD_REBOOT_WINDOW_START="${updates.day} ${updates.start}"\n` +
        `LOCKSMITHD_REBOOT_WINDOW_LENGTH=${updates.lengthMinutes}m\n`;
  return { path: "/etc/flatcar/update.conf", content };
}
