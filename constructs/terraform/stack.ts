import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformStack } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import { writeAssets } from "./assets";
import { type Backend, locateState, StateBackend, type StateLocation } from "./backend";
import { beforeSynth, settle } from "./before-synth";
import { DataGuard } from "./data-guard";
import { checked, hasToken, reportError } from "./errors";
import {
  type ClusterRecord,
  type Deferred,
  STACK_FILE_NAME,
  STACK_FILE_VERSION,
  type StackFile,
  type StackRecords,
} from "./formats/stack-file";
import { literal } from "./literal";
import { stackFolder } from "./paths";
import { perApp } from "./per-app";
import { isPlainObject, mapValues } from "./plain-data";
import { RawBlocks } from "./raw-blocks";
import { Shortcut } from "./shortcut";

export interface StackProps {
  /** Where the state is kept. */
  readonly backend: Backend;
  /** Guarded data that may be deleted or replaced, by the name that the stopped deploy printed. @default none */
  readonly releaseData?: readonly string[];
}

const stacksOf = perApp(() => ({ byId: new Map<string, Stack>(), byState: new Map<string, Stack>() }));

/** A Terraform stack with its own state, the data guard and collected errors. Clusters are declared in one. */
export class Stack extends TerraformStack {
  /** The stack that holds `scope`. */
  static override of(scope: IConstruct): Stack {
    const stack = TerraformStack.of(scope);
    if (stack instanceof Stack) return stack;
    throw new Error(`[${scope.node.path}] is in a plain TerraformStack. Use Keelson's Stack or KubernetesStack.`);
  }

  /** Whether Terraform runs on a worker that has none of this machine's files or programs. */
  readonly remoteRuns: boolean;
  /** @internal */
  readonly dataGuard = new DataGuard(this);
  /** Whether each is ephemeral, by name. @internal */
  readonly secretVariables = new Map<string, boolean>();
  /** @internal */
  readonly blocks: RawBlocks;
  /** Absent once the stack has an override, which must find every attribute in its place. @internal */
  shortcut?: Shortcut = new Shortcut();
  /** @internal */
  protected clusterRecord?: ClusterRecord;

  private readonly state?: StateLocation;
  private readonly owners = new Map<string, IConstruct>();
  private readonly records: { [K in keyof StackRecords]: Deferred<StackRecords[K]>[] } = {
    images: [],
    driftRules: [],
    machines: [],
  };

  constructor(scope: Construct, id: string, props: StackProps) {
    super(scope, id);
    this.remoteRuns = props.backend?.kind === "cloud" && props.backend.remoteRuns;
    this.blocks = new RawBlocks(this, "keelson.blocks");
    // Write-only and ephemeral values need it.
    this.blocks.set(["terraform", "required_version"], ">= 1.11");
    this.state = checked(this, () => locateState(this, props.backend));
    if (this.state) new StateBackend(this, this.state);
    this.checkDistinct();
    this.releaseData(...(props.releaseData ?? []));
    beforeSynth(this, () => this.blocks.merge(this.dataGuard.seal()), "seal");

    const { synthesizer } = this;
    this.synthesizer = {
      synthesize: (session) => {
        synthesizer.synthesize(session);
        this.writeFiles();
      },
    };
  }

  /** The name of the cluster that its Kubernetes objects go to, if it has any. */
  get clusterName(): string | undefined {
    return undefined;
  }

  /** Lets a deploy delete or replace guarded data, by the names that the stopped deploy printed. */
  releaseData(...keys: readonly string[]): void {
    for (const key of keys) {
      if (/^[A-Za-z][\w.-]*\/./.test(key)) this.dataGuard.release(key);
      else reportError(this, `releaseData has "${key}". Use a whole name, such as "PersistentVolumeClaim/shop/data".`);
    }
  }

  /** Switches the guard off, so that the whole stack can be destroyed. */
  releaseAllData(): void {
    this.dataGuard.releaseAll();
  }

  /** Adds a block that cdktf has no class for, such as `["ephemeral", type, name]`. Its strings are text. @internal */
  addBlock(path: readonly string[], body: unknown): void {
    this.blocks.set(path, literal(body));
  }

