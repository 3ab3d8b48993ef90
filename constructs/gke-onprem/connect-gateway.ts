import type { Connection, CustomAuth, ExecAuth } from "../cluster/connection";
import { InputError } from "../terraform/errors";
import { SecretValue } from "../terraform/secret-value";
import { ensureGoogleProvider, type GoogleProject } from "./google-stack";
import { parseName } from "./names";

export interface GatewayOptions {
  /**
   * The service account whose short-lived token Terraform presents. Remote runs need it, because a worker lacks
   * `gke-gcloud-auth-plugin`.
   * @default the user's application default credentials, through that plugin
   */
  readonly serviceAccount?: string;
}

export interface ConnectGatewayProps extends GatewayOptions {
  /** The fleet host project. */
  readonly project: GoogleProject;
  /** The cluster's fleet membership, as `projects/<project>/locations/<location>/memberships/<id>`. */
  readonly membership: string;
}

/** The flag makes the plugin use the same identity as the Google provider and the `gcs` backend. */
const PLUGIN: ExecAuth = {
  kind: "exec",
  command: "gke-gcloud-auth-plugin",
  args: ["--use_application_default_credentials"],
};

export function gatewayAuth(project: GoogleProject, { serviceAccount }: GatewayOptions): CustomAuth {
  return {
    kind: "custom",
    forCommand: PLUGIN,
    forTerraform(stack) {
      if (serviceAccount === undefined) {
        if (!stack.remoteRuns) return PLUGIN;
        throw new InputError(
          `A Terraform Cloud worker has no program "${PLUGIN.command}". Give the gateway a serviceAccount.`,
        );
      }
      ensureGoogleProvider(stack, { project: project.id });
      // `google_client_config` also gives a token, but as a data source it would store it in the state.
      const scopes = ["cloud-platform", "userinfo.email"].map((scope) => `https://www.googleapis.com/auth/${scope}`);
      const token = SecretValue.ephemeral({
        type: "google_service_account_access_token",
        name: ["connect-gateway"],
        config: { target_service_account: serviceAccount, scopes },
        attribute: "access_token",
      });
      return { kind: "token", token };
    },
  };
}

function gatewayUrl(hostPrefix: string, projectNumber: string, location: string, id: string): string {
  const membership = `projects/${projectNumber}/locations/${location}/memberships/${id}`;
  return `https://${hostPrefix}connectgateway.googleapis.com/v1/${membership}`;
}

/** Terraform code for the URL of the membership that the code `membership` gives. Google chooses its location. */
export function gatewayUrlCode(project: GoogleProject, membership: string): string {
  const part = (index: number) => `split("/", ${membership})[${index}]`;
  const prefix = `\${${part(3)} == "global" ? "" : "\${${part(3)}}-"}`;
  return `"${gatewayUrl(prefix, project.number, `\${${part(3)}}`, `\${${part(5)}}`)}"`;
}

/** A connection through Connect Gateway to a fleet member that this program does not declare. */
export function connectGateway(props: ConnectGatewayProps): Connection {
  const { project } = props;
  const { location, id } = parseName("membership", props.membership, "memberships", project);
  const endpoint = gatewayUrl(location === "global" ? "" : `${location}-`, project.number, location, id);
  return { endpoint, auth: gatewayAuth(project, props) };
}
