import type { DeploymentV1SpecTemplateSpecVolume } from "@cdktf/provider-kubernetes/lib/deployment-v1";
import { checkName } from "../../cluster/names";
import { canonicalBytes, type Quantity } from "../../cluster/quantity";
import { KeySource } from "../../config/key-source";
import { ClaimReference, type ClaimSpec } from "../../storage/claim";
import { InputError, requireLiteral } from "../../terraform/errors";
import { DECIMAL_MODES } from "../../terraform/formats/object-types";
import { hashOf } from "../../terraform/plain-data";
import type { UseSource } from "./environment";

/** The provider's own volume. */
export type VolumeSpec = DeploymentV1SpecTemplateSpecVolume;

/** A claim that the workload makes: one for each replica of a StatefulSet, and otherwise one named `<workload>-<name>`. */
export interface InlineClaim extends ClaimSpec {
  /** It is stored data, and does not depend on the mount's path. Several claims need names. @default "data" */
  readonly name?: string;
}

export interface MountOptions {
  /** Mounts only this file or folder of the volume. @default the whole */
  readonly subPath?: string;
  /** @default false */
  readonly readOnly?: boolean;
  /** @default "None" */
  readonly propagation?: "None" | "HostToContainer" | "Bidirectional";
  /** Mounts that give the same name share the volume. @default derived from what is mounted */
  readonly volumeName?: string;
}

export interface FilesMount {
  /** A Secret or a ConfigMap. */
  readonly files: KeySource;
  /** File names by key. Other keys are left out. @default every key, under its own name */
  readonly items?: Readonly<Record<string, string>>;
  /** Such as `0o755`. @default 0o644 */
  readonly mode?: number;
  /** Lets the pod start if the source is missing. @default false */
  readonly optional?: boolean;
}

export interface EmptyDirMount {
  /** Scratch space that lives as long as the pod. Containers that mount it at the same path share it. */
  readonly emptyDir: { readonly medium?: "Memory"; readonly sizeLimit?: Quantity };
}

export interface HostPathMount {
  /** A path of the node. It needs a privileged namespace. */
  readonly hostPath: string;
  /** @default unchecked */
  readonly type?: "Directory" | "DirectoryOrCreate" | "File" | "FileOrCreate" | "Socket" | "CharDevice" | "BlockDevice";
}

export type MountSource =
  | FilesMount
  | { readonly claim: ClaimReference | InlineClaim }
  | EmptyDirMount
  | HostPathMount
  /** Any other kind that the provider has. */
  | { readonly volume: Omit<VolumeSpec, "name"> };

export type Mount = KeySource | ClaimReference | (MountSource & MountOptions);

export function normalizeMount(mount: Mount): MountSource & MountOptions {
  if (mount instanceof KeySource) return { files: mount };
  return mount instanceof ClaimReference ? { claim: mount } : mount;
}

export function inlineClaimName(claim: InlineClaim): string {
  return checkName("A claim's name", claim.name ?? "data", "label");
}

function modeOf(mode: number | undefined): string | undefined {
  if (mode === undefined) return undefined;
  if (!Number.isInteger(requireLiteral("mode", mode)) || mode < 0 || mode > 0o777 || DECIMAL_MODES.includes(mode)) {
    throw new InputError(`mode is ${mode}, which is likely a decimal number. Write it in octal, such as 0o644.`);
  }
  return `0${mode.toString(8).padStart(3, "0")}`;
}

function filesVolume({ files, items, mode, optional }: FilesMount): VolumeSpec {
  if (items && Object.keys(items).length === 0)
    throw new InputError("items is empty, which would mount every key. Name some.");
  const common = {
    defaultMode: modeOf(mode),
    optional,
    items: items && Object.entries(items).map(([key, path]) => ({ key, path })),
  };
  return files.kind === "Secret"
    ? { secret: { secretName: files.name, ...common } }
    : { configMap: { name: files.name, ...common } };
}