  /** Adds an entry to a list in keelson.json. @internal */
  record<K extends keyof StackRecords>(list: K, entry: StackRecords[K]): void {
    this.records[list].push(this.deferred(`${list}_${this.records[list].length}`, entry));
  }

  /** What {@link record} has added to a list. @internal */
  recorded<K extends keyof StackRecords>(list: K): readonly Deferred<StackRecords[K]>[] {
    return this.records[list];
  }

  /** Records that `owner` declares `what`. False, with an error, if something else in the stack does. @internal */
  claim(owner: IConstruct, what: string): boolean {
    const first = this.owners.get(what);
    if (first) reportError(owner, `${what} is also declared by [${first.node.path}]. Give one of them another name.`);
    else this.owners.set(what, owner);
    return !first;
  }

  /** Whether it has a provider of this name with no alias. @internal */
  hasProvider(name: string): boolean {
    return this.allProviders().some(({ terraformResourceType, alias }) => terraformResourceType === name && !alias);
  }

  /** Whether {@link claim} was called for `what`. @internal */
  declares(what: string): boolean {
    return this.owners.has(what);
  }

  /** Reports an error if this stack's runs are remote. `what` is the thing that a worker lacks. @internal */
  requireLocalRuns(scope: IConstruct, what: string, remedy: string): void {
    if (this.remoteRuns) reportError(scope, `A Terraform Cloud worker has no ${what}. ${remedy}`);
  }

  override addDependency(upstream: TerraformStack): void {
    super.addDependency(upstream);
    if (upstream instanceof Stack && upstream.state?.record.kind === "local") {
      const what = `local state of the stack "${upstream.node.id}"`;
      this.requireLocalRuns(this, what, "Give that stack a remote backend.");
    }
  }

  override addOverride(path: string, value: unknown): void {
    if (/^resource(\.|$)/.test(path)) this.shortcut = undefined;
    super.addOverride(path, value);
  }

  override prepareStack(): void {
    this.walk(() => super.prepareStack());
  }

  override toTerraform(): unknown {
    return this.walk(() => super.toTerraform());
  }

  override toHclTerraform(): never {
    throw new Error("cdktf cannot write ephemeral values as HCL. Synthesize without --hcl.");
  }

  /** Replaces each token in `value` with a reference to a new output, for the command to read from state. @internal */
  protected deferred<T>(name: string, value: T): Deferred<T> {
    const visit = (item: unknown, output: string): unknown => {
      if (hasToken(item)) {
        // A value from another stack is marked sensitive, and an output that holds one must say so too.
        this.addBlock(["output", output], { value: item, sensitive: true });
        return { $output: output };
      }
      if (Array.isArray(item)) return item.map((element, index) => visit(element, `${output}_${index}`));
      if (!isPlainObject(item)) return item;
      return mapValues(item, (field, key) => visit(field, `${output}_${key.replace(/\W/g, "_")}`));
    };
    return visit(value, `keelson_${name}`) as Deferred<T>;
  }

  private walk<T>(work: () => T): T {
    settle(this);
    return this.shortcut ? this.shortcut.during(work) : work();
  }

  private checkDistinct(): void {
    const { byId, byState } = stacksOf(this);
    const sameId = byId.get(this.node.id.toLowerCase());
    const sameState = this.state && byState.get(this.state.identity);
    if (sameId) {
      reportError(this, `[${sameId.node.path}] has the same id, and cdktf would overwrite it. Rename one stack.`);
    } else if (sameState) {
      reportError(this, `[${sameState.node.path}] uses the same state. Give each stack a workspace of its own.`);
    }
    byId.set(this.node.id.toLowerCase(), this);
    if (this.state) byState.set(this.state.identity, this);
  }

  private writeFiles(): void {
    if (!this.state) return;
    const file: StackFile = {
      schemaVersion: STACK_FILE_VERSION,
      name: this.node.id,
      backend: this.state.record,
      cluster: this.clusterRecord,
      secretVariables: [...this.secretVariables.keys()].toSorted(),
      guardedData: this.dataGuard.kept,
      releasedData: this.dataGuard.released,
      ...this.records,
    };
    writeFileSync(join(stackFolder(this), STACK_FILE_NAME), `${JSON.stringify(file, null, 2)}\n`);
    writeAssets(this, stackFolder(this));
  }
}
