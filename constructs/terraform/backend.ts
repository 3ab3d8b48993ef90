import { relative } from "node:path";
import { TerraformBackend, TerraformRemoteState, type TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { InputError, requireLiteral } from "./errors";
import type { BackendRecord } from "./formats/stack-file";
import { literal } from "./literal";
import { outputFolder, pathFromStack, projectPath } from "./paths";

export interface LocalBackendProps {
  readonly kind: "local";
  /** Relative to the project. It holds `<stack>.tfstate`. */
  readonly directory: string;
}

export interface S3BackendProps {
  readonly kind: "s3";
  /** The name of a bucket that exists. */
  readonly bucket: string;
  /** The bucket's region. */
  readonly region: string;
  /** The state is `<prefix>/<stack>.tfstate`, encrypted, with a lock file beside it. @default none */
  readonly prefix?: string;
  /** @default the bucket's own encryption */
  readonly kmsKeyId?: string;
  /** Terraform refuses credentials of any other account. @default any account */
  readonly allowedAccountIds?: readonly string[];
  /** Further arguments of the backend, in Terraform's spelling, such as `endpoints`. No credentials. @default none */
  readonly settings?: Readonly<Record<string, unknown>>;
}

export interface GcsBackendProps {
  readonly kind: "gcs";
  /** The name of a bucket that exists. */
  readonly bucket: string;
  /** The state is `<prefix>/<stack>/default.tfstate`. @default none */
  readonly prefix?: string;
  /** Further arguments of the backend, in Terraform's spelling. No credentials. @default none */
  readonly settings?: Readonly<Record<string, unknown>>;
}

export interface CloudBackendProps {
  readonly kind: "cloud";
  /** The organization that holds the workspaces. */
  readonly organization: string;
  /** Whether the workspace runs Terraform on its own workers, which have none of your files or programs. */
  readonly remoteRuns: boolean;
  /** @default the stack's id */
  readonly workspace?: string;
  /** @default the organization's default project */
  readonly project?: string;
  /** @default "app.terraform.io" */
  readonly hostname?: string;
}

/** Where a stack's state is kept. One value can serve many stacks: each gets its own state, named after its id. */
export type Backend = LocalBackendProps | S3BackendProps | GcsBackendProps | CloudBackendProps;

export interface StateLocation {
  readonly record: BackendRecord;
  /** Equal for two stacks exactly when they would write the same state. */
  readonly identity: string;
  readonly settings: Record<string, unknown>;
}

const CREDENTIALS = [
  "access_key",
  "secret_key",
  "token",
  "sse_customer_key",
  "access_token",
  "credentials",
  "encryption_key",
];

function required(prop: string, value: string): string {
  if (!value) throw new InputError(`backend.${prop} is empty. Give it a value.`);
  return requireLiteral(`backend.${prop}`, value);
}

function under(prefix: string | undefined, name: string): string {
  return [...requireLiteral("backend.prefix", prefix ?? "").split("/"), name].filter(Boolean).join("/");
}

function furtherSettings(settings: Readonly<Record<string, unknown>> = {}): Record<string, unknown> {
  const credential = CREDENTIALS.find((key) => key in settings);
  if (credential) {
    throw new InputError(
      `backend.settings.${credential} would be written to the synthesized files. Set it in the environment instead.`,
    );
  }
  requireLiteral("backend.settings", JSON.stringify(settings));
  return settings;
}

function localState(stack: TerraformStack, directory: string): StateLocation {
  const file = `${required("directory", directory).replace(/\/+$/, "")}/${stack.node.id}.tfstate`;
  if (file.startsWith("~")) {
    throw new InputError(`backend.directory "${directory}": Terraform does not expand "~" there. Give the full path.`);
  }
  if (!/^\.\.[\\/]/.test(relative(outputFolder(stack), projectPath(stack, file)))) {
    throw new InputError(
      `backend.directory "${directory}" is inside the output folder, which cdktf cleans. Use one such as ".state".`,
    );
  }
  const path = pathFromStack(stack, file);
  // Some file systems do not tell upper case from lower.
  return { record: { kind: "local", path }, identity: projectPath(stack, file).toLowerCase(), settings: { path } };
}

export function locateState(stack: TerraformStack, backend: Backend | undefined): StateLocation {
  const name = stack.node.id;
  switch (backend?.kind) {
    case "local":
      return localState(stack, backend.directory);
    case "s3": {
      const place = {
        bucket: required("bucket", backend.bucket),
        key: under(backend.prefix, `${name}.tfstate`),
        region: required("region", backend.region),
      };
      const options = { kms_key_id: backend.kmsKeyId, allowed_account_ids: backend.allowedAccountIds };
      return {
        record: { kind: "s3", ...place },
        identity: `s3://${place.bucket}/${place.key}`,
        settings: {
          encrypt: true,
          ...furtherSettings({ ...options, ...backend.settings }),
          ...place,
          use_lockfile: true,
        },
      };
    }
    case "gcs": {
      const place = { bucket: required("bucket", backend.bucket), prefix: under(backend.prefix, name) };
      return {
        record: { kind: "gcs", ...place },
        identity: `gs://${place.bucket}/${place.prefix}`,
        settings: { ...furtherSettings(backend.settings), ...place },
      };
    }
    case "cloud": {
      if (typeof backend.remoteRuns !== "boolean") {
        throw new InputError("backend.remoteRuns is missing. Say whether the workspace runs Terraform remotely.");
      }
      const hostname = required("hostname", backend.hostname ?? "app.terraform.io");
      const organization = required("organization", backend.organization);
      const workspace = required("workspace", backend.workspace ?? name);
      return {
        record: { kind: "cloud", hostname, organization, workspace, remoteRuns: backend.remoteRuns },
        identity: `${hostname}/${organization}/${workspace}`.toLowerCase(),
        settings: { hostname, organization, workspaces: { name: workspace, project: backend.project } },
      };
    }
    default:
      throw new InputError(
        'backend.kind must be "local", "s3", "gcs" or "cloud", as in { kind: "local", directory: ".state" }.',
      );
  }
}

class RemoteState extends TerraformRemoteState {}

/** In place of cdktf's own classes: they lack S3 lock files, write absolute paths, and run `terraform version`. */
export class StateBackend extends TerraformBackend {
  constructor(
    stack: TerraformStack,
    private readonly location: StateLocation,
  ) {
    super(stack, "backend", location.record.kind);
  }

  // Terraform reads no templates in a backend block, so its text needs no escaping.
  protected override synthesizeAttributes(): Record<string, unknown> {
    return structuredClone(this.location.settings);
  }

  override toTerraform(): unknown {
    return this.name === "cloud" ? { terraform: { cloud: this.synthesizeAttributes() } } : super.toTerraform();
  }

  override getRemoteStateDataSource(scope: Construct, id: string): TerraformRemoteState {
    const { record, settings } = this.location;
    const state = new RemoteState(scope, id, record.kind === "cloud" ? "remote" : record.kind, {});
    const config = record.kind === "cloud" ? { ...settings, workspaces: { name: record.workspace } } : settings;
    state.addOverride("config", literal(config));
    return state;
  }
}
