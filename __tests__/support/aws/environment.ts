import type { App } from "cdktf";
import { HelmChart, KubernetesStack } from "keelson";
import { type PrivateControlPlane, privateControlPlane } from "../control-plane";
import type { ProjectStack } from "../project";
import { scratchDirectory } from "../scratch";
import { EksEndpoint } from "./eks-endpoint";
import { AwsStandIn } from "./index";

/** An AWS account whose EKS cluster has a real API server. */
export interface AwsSite {
  readonly aws: AwsStandIn;
  readonly plane: PrivateControlPlane;
  readonly endpoint: EksEndpoint;
  stop(): Promise<void>;
}

export async function startAwsSite(account: { id: string; region: string }): Promise<AwsSite> {
  const [aws, plane] = await Promise.all([AwsStandIn.start(account.id, account.region), privateControlPlane()]);
  const endpoint = await EksEndpoint.start(aws, plane);
  return {
    aws,
    plane,
    endpoint,
    stop: async () => void (await Promise.all([endpoint.stop(), aws.stop(), plane.stop()])),
  };
}

export async function expectValid(stack: ProjectStack): Promise<void> {
  const { stdout } = await stack.terraform(["validate", "-json"]);
  expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
}

/**
 * Fits an environment to a cluster with no nodes and no internet: nothing waits, and each chart is replaced by one
 * that keeps its values in a ConfigMap named after the release.
 */
export function withoutNodesOrCharts(app: App): void {
  const chart = scratchDirectory("chart", {
    "Chart.yaml": "apiVersion: v2\nname: values\nversion: 1.0.0\n",
    "templates/values.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  values: {{ toJson .Values | quote }}
`,
  });
  for (const construct of app.node.findAll()) {
    if (construct instanceof KubernetesStack) Object.assign(construct, { waitForReady: false });
    if (!(construct instanceof HelmChart)) continue;
    for (const [key, value] of Object.entries({ chart, repository: undefined, version: undefined })) {
      construct.resource.addOverride(key, value);
    }
  }
}
