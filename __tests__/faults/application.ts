import { expect } from "@jest/globals";
import {
  Claim,
  ConfigMap,
  CronJob,
  Deployment,
  GeneratedSecret,
  HelmChart,
  Job,
  type KubernetesStack,
  Manifest,
  Namespace,
  Secret,
  SecretValue,
  ServiceAccount,
  StatefulSet,
} from "keelson";
import type { ClusterClient } from "../support/control-plane";

export const LICENCE = "c4nary-licence";
const image = "registry.example/app:1";
const KINDS = "ns,cm,secret,pvc,svc,sa,role,rolebinding,deploy,sts,job,cronjob,netpol,pdb,podtemplate";

/** A namespace with one of each sort of thing that state can hold. */
export function defineApplication(stack: KubernetesStack, name: string, revision = 1) {
  const namespace = new Namespace(stack, name);
  const login = new GeneratedSecret(namespace, "login", { revision });
  const licence = new Secret(namespace, "licence", { data: { key: SecretValue.variable("licence") } });
  const settings = new ConfigMap(namespace, "settings", { data: { a: "b" } });
  const serviceAccount = new ServiceAccount(namespace, "web");
  serviceAccount.grantRead(settings);
  const env = { PASSWORD: login.key("password"), LICENCE: licence.key("key") };
  const db = new StatefulSet(namespace, "db", {
    containers: [{ image, env, ports: [{ port: 5432 }], mounts: { "/data": { claim: { size: "1Gi" } } } }],
  });
  const uploads = new Claim(namespace, "uploads", { size: "1Gi", accessModes: ["ReadWriteMany"] });
  const web = new Deployment(namespace, "web", {
    replicas: 2,
    serviceAccount,
    containers: [{ image, env, mounts: { "/uploads": uploads, "/settings": settings } }],
  });
  web.allowTo(db);
  new Job(namespace, "migrate", { containers: [{ image, env }] });
  new CronJob(namespace, "report", { schedule: "0 0 29 2 *", containers: [{ image }] });
  new HelmChart(namespace, "cache", { chart: "./chart", values: { key: SecretValue.variable("licence") } });
  const template = { spec: { containers: [{ name: "main", image }] } };
  new Manifest(namespace, "template", {
    object: { apiVersion: "v1", kind: "PodTemplate", metadata: { name: "template" }, template },
  });
  return namespace;
}

/** The UID of every object of the application, and its password. Helm's own records are left out. */
export async function fingerprint(plane: ClusterClient, namespace: string) {
  const objects = (await plane.list(KINDS, namespace)).filter(
    ({ metadata }) => (metadata.namespace ?? metadata.name) === namespace && metadata.labels?.["owner"] !== "helm",
  );
  const uids = Object.fromEntries(objects.map(({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.uid]));
  const password = objects.find(({ metadata }) => metadata.name === "login")?.data?.["password"] ?? "";
  expect(password).not.toBe("");
  return { uids, password: Buffer.from(password, "base64").toString() };
}
