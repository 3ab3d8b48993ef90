import { checkPattern } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { unlessEmpty } from "../terraform/plain-data";
import { mergeBy } from "./checks";
import type { HostSettings } from "./host-settings";

const PUBLIC_KEY =
  /(^|\s)(ssh-(ed25519|rsa)|ecdsa-sha2-nistp\d+|sk-[\w-]+@openssh\.com) +AAAA[A-Za-z0-9+/]{40,}=*( |$)/;

/** Each text may be a whole file, with several keys, comments and a final line break. */
export function publicKeys(prop: string, texts: readonly string[] = []): string[] {
  const lines = texts.flatMap((text) => text.split("\n")).map((line) => line.trim());
  const keys = lines.filter((line) => line !== "" && !line.startsWith("#"));
  const bad = keys.findIndex((key) => !PUBLIC_KEY.test(key));
  // It may be a secret that was pasted by mistake, so the message does not repeat it.
  if (bad >= 0) {
    throw new InputError(
      `${prop}: key ${bad + 1} is no OpenSSH public key. Give the text of a .pub file, not its path.`,
    );
  }
  return keys;
}

export function checkAccountName(prop: string, name: string): string {
  return checkPattern(prop, name, /^[a-z_][a-z0-9_-]{0,31}$/, 'up to 32 lower-case letters, digits, "_" and "-"');
}

/** Ignition's `passwd.users`. `core` always has the cluster's keys. */
export function ignitionUsers(clusterKeys: readonly string[], shared: HostSettings, own: HostSettings) {
  const given = mergeBy("The user", ({ name }) => name, shared.users, own.users);
  const users = given.some(({ name }) => name === "core") ? given : [{ name: "core" }, ...given];
  return users.map(({ name, sshKeys, groups, uid, shell, homeDir, system }) => {
    const prop = `users.${checkAccountName("A user's name", name)}`;
    requireInteger(`${prop}.uid`, uid, 0);
    const keys = [...(name === "core" ? clusterKeys : []), ...publicKeys(`${prop}.sshKeys`, sshKeys)];
    return {
      name,
      sshAuthorizedKeys: unlessEmpty([...new Set(keys)]),
      groups: unlessEmpty([...new Set(groups)].map((group) => checkAccountName(`${prop}.groups`, group))),
      uid,
      shell,
      homeDir,
      system,
    };
  });
}
