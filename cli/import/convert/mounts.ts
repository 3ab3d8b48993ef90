import { DECIMAL_MODES } from "../../../constructs/terraform/formats/object-types";
import { Code } from "../code";
import { type Fields, some } from "../fields";
import type { StackCode } from "../program";
import type { Candidate } from "./candidate";
import { OTHER_VOLUMES, reshape } from "./passthrough";

const octal = (mode: number | undefined) => (mode === undefined ? undefined : new Code(() => `0o${mode.toString(8)}`));

/** An amount of bytes. The constructs refuse one in thousandths as a typo. */
export function bytes(fields: Fields, key: string): string | undefined {
  const amount = fields.get<string | number>(key)?.toString();
  return amount?.endsWith("m") ? fields.refuse(key) : amount;
}

export function claimProps(spec: Fields) {
  if (spec.value["storageClassName"] === "") spec.refuse("storageClassName");
  const accessModes = spec.get<string[]>("accessModes");
  return {
    size: bytes(spec.at("resources").at("requests"), "storage"),
    storageClass: spec.get("storageClassName"),
    accessModes: String(accessModes) === "ReadWriteOnce" ? undefined : accessModes,
    volumeMode: spec.get("volumeMode"),
  };
}

/** The volumes of one pod, which the code states where they are mounted. */
export class PodVolumes {
  private readonly volumes: ReadonlyMap<unknown, Fields>;
  private readonly templates: ReadonlyMap<unknown, Fields>;
  private readonly mounted = new Set<unknown>();

  constructor(
    private readonly owner: Candidate,
    private readonly pod: Fields,
    private readonly stack: StackCode,
  ) {
    this.volumes = new Map(pod.list("volumes").map((volume) => [volume.raw("name"), volume]));
    this.templates = new Map(
      owner.spec.list("volumeClaimTemplates").map((claim) => [claim.at("metadata").raw("name"), claim]),
    );
  }

  mountsOf(container: Fields): Record<string, unknown> | undefined {
    // The construct writes claim templates in the order of their mounts, and Kubernetes lets nobody change that order.
    const order = [...this.templates.keys()];
    const mounts = container
      .list("volumeMounts")
      .toSorted((a, b) => order.indexOf(a.raw("name")) - order.indexOf(b.raw("name")));
    return some(
      Object.fromEntries(mounts.map((mount) => [mount.raw("mountPath"), this.mountOf(mount)])) as Record<
        string,
        unknown
      >,
    );
  }

  /** Call it after the last `mountsOf`. */
  finish(): void {
    const claims = [...this.mounted].filter((name) => this.templates.has(name));
    if (String(claims) !== String([...this.templates.keys()])) this.owner.spec.refuse("volumeClaimTemplates");
    for (const [name, volume] of this.volumes) {
      if (this.mounted.has(name) && !this.templates.has(name)) continue;
      for (const key of Object.keys(volume.value)) volume.raw(key);
      this.owner.remarks.push(
        `${this.pod.pathOf("volumes")}[${String(name)}] is mounted nowhere, and the deploy removes it`,
      );
    }
  }

  private mountOf(mount: Fields): unknown {
    const name = mount.raw<string>("name");
    this.mounted.add(name);
    if (!mount.raw<string>("mountPath")?.startsWith("/")) mount.refuse("mountPath");
    const options = some({ ...mount.pick("subPath", "readOnly"), propagation: mount.get("mountPropagation") });
    const template = this.templates.get(name);
    if (template) return { claim: this.templateOf(template), ...options };
    const volume = this.volumes.get(name);
    return volume ? { ...this.sourceOf(volume), ...options, volumeName: name } : mount.refuse("name");
  }

  private templateOf(template: Fields): object {
    const metadata = template.at("metadata");
    for (const key of ["labels", "annotations"]) {
      const remark = `${metadata.pathOf(key)} stays in the cluster, but is not in the code`;
      if (metadata.get(key) && !this.owner.remarks.includes(remark)) this.owner.remarks.push(remark);
    }
    metadata.raw("namespace");
    return { name: metadata.raw("name"), ...claimProps(template.at("spec")) };
  }

  private sourceOf(volume: Fields): object {
    const claim = volume.child("persistentVolumeClaim");
    if (claim)
      return { claim: this.stack.refer("PersistentVolumeClaim", claim.raw("claimName")), ...claim.pick("readOnly") };
    const hostPath = volume.child("hostPath");
    if (hostPath) return { hostPath: hostPath.raw("path"), type: hostPath.get("type") };
    const files = this.filesOf(volume);
    if (files) return files;
    const other = reshape(volume, OTHER_VOLUMES);
    if (other) return { volume: other };
    // A volume that names no source is an empty directory too.
    const emptyDir = volume.at("emptyDir");
    return { emptyDir: { medium: emptyDir.get("medium"), sizeLimit: bytes(emptyDir, "sizeLimit") } };
  }

  private filesOf(volume: Fields): object | undefined {
    const secret = volume.child("secret");
    const source = secret ?? volume.child("configMap");
    if (!source) return undefined;
    const items = source.list("items");
    const paths = Object.fromEntries(items.map((item) => [item.raw("key"), item.raw("path")])) as Record<
      string,
      string
    >;
    const mode = source.get<number>("defaultMode");
    // What `files` cannot say, the provider's own volume can.
    const plain = items.every((item) => item.value["mode"] === undefined) && Object.keys(paths).length === items.length;
    if (!plain || DECIMAL_MODES.includes(mode ?? 0)) return undefined;
    const files = secret
      ? this.stack.refer("Secret", secret.raw("secretName"))
      : this.stack.refer("ConfigMap", source.raw("name"));
    return { files, items: some(paths), mode: octal(mode), optional: source.get("optional") };
  }
}
