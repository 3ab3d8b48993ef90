import type { ConfigMapV1Config } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import type { ConfigMapV1DataConfig } from "@cdktf/provider-kubernetes/lib/config-map-v1-data";
import { Fn } from "cdktf";
import type { Construct } from "constructs";
import type { ObjectProps } from "../cluster/kubernetes-object";
import { patchObject } from "../cluster/patch";
import { checked, hasToken } from "../terraform/errors";
import { projectPath } from "../terraform/paths";
import { hashOf, mapValues, unlessEmpty } from "../terraform/plain-data";
import { type ConfigSources, readConfigData } from "./config-map-data";
import { KeySource } from "./key-source";

export interface ConfigMapProps extends ObjectProps, ConfigSources {
  /** Whether a change restarts the pods that read it. Turn it off for a program that reloads its files. @default true */
  readonly rollsPods?: boolean;
}

/** A ConfigMap that something else owns. */
export class ExistingConfigMap extends KeySource {
  /** @internal */
  constructor(scope: Construct, name: string) {
    super(scope, name, "ConfigMap", name);
  }

  /** Sets these keys and leaves the others alone. Removing the patch removes the keys. */
  patch(data: Readonly<Record<string, string | number | boolean>>): void {
    patchObject<ConfigMapV1DataConfig>(this, "kubernetes_config_map_v1_data", [], () => ({
      data: mapValues(data, String),
    }));
  }
}

/** Settings and files for pods. Its text reaches the cluster byte for byte. */
export class ConfigMap extends KeySource {
  /** Refers to a ConfigMap without owning it. */
  static existing(scope: Construct, name: string): ExistingConfigMap {
    return new ExistingConfigMap(scope, name);
  }

  constructor(scope: Construct, id: string, props: ConfigMapProps = {}) {
    super(scope, id, "ConfigMap", props.name);
    const content = checked(this, () => readConfigData(props, (path) => projectPath(this, path)));
    const resource = this.declare<ConfigMapV1Config>(props, () => ({
      data: unlessEmpty(content?.data),
      binaryData: unlessEmpty(content?.binaryData),
    }));
    if (!content) return;
    const keys = [...Object.keys(content.data), ...Object.keys(content.binaryData)];
    if (!keys.some(hasToken)) this.keys = keys;
    if (props.rollsPods === false) return;
    this.version = Object.entries(content.data).flat().some(hasToken)
      ? hashOf(content.binaryData) + Fn.sha1(Fn.jsonencode(resource.interpolationForAttribute("data")))
      : hashOf(content);
  }
}
