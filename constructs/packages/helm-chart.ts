import type { ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { defineGroup, defineKind } from "../cluster/definitions";
import { KubernetesObject } from "../cluster/kubernetes-object";
import { checkName, checkSelector } from "../cluster/names";
import { NamespacedObject } from "../cluster/object-construct";
import { Pods } from "../network/pods";
import { policiesOf } from "../network/policy";
import { stableName } from "../terraform/address";
import { checked, hasToken, InputError, requireInteger, requireLiteral } from "../terraform/errors";
import { expression, literal } from "../terraform/literal";
import { hashOf, sortedEntries } from "../terraform/plain-data";
import { SecretValue } from "../terraform/secret-value";
import { type ChartLocation, locateChart } from "./chart-source";
import { type HelmValues, splitValues, type SplitValues, valuesDocument } from "./helm-values";

export interface HelmChartProps extends ChartLocation {
  /** The release's name. Changing it replaces the release. @default the construct's id */
  readonly name?: string;
  /** @default the chart's own */
  readonly values?: HelmValues;
  /** Change it to upgrade the release with nothing else changed, as after a new secret value. @default 1 */
  readonly revision?: number | string;
  /** A login for the registry or repository. @default none, or the machine's own `helm registry login` */
  readonly credentials?: {
    readonly username: string;
    readonly password: SecretValue;
    /** The provider keeps an `https://` repository's password in the state. This accepts that. @default false */
    readonly storeInState?: true;
    /** The provider saves an `oci://` login on the machine, as `helm registry login` does. This accepts that. @default false */
    readonly saveLogin?: true;
  };
  /** API groups whose definitions it installs. Stacks with objects of these are then deployed after this one. @default none */
  readonly crdGroups?: readonly string[];
  /** Puts the release and its namespace under the data guard. @default true for a folder with a template for a claim */
  readonly holdsData?: boolean;
  /** What must exist before it is installed, such as a Secret that its values name. @default its namespace and policies */
  readonly after?: readonly { readonly resource?: TerraformResource }[];
  /** How long an install or upgrade may take before it is rolled back. @default 300 */
  readonly timeoutSeconds?: number;
  /** Takes over a release that is already in the cluster. Its present values then pass through the plan. @default false */
  readonly adopt?: boolean;
  /** Any other argument of the provider's release. @default none */
  readonly overrides?: Partial<
    Omit<
      ReleaseConfig,
      | "name"
      | "namespace"
      | "chart"
      | "values"
      | `set${string}`
      | "lifecycle"
      | "dependsOn"
      | "provider"
      | "provisioners"
      | "connection"
      | "count"
      | "forEach"
    >
  >;
}

/** A Helm release. An install or upgrade that fails is rolled back. */
export class HelmChart extends NamespacedObject {
  declare resource: KubernetesObject;
  private readonly selections: Pods[] = [];

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id, "HelmChart", props.name);
    const values = checked(this, () => splitValues(props.values ?? {})) ?? { plain: {}, secrets: new Map() };
    const source = checked(this, () => locateChart(this, [this.namespace, this.name], props, values.secrets.size > 0));
    this.resource = new KubernetesObject<ReleaseConfig>(this, this.identity, props, () => {
      const { waitForReady } = this.resource.stack;
      requireInteger("timeoutSeconds", props.timeoutSeconds, 1);
      for (const { selection } of [this.select(), ...this.selections])
        this.resource.after(...policiesOf(this, selection));
      const release = {
        name: checkName("The name", this.name, "subdomain", 53),
        namespace: this.namespace,
        chart: source?.chart ?? props.chart,
        repository: source?.repository,
        version: source?.version,
        values: [this.document(values)],
        description: props.revision === undefined ? undefined : `Revision ${props.revision}`,
        // Helm's `atomic` always waits, which would never end on a cluster with no nodes.
        atomic: waitForReady,
        wait: waitForReady,
        waitForJobs: waitForReady,
        cleanupOnFail: true,
        maxHistory: 10,
        timeout: props.timeoutSeconds,
        ...this.login(props),
        ...props.overrides,
      };
      return { ...release, ...this.secretValues(values, release) };
    });
    void this.resource.stack.helmProvider;
    for (const { resource } of props.after ?? []) this.resource.needs(resource);
    for (const group of props.crdGroups ?? []) defineGroup(this.resource, group);
    for (const definition of source?.definitions ?? []) defineKind(this.resource, definition);
    if (props.holdsData ?? source?.makesClaims) this.resource.guardAsData();
  }

  /** The release's pods: those labelled `app.kubernetes.io/instance: <name>`, narrowed by `labels`. */
  pods(labels: Readonly<Record<string, string>> = {}): Pods {
    checked(this, () => checkSelector("pods()", labels));
    const pods = this.select(labels);
    this.selections.push(pods);
    return pods;
  }

  private select(labels: Readonly<Record<string, string>> = {}): Pods {
    const narrowed = Object.keys(labels).length > 0 ? `-${hashOf(sortedEntries(labels), 8)}` : "";
    return new Pods({
      scope: this,
      namespace: this.namespace,
      labels: { "app.kubernetes.io/instance": this.name, ...labels },
      policyName: `release-${this.name}${narrowed}`,
      ports: [],
    });
  }

  private get blockName(): string {
    return stableName(["helm", this.namespace, this.name]);
  }

  /** A token's value may hold quotes, so values with one are encoded by Terraform. */
  private document({ plain }: SplitValues): string {
    if (!hasToken(JSON.stringify(plain))) return valuesDocument(plain);
    this.resource.stack.addBlock(["locals", this.blockName], plain);
    return expression(`jsonencode(local.${this.blockName})`);
  }

  /**
   * The provider sends write-only values with an upgrade only if their revision has gone up, and otherwise upgrades
   * without them. So the revision is the time at which anything about the release last changed.
   */
  private secretValues({ secrets }: SplitValues, release: object): Partial<ReleaseConfig> {
    if (secrets.size === 0) return {};
    const origins = [...secrets].map(([name, { origin }]) => [name, origin]);
    this.resource.stack.addBlock(["resource", "terraform_data", this.blockName], {
      input: expression('formatdate("YYYYMMDDhhmmss", timestamp())'),
      triggers_replace: { release, origins },
      lifecycle: { ignore_changes: ["input"] },
    });
    // The value goes through the parser of `--set`, to which these three characters are syntax.
    const escaped = (secret: SecretValue) =>
      String.raw`replace(${secret.code(this, "write")}, "/[\\\\,\\x7b]/", "\\$0")`;
    return {
      setWo: [...secrets].map(([name, secret]) => ({ name, type: "string", value: expression(escaped(secret)) })),
      setWoRevision: expression(`tonumber(terraform_data.${this.blockName}.output)`) as unknown as number,
    };
  }

  private login({ credentials, repository, chart }: HelmChartProps): Partial<ReleaseConfig> {
    if (!credentials) return {};
    const { username, storeInState, saveLogin } = credentials;
    const password = SecretValue.require("credentials.password", credentials.password);
    const [, host] = /^oci:\/\/([^/]+)/.exec(requireLiteral("repository", repository ?? chart)) ?? [];
    if (host === undefined) {
      if (storeInState) return { repositoryUsername: username, repositoryPassword: password.token(this, "store") };
      throw new InputError(
        "The provider stores this repository's password in the state. Use an OCI registry, or pass storeInState: true.",
      );
    }
    if (!saveLogin) {
      throw new InputError(
        "The provider saves this password among Helm's registry logins, on each machine that plans. " +
          `Pass saveLogin: true to accept that, or leave credentials out and run: helm registry login ${host}`,
      );
    }
    const provider = this.resource.stack.helmProvider;
    const login = literal({ url: `oci://${host}`, username, password: password.token(this, "connect") });
    const others = Array.isArray(provider.registries) ? provider.registries.filter(({ url }) => url !== login.url) : [];
    provider.registries = [...others, login];
    return {};
  }
}
