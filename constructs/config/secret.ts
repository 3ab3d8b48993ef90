import type { SecretV1Config } from "@cdktf/provider-kubernetes/lib/secret-v1";
import type { SecretV1DataConfig } from "@cdktf/provider-kubernetes/lib/secret-v1-data";
import type { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../cluster/kubernetes-object";
import { patchObject } from "../cluster/patch";
import { checked, InputError, reportError, requireLiteral } from "../terraform/errors";
import { Marks } from "../terraform/formats/marks";
import { firstRepeated, mapValues } from "../terraform/plain-data";
import { SecretValue } from "../terraform/secret-value";
import { KeySource } from "./key-source";
import { revisionOf, writeOnlyData, type WriteOnlyEntries, type WriteOnlyEntry } from "./write-only";

/** A Secret cannot be adopted: importing it would put its value into the plan and the state. */
export interface BaseSecretProps extends Omit<ObjectProps, "adopt"> {
  /** Change it to write the values again and restart the pods that read them. A new value alone does neither. @default 1 */
  readonly revision?: number | string;
}

export interface SecretProps extends BaseSecretProps {
  /** @default none */
  readonly data?: Readonly<Record<string, SecretValue>>;
  /** Values that are given as base64 and stored as the bytes. @default none */
  readonly binaryData?: Readonly<Record<string, SecretValue>>;
  /** Keys that are not secret, such as a user's name. They are in the synthesized files. @default none */
  readonly plainData?: Readonly<Record<string, string>>;
  /** Changing it replaces the Secret. @default "Opaque" */
  readonly type?: string;
}

/** A Secret that something else owns. */
export class ExistingSecret extends KeySource {
  /** @internal */
  constructor(scope: Construct, name: string) {
    super(scope, name, "Secret", name);
  }

  /**
   * Sets these keys and leaves the others alone. The provider has no write-only form of this, so the values are stored
   * in the state and in saved plans, and every plan needs them. `storeInState` says that you accept that.
   */
  patch(data: Readonly<Record<string, SecretValue>>, options: { readonly storeInState: true }): void {
    patchObject<SecretV1DataConfig>(this, "kubernetes_secret_v1_data", [], () => {
      if (options?.storeInState !== true) {
        throw new InputError(
          "A patch of a Secret is stored in the state. Pass { storeInState: true }, or use a Secret of its own.",
        );
      }
      return {
        data: mapValues(data, (value, key) => SecretValue.require(`patch["${key}"]`, value).token(this, "store")),
      };
    });
  }
}

/** What all Secrets that the program owns have in common: their data is write-only, and so in no file. */
export abstract class OwnedSecret extends KeySource {
  protected constructor(scope: Construct, id: string, props: BaseSecretProps) {
    super(scope, id, "Secret", props.name);
    if ("adopt" in props && props.adopt) {
      reportError(this, "Adopting a Secret would put its value into the state. Use Secret.existing() instead.");
    }
  }

  protected entry(prop: string, value: SecretValue): WriteOnlyEntry {
    return { origin: SecretValue.require(prop, value).origin, value: value.token(this, "write") };
  }

  protected write(props: BaseSecretProps, type: string | undefined, read: () => WriteOnlyEntries): KubernetesObject {
    const entries = checked(this, read);
    const revision = entries && checked(this, () => revisionOf(entries, props.revision ?? 1));
    this.keys = entries && Object.keys(entries).toSorted();
    this.version = String(revision);
    const annotations = {
      ...props.annotations,
      [Marks.secretKeys]: this.keys?.join(",") ?? "",
      [Marks.secretRevision]: this.version,
    };
    return this.declare<SecretV1Config>({ labels: props.labels, annotations }, () => ({
      type,
      ...(entries && revision !== undefined && writeOnlyData(entries, revision)),
    }));
  }
}

/** Secret values for pods. */
export class Secret extends OwnedSecret {
  /** Refers to a Secret without owning or reading it. */
  static existing(scope: Construct, name: string): ExistingSecret {
    return new ExistingSecret(scope, name);
  }

  constructor(scope: Construct, id: string, props: SecretProps) {
    super(scope, id, props);
    const { data = {}, binaryData = {}, plainData = {} } = props;
    this.write(props, props.type, () => {
      const keys = [data, binaryData, plainData].flatMap((map) => Object.keys(map));
      const twice = firstRepeated(keys);
      if (twice !== undefined) throw new InputError(`The key "${twice}" is given twice. Keep one.`);
      return {
        ...mapValues(data, (value, key) => this.entry(`data["${key}"]`, value)),
        ...mapValues(binaryData, (value, key) => ({ ...this.entry(`binaryData["${key}"]`, value), binary: true })),
        ...mapValues(plainData, (value, key) => ({
          origin: `plain:${requireLiteral(`plainData["${key}"]`, value)}`,
          value,
        })),
      };
    });
  }
}
