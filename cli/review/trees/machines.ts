// Bare-metal machines are set up by files that travel with the stack, so no plan shows what happens to them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { code } from "../../shared/markdown";
import type { ProjectStack } from "../../shared/project";
import { isSame } from "../field-diff";
import type { Finding } from "../model";
import { versionFinding } from "../risks/nodes";
import { objectsAt, textAt } from "../values";
import type { BaseStack } from "./base-tree";

export function machineFindings(base: BaseStack | undefined, head: ProjectStack): Finding[] {
  return base?.file?.machines.length ? [...reprovisioning(base, head), ...k0sFindings(base, head)] : [];
}

function reprovisioning(base: ProjectStack, head: ProjectStack): Finding[] {
  const hashes = ({ file }: ProjectStack) =>
    new Map(file?.machines.map(({ cluster, name, ignitionHash }) => [`${cluster}/${name}`, ignitionHash]));
  const current = hashes(head);
  return [...hashes(base)].flatMap(([subject, hash]): Finding[] => {
    if (isSame(hash, current.get(subject))) return [];
    const message = current.has(subject)
      ? `${code(subject)} needs reprovisioning: its Ignition changes, and that runs only at first boot.`
      : `${code(subject)} is no longer declared. It keeps running until you drain it and switch it off.`;
    return [{ rule: "nodes", subject, blocking: false, message }];
  });
}

/** The k0sctl configurations among a stack's assets, by cluster. They are what runs, whichever release wrote them. */
function k0sctlConfigs(directory: string): Map<string, unknown> {
  const { parse } = require("yaml") as typeof import("yaml");
  const assets = join(directory, "keelson-assets");
  const configs = (existsSync(assets) ? readdirSync(assets, { recursive: true, encoding: "utf8" }) : [])
    .filter((path) => basename(path) === "k0sctl.yaml")
    .map((path): unknown => parse(readFileSync(join(assets, path), "utf8")));
  return new Map(configs.map((config) => [textAt(config, "metadata.name"), config]));
}

function k0sFindings(base: BaseStack, head: ProjectStack): Finding[] {
  const old = k0sctlConfigs(base.synthesizedIn);
  const resetHosts = (config: unknown) =>
    objectsAt(config, "spec.hosts").flatMap((host) => (host.reset === true ? textAt(host, "ssh.address") : []));
  return [...k0sctlConfigs(head.directory)].flatMap(([cluster, config]) => {
    const before = old.get(cluster);
    const erased = resetHosts(config)
      .filter((address) => !resetHosts(before).includes(address))
      .map((address): Finding => {
        const message = `The node at ${code(address)} is reset. That erases k0s and its data there.`;
        return { rule: "data", subject: `${cluster}/${address}`, blocking: true, message };
      });
    const version = (side: unknown) => textAt(side, "spec.k0s.version");
    return [...erased, ...versionFinding(`K0sCluster/${cluster}`, version(before), version(config))];
  });
}
