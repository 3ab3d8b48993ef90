import { isUtf8 } from "node:buffer";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkName } from "../cluster/names";
import { hasToken, InputError } from "../terraform/errors";
import { reading, readUserFile } from "../terraform/files";
import { changedByTerraform } from "../terraform/literal";
import { SecretValue } from "../terraform/secret-value";

/** Kubernetes' own limit. */
const LIMIT_BYTES = 2 ** 20;

export type ConfigValue = string | number | boolean | Uint8Array;

export interface ConfigSources {
  /** Values by key. @default none */
  readonly data?: Readonly<Record<string, ConfigValue>>;
  /** Paths of files by key, relative to the project. Their bytes arrive unchanged. @default none */
  readonly files?: Readonly<Record<string, string>>;
  /** A folder whose files each become a key. Files whose names start with a dot are left out. @default none */
  readonly folder?: string;
}

export interface ConfigData {
  readonly data: Record<string, string>;
  readonly binaryData: Record<string, string>;
}

function folderEntries(folder: string, path: string): [string, ConfigValue][] {
  const names = reading(`folder "${folder}"`, () => readdirSync(path)).filter((name) => !name.startsWith("."));
  return names.toSorted().map((name) => {
    const prop = `The file "${name}" in folder "${folder}"`;
    if (reading(prop, () => statSync(join(path, name))).isDirectory()) {
      throw new InputError(
        `folder "${folder}" holds the folder "${name}", but a ConfigMap is flat. Make one for each.`,
      );
    }
    return [name, readUserFile(prop, join(path, name), LIMIT_BYTES)];
  });
}

/** Text where Terraform would keep it as it is, and otherwise bytes. */
function textOrBytes(key: string, value: ConfigValue): string | Buffer {
  if (ArrayBuffer.isView(value)) {
    const text = isUtf8(value) && !value.includes(0) ? Buffer.from(value).toString() : undefined;
    return text === undefined || changedByTerraform(text) || hasToken(text) ? Buffer.from(value) : text;
  }
  if ((value as unknown) instanceof SecretValue)
    throw new InputError(`data["${key}"] is a secret. Put it in a Secret.`);
  if (typeof value === "object" || value === undefined) {
    throw new InputError(
      `data["${key}"] is not text, a number, a boolean or bytes. Use JSON.stringify() for a structure.`,
    );
  }
  const text = String(value);
  return changedByTerraform(text) && !hasToken(text) ? Buffer.from(text) : text;
}

/** `locate` turns a user's path into one that can be read. */
export function readConfigData(
  { data = {}, files = {}, folder }: ConfigSources,
  locate: (path: string) => string,
): ConfigData {
  const entries: [string, ConfigValue][] = [
    ...Object.entries(data),
    ...Object.entries(files).map(([key, path]): [string, ConfigValue] => [
      key,
      readUserFile(`files["${key}"]`, locate(path), LIMIT_BYTES),
    ]),
    ...(folder === undefined ? [] : folderEntries(folder, locate(folder))),
  ];
  const values = new Map<string, string | Buffer>();
  let size = 0;
  for (const [key, value] of entries) {
    if (!hasToken(key)) checkName("The key", key, "key");
    if (values.has(key))
      throw new InputError(`The key "${key}" is given twice. Keep it in one of data, files and folder.`);
    const content = textOrBytes(key, value);
    values.set(key, content);
    size += Buffer.byteLength(content);
  }
  if (size > LIMIT_BYTES) {
    throw new InputError(
      `It holds ${size} bytes, and Kubernetes takes ${LIMIT_BYTES}. Split it, or put files in the image.`,
    );
  }
  const sorted = [...values].toSorted(([a], [b]) => (a < b ? -1 : 1));
  return {
    data: Object.fromEntries(sorted.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : []))),
    binaryData: Object.fromEntries(
      sorted.flatMap(([key, value]) => (typeof value === "string" ? [] : [[key, value.toString("base64")]])),
    ),
  };
}
