import { TerraformLocal, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { checkKeys } from "../cluster/names";
import { resourceAddress } from "../terraform/address";
import { declare } from "../terraform/declare";
import { checked, InputError, requireInteger } from "../terraform/errors";
import { expression } from "../terraform/literal";
import { GoogleStack } from "./google-stack";
import { checkId, type Platform } from "./names";

/** Its value is the id of the stack that manages the cluster or pool. It is stored data. */
export const OWNER_ANNOTATION = "keelson/owner";

/** What every cluster and node pool takes. */
export interface GkeResourceProps {
  /** The last part of its resource name. Changing it replaces the resource. @default the construct's id */
  readonly id?: string;
  /** Annotations that others have set are left alone. @default only `keelson/owner` */
  readonly annotations?: Readonly<Record<string, string>>;
  /** Takes over the existing resource of this id. Without it, a deploy that finds one fails. @default false */
  readonly adopt?: boolean;
  /** How long a deploy waits for a create, update or delete. @default 60 */
  readonly timeoutMinutes?: number;
}

/** The part of the four bindings that they have in common. */
export type GkeBinding = TerraformResource &
  Readonly<Record<"id" | "uid" | "state" | "createTime" | "updateTime" | "deleteTime", string>>;

/** A cluster or node pool. Its outputs are tokens, which any stack can use. */
export abstract class GkeResource extends Construct {
  /** The Terraform resource, for overrides. */
  abstract readonly resource: GkeBinding;
  /** The last part of its resource name. */
  readonly id: string;
  /** @internal */
  readonly stack: GoogleStack;
  private readonly locals = new Map<string, string>();

  protected constructor(
    scope: Construct,
    id: string,
    platform: Platform,
    private readonly common: GkeResourceProps,
  ) {
    super(scope, id);
    this.stack = GoogleStack.of(this);
    this.id = common.id ?? id;
    checked(this, () => checkId("The id", this.id, platform));
    checked(this, () => {
      checkKeys("annotations", common.annotations);
      requireInteger("timeoutMinutes", common.timeoutMinutes, 1);
      if (common.annotations?.[OWNER_ANNOTATION] !== undefined) {
        throw new InputError(`annotations has "${OWNER_ANNOTATION}", which Keelson sets. Use another key.`);
      }
    });
  }

  /** The full resource name, as `projects/…`. */
  get name(): string {
    return this.resource.id;
  }

  /** The unique id that Google gave it. */
  get uid(): string {
    return this.resource.uid;
  }

  /** Such as `RUNNING`, `RECONCILING` or `ERROR`. */
  get state(): string {
    return this.resource.state;
  }

  /** What the controller last reported, or an empty string. */
  get errorMessage(): string {
    return this.local("error", (self) => `try(${self}.status[0].error_message, "")`);
  }

  /** When it was created. */
  get createTime(): string {
    return this.resource.createTime;
  }

  /** When it was last changed. */
  get updateTime(): string {
    return this.resource.updateTime;
  }

  /** Empty unless it is being deleted. */
  get deleteTime(): string {
    return this.resource.deleteTime;
  }

  /** @internal */
  get address(): string {
    return resourceAddress(this.resource);
  }

  /** The arguments that all four resources take. */
  protected commonConfig(location: string) {
    const { annotations, timeoutMinutes } = this.common;
    const timeout = `${timeoutMinutes}m`;
    return {
      name: this.id,
      location,
      project: this.stack.project.id,
      annotations: { ...annotations, [OWNER_ANNOTATION]: this.stack.node.id },
      timeouts: timeoutMinutes === undefined ? undefined : { create: timeout, update: timeout, delete: timeout },
      dependsOn: [this.stack.projectCheck],
    };
  }

  protected adoptIfAsked(name: string): void {
    if (this.common.adopt) this.resource.importFrom(name);
  }

  /** Computes a value in this stack, so that another stack imports the result and not a part that may be absent. */
  protected local(name: string, code: (self: string) => string): string {
    const token =
      this.locals.get(name) ??
      declare(this, TerraformLocal, [...this.address.split(/[._]/), name], expression(code(this.address))).asString;
    this.locals.set(name, token);
    return token;
  }
}
