import { App } from "cdktf";
import type { Construct } from "constructs";
import { Deployment, KubernetesStack, Namespace, type DeploymentProps, type NetworkProfile } from "keelson";
import { analyseNetwork } from "../../../cli/network/analysis";
import { Network } from "../../../cli/network/network";
import { parsePorts } from "../../../cli/network/ports";
import { answer, findParty } from "../../../cli/network/question";
import { clustersOfStacks } from "../../../cli/network/sources/stacks";
import { objectFromConfig, type KubernetesObject } from "../../../cli/shared/kubernetes-object";
import type { ProjectStack, TerraformConfig } from "../../../cli/shared/project";
import { lines } from "../../cli/network/objects";
import { runDirectory } from "../../support/scratch";

type Container = DeploymentProps["containers"][number];

export function workload(scope: Construct, name: string, ports: Container["ports"] = [{ port: 8080 }], more = {}) {
  return new Deployment(scope, name, { containers: [{ image: "example.com/app:1", ports }], ...more });
}

/** An app that is synthesized in memory, and read back the way the command reads it. */
export class Program {
  readonly app = new App({ outdir: runDirectory(), stackTraces: false });
  private readonly stacks: KubernetesStack[] = [];

  constructor(private readonly network: Partial<NetworkProfile> = {}) {}

  stack(name: string, context = "dev"): KubernetesStack {
    const stack = new KubernetesStack(this.app, name, {
      cluster: { connection: { auth: { kind: "kubeconfig", context } }, network: { cni: "calico", ...this.network } },
      backend: { kind: "local", directory: ".state" },
    });
    this.stacks.push(stack);
    return stack;
  }

  /** A namespace in a stack of its own. */
  namespace(name: string, props?: ConstructorParameters<typeof Namespace>[2]): Namespace {
    return new Namespace(this.stack(name), name, props);
  }

  synth(): ProjectStack[] {
    return this.stacks.map((stack) => ({
      name: stack.node.id,
      directory: "",
      dependencies: [],
      file: undefined,
      config: stack.toTerraform() as TerraformConfig,
    }));
  }

  objects(kind: string, stackName?: string): KubernetesObject[] {
    return this.synth()
      .filter(({ name }) => (stackName ?? name) === name)
      .flatMap(({ config }) => Object.entries(config.resource ?? {}))
      .flatMap(([type, resources]) => Object.values(resources).flatMap((each) => objectFromConfig(type, each) ?? []))
      .filter((object) => object.kind === kind);
  }

  /** Every connection, or with `dns` false all but those to cluster DNS. */
  connections({ dns = false } = {}): string[] {
    const { connections, unevaluated } = analyseNetwork(clustersOfStacks(this.synth()));
    expect(unevaluated).toEqual([]);
    return lines(connections.filter(({ to }) => dns || to !== "kube-system/kube-dns"));
  }

  reaches(from: string, to: string, port?: string): boolean {
    const network = new Network(clustersOfStacks(this.synth())[0]!);
    return answer(network, findParty(network, from)!, findParty(network, to)!, port ? parsePorts(port) : undefined)
      .allowed;
  }
}

/** A closed namespace `shop` with the workloads `web` and `db`. */
export function shopProgram(network?: Partial<NetworkProfile>) {
  const program = new Program(network);
  const shop = program.namespace("shop");
  return { program, shop, web: workload(shop, "web"), db: workload(shop, "db", [{ port: 5432, name: "sql" }]) };
}
