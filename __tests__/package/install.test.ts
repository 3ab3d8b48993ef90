import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { ClusterClient } from "../support/control-plane";
import { echoChart, freshCheckout, NPM_SETTINGS, tarball } from "../support/fixtures";
import { Project } from "../support/project";
import { needs, testWith } from "../support/requirements";
import { output, succeeded } from "../support/run";
import { REPOSITORY, scratchDirectory, writeFiles } from "../support/scratch";

const TIMEOUT_MILLISECONDS = 900_000;

async function gitUrl(): Promise<string> {
  const cwd = await freshCheckout();
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "--message=Test"]]) {
    await output(["git", ...args], { cwd });
  }
  return `git+file://${cwd}`;
}

async function expectProgramToDeploy(source: string): Promise<void> {
  const home = scratchDirectory("home");
  const compilerOptions = { strict: true, module: "node20", target: "es2023", skipLibCheck: true, types: [] };
  const project = new Project({
    env: { HOME: home, TF_VAR_licence: "licensed" },
    files: {
      "package.json": JSON.stringify({ name: "customer", private: true }),
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
      "main.ts": readFileSync(join(__dirname, "program.ts"), "utf8"),
      ...echoChart("charts/cache"),
    },
  });
  const run = async (...command: string[]) => succeeded(await project.run(command), command.join(" ")).stdout;
  const keelson = project.path("node_modules", ".bin", "keelson");

  await output(["npm", "install", source], { cwd: project.directory, env: NPM_SETTINGS });
  expect(readdirSync(project.path("node_modules", "@cdktf")).toSorted()).toEqual([
    "provider-helm",
    "provider-kubernetes",
  ]);
  expect(existsSync(project.path("node_modules", "keelson", "environment.yml"))).toBe(true);
  await run(join(REPOSITORY, "node_modules", ".bin", "tsc"));
  await run(process.execPath, "main.js");
  await run(process.execPath, "-e", 'require("keelson/bare-metal"); require("keelson/addons");');

  const sandbox = JSON.parse(await run(keelson, "sandbox", "up", "--json"));
  try {
    const kubeconfig = readFileSync(sandbox.kubeconfig, "utf8").replaceAll(sandbox.context, "dev");
    writeFiles(home, { ".kube/config": kubeconfig });
    await project.stack("shop").apply();
    await project.stack("shop").expectEmptyPlan();
    expect(existsSync(project.path(".state", "shop.tfstate"))).toBe(true);
    await expectLiveObjects(new ClusterClient(sandbox.kubeconfig, sandbox.context));
    // It loads most of the command's own packages, which a missing dependency would break.
    expect(await project.run([keelson, "drift", "--skip-synth", "--json"])).toMatchObject({ status: 0 });
  } finally {
    await run(keelson, "sandbox", "down", "--delete-data");
  }
}

async function expectLiveObjects(cluster: ClusterClient): Promise<void> {
  const live = await cluster.list("configmaps,secrets,deployments,statefulsets,services,networkpolicies", "shop");
  const named = Object.fromEntries(live.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
  expect(named).toMatchObject({
    "ConfigMap/settings": { data: { "run.sh": "echo ${HOME}" } },
    "ConfigMap/cache-values": { data: { values: '{"replicaCount":1}' } },
    "Secret/licence": { data: { key: btoa("licensed") } },
    "Secret/db-login": { data: { password: expect.any(String) } },
    "StatefulSet/db": { spec: { volumeClaimTemplates: [{ metadata: { name: "data" } }] } },
    "Service/web": { spec: { type: "ClusterIP", ports: [{ port: 8080 }, { port: 9125, protocol: "UDP" }] } },
    "Deployment/web": { spec: { replicas: 2 } },
    "NetworkPolicy/default-deny": { spec: { policyTypes: ["Ingress", "Egress"] } },
  });
}

const requirements = [needs.controlPlane(), needs.programs("npm", "git")];

testWith(
  requirements,
  "the fixed program deploys from `npm pack`, with no AWS or Google package",
  async () => expectProgramToDeploy(await tarball()),
  TIMEOUT_MILLISECONDS,
);

testWith(
  requirements,
  "the fixed program deploys from a git URL, with no AWS or Google package",
  async () => expectProgramToDeploy(await gitUrl()),
  TIMEOUT_MILLISECONDS,
);
