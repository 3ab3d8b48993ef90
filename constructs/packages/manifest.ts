import type { ManifestConfig } from "@cdktf/provider-kubernetes/lib/manifest";
import { Construct } from "constructs";
import { defineKind, followDefinition } from "../cluster/definitions";
import { KubernetesObject } from "../cluster/kubernetes-object";
import { checkName } from "../cluster/names";
import { findNamespace } from "../cluster/namespace-scope";
import { freeId } from "../cluster/object-construct";
import { policiesOf } from "../network/policy";
import { beforeSynth } from "../terraform/before-synth";
import { checked, InputError, requireLiteral } from "../terraform/errors";
import type { ManifestObject } from "../terraform/formats/manifest-files";
import { FIELD_MANAGER } from "../terraform/formats/marks";
import { groupOf, isClusterWide } from "../terraform/formats/object-types";
import { projectPath } from "../terraform/paths";
import { isPlainObject } from "../terraform/plain-data";
import { readObjects } from "./read-objects";
import { inServerSpelling } from "./server-spelling";

/** Any Kubernetes object, in Kubernetes' own spelling. */
export interface ManifestBody {
  /** Such as `cert-manager.io/v1`. */
  readonly apiVersion: string;
  readonly kind: string;
  /** Its name, and any labels or annotations. */
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

export interface ManifestOptions {
  /** Takes over objects that are already in the cluster, without replacing them. @default false */
  readonly adopt?: boolean;
  /** Puts the objects under the data guard. @default true for claims, volumes and namespaces */
  readonly holdsData?: boolean;
  /** Whether its objects are of kinds that are in a namespace. @default a guess from each kind's name */
  readonly namespaced?: boolean;
  /** Fields that the cluster may change after they are written, such as `spec.replicas`. @default labels and annotations */
  readonly computedFields?: readonly string[];
  /** What a deploy waits for, if its stack waits at all. @default nothing */
  readonly waitFor?: {
    /** Conditions that must be `True`, such as `Ready`. @default none */
    readonly conditions?: readonly string[];
    /** Regular expressions by field, such as `{ "status.phase": "Ready" }`. @default none */
    readonly fields?: Readonly<Record<string, string>>;
    /** @default 600 */
    readonly timeoutSeconds?: number;
  };
}

/** One object, or a YAML or JSON file or a folder of them, relative to the project. */
export type ManifestProps = ManifestOptions & ({ readonly object: ManifestBody } | { readonly file: string });

const DATA_KINDS = ["Namespace", "PersistentVolume", "PersistentVolumeClaim"];
const SERVER_METADATA = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

function bodyOf(
  given: ManifestBody | ManifestObject,
  scopeNamespace: string | undefined,
  namespaced: boolean | undefined,
): ManifestBody {
  const { apiVersion, kind, metadata, status: _status, ...fields } = given;
  if (!apiVersion || !kind || !isPlainObject(metadata))
    throw new InputError("An object needs apiVersion, kind and metadata.name.");
  const name = checkName(`The name of a ${requireLiteral("kind", kind)}`, metadata.name as string, "segment");
  if (requireLiteral("apiVersion", apiVersion) === "v1" && kind === "Secret" && (fields.data ?? fields.stringData)) {
    throw new InputError(
      `The Secret "${name}" would be written to the synthesized files and the state. Use the Secret construct.`,
    );
  }
  const own = requireLiteral("metadata.namespace", metadata.namespace as string | undefined);
  const clusterWide = namespaced === undefined ? isClusterWide(given) : !namespaced;
  if (own && scopeNamespace !== undefined && own !== scopeNamespace && !clusterWide) {
    throw new InputError(
      `${kind} "${name}" is in the namespace "${own}", but its scope is "${scopeNamespace}". Use the stack as the scope.`,
    );
  }
  const kept = Object.entries(metadata).filter(([key]) => !SERVER_METADATA.includes(key));
  const namespace = clusterWide ? undefined : own || scopeNamespace;
  return { apiVersion, kind, metadata: { ...Object.fromEntries(kept), name, namespace }, ...fields };
}

function waitOf({ conditions, fields, timeoutSeconds }: NonNullable<ManifestOptions["waitFor"]>) {
  if (Boolean(conditions) === Boolean(fields)) throw new InputError("waitFor takes either conditions or fields.");
  const timeout = timeoutSeconds === undefined ? undefined : `${timeoutSeconds}s`;
  return {
    wait: { condition: conditions?.map((type) => ({ type, status: "True" })), fields },
    timeouts: timeout === undefined ? undefined : { create: timeout, update: timeout },
  };
}

/**
 * Objects that have no construct, such as custom resources. Those with no namespace get their scope's. Terraform needs
 * the cluster in order to plan one, and is slower at it than at the typed constructs.
 */
export class Manifest extends Construct {
  /** The Terraform resource of each object. */
  readonly resources: readonly KubernetesObject[];

  constructor(scope: Construct, id: string, props: ManifestProps) {
    super(scope, freeId(scope, id, "Manifest"));
    const objects = checked(this, () => {
      if ("object" in props) return [props.object];
      const found = readObjects(projectPath(this, requireLiteral("file", props.file)));
      if (found.length === 0) throw new InputError(`file "${props.file}" holds no Kubernetes object.`);
      return found;
    });
    this.resources = (objects ?? []).flatMap((object) => checked(this, () => this.declare(object, props)) ?? []);
  }

  private declare(object: ManifestBody | ManifestObject, props: ManifestProps): KubernetesObject {
    const manifest = inServerSpelling(bodyOf(object, findNamespace(this)?.name, props.namespaced));
    const { apiVersion, kind, metadata } = manifest;
    const { name, namespace } = metadata;
    const resource: KubernetesObject = new KubernetesObject<ManifestConfig>(
      this,
      { apiVersion, kind, namespace, name },
      props,
      () => {
        if (namespace !== undefined)
          resource.after(...policiesOf(this, { scope: this, namespace, labels: {}, policyName: "", ports: [] }));
        return {
          manifest,
          // Without force, a deploy could not undo an edit made by hand.
          fieldManager: { name: FIELD_MANAGER, forceConflicts: true },
          computedFields: props.computedFields && ["metadata.annotations", "metadata.labels", ...props.computedFields],
          ...(resource.stack.waitForReady && props.waitFor && waitOf(props.waitFor)),
        };
      },
    );
    if (props.holdsData ?? (apiVersion === "v1" && DATA_KINDS.includes(kind))) resource.guardAsData();
    else if (props.holdsData === undefined && isPlainObject(manifest.spec) && manifest.spec.volumeClaimTemplates)
      resource.guardHeldData(resource.key);
    defineKind(resource, manifest as ManifestObject);
    beforeSynth(this, () => followDefinition(resource, groupOf(apiVersion)));
    return resource;
  }
}
