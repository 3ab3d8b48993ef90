import type { SecretV1Config } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { checkName } from "../cluster/names";
import { InputError, requireLiteral } from "../terraform/errors";
import { hashOf, sortedEntries } from "../terraform/plain-data";

/** One key of a Secret. */
export interface WriteOnlyEntry {
  /** Says where the value comes from, and holds no secret. */
  readonly origin: string;
  /** Text or a token. */
  readonly value: string;
  /** Whether `value` is base64. */
  readonly binary?: boolean;
}

export type WriteOnlyEntries = Readonly<Record<string, WriteOnlyEntry>>;

/**
 * The provider writes nothing unless this number changes, and then rewrites the whole Secret. It is stored data: a
 * change to how it is derived would regenerate every password.
 */
export function revisionOf(entries: WriteOnlyEntries, revision: number | string): number {
  const origins = sortedEntries(entries).map(([key, { origin, binary = false }]) => [key, origin, binary]);
  return Number.parseInt(hashOf([origins, String(requireLiteral("revision", revision))], 11), 16) + 1;
}

export function writeOnlyData(entries: WriteOnlyEntries, revision: number): Partial<SecretV1Config> {
  const all = Object.entries(entries);
  if (all.length === 0)
    throw new InputError("It has no keys. Give data, or use Secret.existing() for one that is filled elsewhere.");
  for (const [key] of all) checkName("The key", key, "key");
  const values = (binary: boolean) => {
    const chosen = all.filter(([, entry]) => (entry.binary ?? false) === binary);
    return chosen.length === 0 ? undefined : Object.fromEntries(chosen.map(([key, { value }]) => [key, value]));
  };
  const [dataWo, binaryDataWo] = [values(false), values(true)];
  return { dataWo, dataWoRevision: dataWo && revision, binaryDataWo, binaryDataWoRevision: binaryDataWo && revision };
}
