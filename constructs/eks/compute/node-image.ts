import { InputError, requireLiteral } from "../../terraform/errors";
import type { NodeOs } from "./node-group-props";

/** One of the EKS-optimized images. */
export interface NodeImage {
  readonly os: NodeOs;
  readonly architecture: "amd64" | "arm64";
  readonly gpu: boolean;
}

function hardwareOf(instanceType: string): Omit<NodeImage, "os"> {
  const name = /^([a-z]+)-?(\d+)([a-z\d-]*)\.[a-z\d-]+$/.exec(requireLiteral("instanceTypes", instanceType));
  if (!name) throw new InputError(`instanceTypes has "${instanceType}". Give a type such as "m7i.large".`);
  const [, series = "", , options = ""] = name;
  if (["inf", "trn", "dl", "mac"].includes(series) || instanceType.startsWith("g4ad.")) {
    throw new InputError(
      `instanceTypes has "${instanceType}", which needs another image. Use x86, Arm or NVIDIA types.`,
    );
  }
  // "g" after the generation is Graviton, and "-gb" is NVIDIA's Grace.
  const arm = series === "a" || options.startsWith("g") || options.includes("-gb");
  return { architecture: arm ? "arm64" : "amd64", gpu: ["g", "gr", "p"].includes(series) };
}

export function imageFor(os: string, instanceTypes: readonly string[]): NodeImage {
  if (os !== "al2023" && os !== "bottlerocket") {
    const why = /^(al|amazon-?linux-?)2(?!0)/i.test(os) ? " Amazon Linux 2 has no image for 1.33 or later." : "";
    throw new InputError(`os is "${os}".${why} Use "al2023" or "bottlerocket".`);
  }
  const [first, ...others] = instanceTypes.map(hardwareOf);
  if (!first) throw new InputError('instanceTypes is empty. Give a type such as "m7i.large".');
  if (others.some(({ architecture, gpu }) => architecture !== first.architecture || gpu !== first.gpu)) {
    throw new InputError(
      `instanceTypes ${instanceTypes.join(", ")} need different images. Keep x86, Arm and GPU types in separate groups.`,
    );
  }
  return { os, ...first };
}

export function amiTypeOf({ os, architecture, gpu }: NodeImage): string {
  const variant = gpu ? "_NVIDIA" : os === "al2023" ? "_STANDARD" : "";
  return `${os.toUpperCase()}_${architecture === "arm64" ? "ARM_64" : "x86_64"}${variant}`;
}

export function checkRelease(os: NodeOs, version: string, release: string): void {
  requireLiteral("release", release);
  const valid =
    os === "al2023"
      ? /^1\.\d+\.\d+-\d{8}$/.test(release) && release.startsWith(`${version}.`)
      : /^\d+\.\d+\.\d+-[\da-f]{8}$/.test(release);
  if (!valid) {
    const example = os === "al2023" ? `${version}.1-20251103` : "1.50.0-80378023";
    throw new InputError(`release is "${release}". Give a release of ${os} for ${version}, written like "${example}".`);
  }
}

/** The public SSM parameter that holds the image's id. */
export function imageParameter({ os, architecture, gpu }: NodeImage, version: string, release?: string): string {
  const cpu = architecture === "arm64" ? "arm64" : "x86_64";
  const [number, date] = release?.split("-") ?? [];
  if (os === "bottlerocket") {
    return `/aws/service/bottlerocket/aws-k8s-${version}${gpu ? "-nvidia" : ""}/${cpu}/${number ?? "latest"}/image_id`;
  }
  const variant = gpu ? "nvidia" : "standard";
  const name = date === undefined ? "recommended" : `amazon-eks-node-al2023-${cpu}-${variant}-${version}-v${date}`;
  return `/aws/service/eks/optimized-ami/${version}/amazon-linux-2023/${cpu}/${variant}/${name}/image_id`;
}