/** A DNS label. `detail` tells volumes apart whose words are alike. */
function volumeName(words: string, detail: string): string {
  const slug = words
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    // The provider takes a volume named like `<account>-token-xxxxx` for a legacy token, and hides it.
    .replaceAll("-token", "-tok")
    .slice(0, 56)
    .replace(/^-|-$/g, "");
  return detail === "" && slug === words ? slug : `${slug}-${hashOf([words, detail], 6)}`;
}

export interface VolumeContext {
  readonly useSource: UseSource;
  /** The claim to mount, or undefined if a StatefulSet's template supplies the volume. */
  useClaim(prop: string, claim: ClaimReference | InlineClaim): ClaimReference | undefined;
}

/** The volumes of one pod, which follow from its containers' mounts. */
export class Volumes {
  private readonly byName = new Map<string, VolumeSpec>();
  /** Whether a volume needs the pod's group in order to be usable. */
  needsGroup = false;

  constructor(private readonly context: VolumeContext) {}

  get specs(): VolumeSpec[] {
    return [...this.byName].map(([name, source]) => ({ name, ...source }));
  }

  mount(path: string, given: Mount) {
    const prop = `mounts["${path}"]`;
    if (!requireLiteral(prop, path).startsWith("/"))
      throw new InputError(`${prop} is not absolute. Start it with "/".`);
    const mount = normalizeMount(given);
    const [derivedName, source] = this.sourceOf(prop, path, mount);
    const name =
      source && mount.volumeName !== undefined ? checkName("volumeName", mount.volumeName, "label") : derivedName;
    if (source) {
      const present = this.byName.get(name);
      if (present && JSON.stringify(present) !== JSON.stringify(source)) {
        throw new InputError(
          `${prop} describes the volume "${name}" differently from another mount. Give it its own volumeName.`,
        );
      }
      this.byName.set(name, source);
    }
    return {
      name,
      mountPath: path,
      subPath: mount.subPath,
      readOnly: mount.readOnly,
      mountPropagation: mount.propagation,
    };
  }

  private sourceOf(prop: string, path: string, mount: MountSource): [string, VolumeSpec | undefined] {
    const place = path.slice(1).replaceAll("/", "-");
    // "/a/b" and "/a-b" must not share a volume.
    const placeDetail = path.includes("-") ? path : "";
    if ("files" in mount) {
      const { files, items, mode, optional } = mount;
      this.context.useSource(prop, files);
      this.needsGroup ||= files.kind === "Secret";
      const detail = (items ?? mode ?? optional) === undefined ? "" : JSON.stringify([items, mode, optional]);
      return [volumeName(`${files.kind === "Secret" ? "secret" : "config"}-${files.name}`, detail), filesVolume(mount)];
    }
    if ("claim" in mount) {
      this.needsGroup = true;
      const claim = this.context.useClaim(prop, mount.claim);
      const name =
        mount.claim instanceof ClaimReference
          ? volumeName(`claim-${mount.claim.name}`, "")
          : inlineClaimName(mount.claim);
      return [name, claim && { persistentVolumeClaim: { claimName: claim.name } }];
    }
    if ("emptyDir" in mount) {
      const { medium, sizeLimit } = mount.emptyDir;
      const limit = sizeLimit === undefined ? undefined : canonicalBytes(`${prop}.sizeLimit`, sizeLimit);
      return [volumeName(`empty-${place}`, placeDetail), { emptyDir: { medium, sizeLimit: limit } }];
    }
    if ("hostPath" in mount) {
      const hostPath = requireLiteral(`${prop}.hostPath`, mount.hostPath);
      return [volumeName(`host${hostPath}`, mount.type ?? ""), { hostPath: { path: hostPath, type: mount.type } }];
    }
    if ("volume" in mount) return [volumeName(`volume-${place}`, placeDetail), mount.volume];
    throw new InputError(`${prop} has no source. Give a Secret, a ConfigMap, a claim, emptyDir, hostPath or volume.`);
  }
}
