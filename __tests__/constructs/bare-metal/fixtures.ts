import { readdirSync, readFileSync } from "node:fs";
import { machine } from "node:os";
import { join } from "node:path";
import { Stack } from "keelson";
import { K0sCluster, type K0sClusterProps, type K0sNode } from "keelson/bare-metal";
import { parse } from "yaml";
import { type DebianPackages, debianPackages } from "../../support/debian";
import { Project } from "../../support/project";

/** It has the form of a key, but is none. */
export const keyOf = (comment: string) =>
  `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIStandsInForAPublicKeyInTests ${comment}`;
export const BACKEND = { kind: "local", directory: ".state" } as const;
export const FIRST: K0sNode = { name: "pi-1", role: "controller+worker", privateIpv4: "10.0.0.11" };
export const BASE: K0sClusterProps = { version: "v1.34.10+k0s.0", sshKeys: [keyOf("admin")], nodes: [FIRST] };

export const controllers = (count: number): K0sNode[] =>
  Array.from({ length: count }, (_, index) => ({
    ...FIRST,
    name: `pi-${index + 1}`,
    privateIpv4: `10.0.0.${11 + index}`,
  }));

export interface K0sctlHost {
  readonly role: string;
  readonly ssh: { readonly address: string };
  readonly reset?: boolean;
  readonly installFlags?: readonly string[];
  readonly hooks: Record<string, Record<string, string[]>>;
}

export interface K0sctlFile {
  readonly spec: {
    readonly hosts: readonly K0sctlHost[];
    readonly k0s: { readonly config: { readonly spec: Record<string, Record<string, unknown>> } };
  };
}

/** As k0sctl reads it: `$$` is a dollar, `$NAME` and `${NAME}` are variables, and the rest is YAML 1.1. */
export function readK0sctl(text: string): K0sctlFile {
  return parse(
    text.replace(/\$(\$|\w+|\{[^}]*\})/g, (_, name) => (name === "$" ? "$" : "")),
    { version: "1.1" },
  );
}

interface IgnitionFile {
  readonly storage: {
    readonly files: readonly { readonly path: string; readonly contents: { readonly source: string } }[];
  };
}

/** Synthesizes one cluster, and reads the files that its deploy would write. */
export function synthCluster(props: Partial<K0sClusterProps> = {}) {
  const project = new Project();
  const { cluster } = project.synth(
    (app) => new K0sCluster(new Stack(app, "cluster", { backend: BACKEND }), "edge", { ...BASE, ...props }),
  );
  const assets = join(project.stack("cluster").directory, "keelson-assets", "k0s_edge");
  const path = (name: string) => join(assets, readdirSync(assets)[0] ?? "", "files", name);
  const text = (name: string) => readFileSync(path(name), "utf8");
  const k0sctl = readK0sctl(text("k0sctl.yaml"));
  /** The files in a node's Ignition config, by path. */
  const filesOf = (node: string): Record<string, string> =>
    Object.fromEntries(
      (JSON.parse(text(`${node}.ign`)) as IgnitionFile).storage.files.map((file) => [
        file.path,
        Buffer.from(file.contents.source.split(",")[1] ?? "", "base64").toString(),
      ]),
    );
  return { project, cluster, path, text, filesOf, k0sctl, k0s: k0sctl.spec.k0s.config.spec };
}

/** Ignition, nmcli, systemd and ip. */
export async function hostTools(): Promise<DebianPackages> {
  const { root, env } = await debianPackages([
    "ignition",
    "network-manager",
    "systemd",
    "libsystemd-shared",
    "iproute2",
  ]);
  const systemdLibraries = join(root, `usr/lib/${machine()}-linux-gnu/systemd`);
  return { root, env: { ...env, LD_LIBRARY_PATH: `${systemdLibraries}:${env.LD_LIBRARY_PATH}` } };
}
