import { groupOf } from "../../../constructs/terraform/formats/object-types";
import { append, cached } from "../../shared/collections";
import { UserError } from "../../shared/errors";
import type { LiveObject } from "../../shared/kubernetes-api";
import { code, library } from "../code";
import { ownershipAmong } from "../ownership";
import { Program } from "../program";
import { Candidate } from "./candidate";
import { addManifest } from "./manifest";
import { NamespaceConverter } from "./namespace";

const nameOf = ({ kind, metadata: { namespace, name } }: LiveObject): string =>
  `${kind} ${[namespace, name].filter(Boolean).join("/")}`;

/** Why an object of the user's cannot be adopted at all. */
function obstacleTo({ apiVersion, kind, metadata, spec }: LiveObject): string | undefined {
  if (apiVersion.startsWith("kustomize.config.k8s.io/")) return "import the output of `kubectl kustomize` instead";
  if (!metadata.name) return "it has no name";
  if (kind === "Pod" && apiVersion === "v1") return "a bare pod cannot be changed, so make it a Deployment or a Job";
  if (
    kind === "Job" &&
    (spec as { ttlSecondsAfterFinished?: number } | undefined)?.ttlSecondsAfterFinished !== undefined
  ) {
    return "it deletes itself, so every deploy would run it again";
  }
  return undefined;
}

/** The objects to adopt by namespace. A Namespace goes with its contents. */
function sortOut(objects: readonly LiveObject[], program: Program): Map<string | undefined, Candidate[]> {
  const ownerOf = ownershipAmong(objects);
  const groups = new Map<string | undefined, Candidate[]>();
  const seen = new Set<string>();
  for (const object of objects) {
    const obstacle = obstacleTo(object);
    const owner = object.metadata.name && ownerOf(object);
    if (owner) program.leftOut.push(owner);
    else if (obstacle) program.findings.push(`${nameOf(object)} is left out: ${obstacle}.`);
    else {
      const identity = `${groupOf(object.apiVersion)} ${nameOf(object)}`;
      if (seen.has(identity))
        throw new UserError(`${nameOf(object)} is given twice. Import only the one that is deployed.`);
      seen.add(identity);
      const home = object.kind === "Namespace" ? object.metadata.name : object.metadata.namespace;
      append(groups, home, new Candidate(object));
    }
  }
  return groups;
}

export function convertObjects(objects: readonly LiveObject[]): Program {
  const program = new Program();
  const tokenless = new Map<string | undefined, Set<string>>();
  for (const { kind, metadata, automountServiceAccountToken } of objects) {
    if (kind === "ServiceAccount" && automountServiceAccountToken === false)
      cached(tokenless, metadata.namespace, () => new Set()).add(metadata.name);
  }

  for (const [namespace, all] of sortOut(objects, program)) {
    const isSecret = ({ kind, object }: Candidate) => kind === "Secret" && object.apiVersion === "v1";
    const [secrets, candidates] = [all.filter(isSecret), all.filter((each) => !isSecret(each))];
    program.leftOut.push(...secrets.map(() => "Secret referred to by name only"));
    if (candidates.length === 0) continue;
    const stack = program.stackFor(namespace);
    if (namespace !== undefined) {
      new NamespaceConverter(program, stack, candidates).convert({
        stack,
        tokenless: tokenless.get(namespace) ?? new Set(),
      });
    }
    for (const candidate of candidates) {
      if (!candidate.adopted) addManifest(stack, candidate);
      const notes = candidate.adopted
        ? candidate.remarks
        : candidate.unexpressed.map((path) => `${path} has no prop, so the object is kept whole as a Manifest`);
      program.findings.push(...notes.map((note) => `${nameOf(candidate.object)}: ${note}.`));
    }
    program.adopted += candidates.length;
    // In a namespace that the program owns, drift would report them.
    for (const { name } of candidates.some(({ kind }) => kind === "Namespace") ? secrets : []) {
      const rule = {
        type: "unmanaged",
        kind: "Secret",
        namespace,
        name,
        reason: "Its value is kept outside Terraform",
      };
      stack.add("drift", code`${library("ignoreDrift")}(${stack.stack}, ${rule})`);
    }
  }
  return program;
}
