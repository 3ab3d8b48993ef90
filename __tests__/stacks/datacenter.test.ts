import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { KubernetesStack, Service } from "keelson";
import { define } from "../../stacks/environments/datacenter";
import { type PrivateControlPlane, privateControlPlane } from "../support/control-plane";
import { addConnectGateway } from "../support/google-cloud/connect-gateway";
import { ACCESS_TOKEN } from "../support/google-cloud/index";
import { type GoogleProjectUnderTest, isolatedGoogleProject, needsGoogleCloud } from "../support/google-cloud/isolated";
import { describeWith, needs, testWith } from "../support/requirements";
import { highFindings } from "../support/trivy";

const [PROJECT, NUMBER] = ["replace-with-your-project", "111111111111"];

describeWith([...needsGoogleCloud(), needs.controlPlane()], "the datacenter environment", () => {
  let site: GoogleProjectUnderTest;
  let plane: PrivateControlPlane;

  beforeAll(async () => {
    [site, plane] = await Promise.all([isolatedGoogleProject({}), privateControlPlane()]);
    site.project.synth((app) => {
      define(app);
      // The control plane has no nodes, so nothing on it becomes ready.
      for (const it of app.node.findAll()) {
        if (it instanceof KubernetesStack) Object.assign(it, { waitForReady: false });
        if (it instanceof Service) it.resource?.addOverride("wait_for_load_balancer", false);
      }
    });
  });
  afterAll(() => Promise.all([site.stop(), plane.stop()]));

  test("is refused by credentials that cannot see its project", async () => {
    const { status, output } = await site.project.stack("datacenter-cluster").tryApply();
    expect(status).toBe(1);
    expect(output).toContain(`permission to access Project "${PROJECT}"`);
    expect(site.google.gke.changes).toEqual([]);
  });

  test("makes the cluster, and then deploys the shop to it through Connect Gateway", async () => {
    const { google, project } = site;
    google.projects.set(PROJECT, NUMBER);
    await project.stack("datacenter-cluster").apply();
    expect(google.gke.violations).toEqual([]);
    expect(google.gke.resources.size).toBe(2);

    const env = addConnectGateway(google, `projects/${NUMBER}/locations/global/memberships/datacenter`, plane);
    await project.stack("datacenter-shop").apply({ env });
    const workloads = await plane.list("deployments,statefulsets", "shop");
    expect(workloads.map(({ metadata }) => metadata.name)).toEqual(["api", "web", "db"]);
    expect(await plane.get("service", "storefront", "shop")).toMatchObject({ spec: { type: "LoadBalancer" } });
    await project.stack("datacenter-shop").expectEmptyPlan({ env });

    const states = [...google.storage.objects.values()].map(({ content }) => content.toString());
    expect(states).toHaveLength(2);
    expect(states.join()).not.toContain(ACCESS_TOKEN);
  });

  test.each(["datacenter-cluster", "datacenter-shop"])("%s passes terraform validate", async (name) => {
    const { stdout } = await site.project.stack(name).terraform(["validate", "-json"]);
    expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
  });

  testWith([needs.programs("trivy")], "trivy finds nothing high but a fault that is planted beside it", async () => {
    const { project } = site;
    const config = project.stack("datacenter-cluster").json<{ resource: object }>();
    const resource = {
      ...config.resource,
      google_sql_database_instance: { planted: { database_version: "MYSQL_8_0" } },
    };
    const findings = await highFindings(project, "scan", {
      "cluster/cdk.tf.json": JSON.stringify({ ...config, resource }),
      "shop/cdk.tf.json": JSON.stringify(project.stack("datacenter-shop").json()),
    });
    const causes = new Set(findings.map((finding) => finding.resource));
    expect([...causes]).toEqual(["google_sql_database_instance.planted"]);
  });
});
