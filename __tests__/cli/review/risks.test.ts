import { manifest, planned, replaced, reviewOf } from "./plans";

const risksOf = (...changes: object[]) =>
  reviewOf(changes).risks.map(({ rule, blocking, message }) => `${blocking ? "BLOCKS" : "warns"} ${rule}: ${message}`);

const policy = (...Statement: object[]) => ({ policy: JSON.stringify({ Statement }) });
const allow = (Action: unknown, Resource: unknown = "*", rest = {}) => ({ Effect: "Allow", Action, Resource, ...rest });
const rules = (verbs: string[], resources: string[], rest = {}) => ({
  rules: [{ apiGroups: [""], verbs, resources, ...rest }],
});
const binding = (role: string, ...names: string[]) => ({
  roleRef: { kind: "ClusterRole", name: role },
  subjects: names.map((name) => ({ kind: "Group", name })),
});
const pod = (container: object, spec: object = {}) => ({
  spec: { template: { spec: { ...spec, containers: [{ name: "c", ...container }] } } },
});
const balancer = (ranges?: string[], annotations = {}) => ({
  metadata: { annotations },
  spec: { type: "LoadBalancer", ports: [{ port: 443 }], loadBalancerSourceRanges: ranges },
});
const level = (enforce?: string) => ({ metadata: { labels: { "pod-security.kubernetes.io/enforce": enforce } } });
const set = (claims: string[], whenDeleted = "Retain") => ({
  spec: {
    volumeClaimTemplates: claims.map((name) => ({ metadata: { name } })),
    persistentVolumeClaimRetentionPolicy: { whenDeleted },
  },
});
const claim = (storage_class_name: string) => ({
  metadata: [{ name: "data", namespace: "shop" }],
  spec: [{ storage_class_name }],
});
const eks = (version: string, vpc = {}) => ({
  name: "c",
  version,
  vpc_config: [{ endpoint_public_access: false, ...vpc }],
});
const generated = (revision: number) => ({
  metadata: [{ name: "login", annotations: { "keelson/origin": "generated" } }],
  data_wo_revision: revision,
});
const ingress = (cidr: string) => ({
  type: "ingress",
  protocol: "tcp",
  from_port: 22,
  to_port: 22,
  cidr_blocks: [cidr],
});

test.each<[string, object, RegExp]>([
  [
    "a replaced claim, with the field that forces it",
    planned(
      "kubernetes_persistent_volume_claim_v1.a",
      claim("a"),
      claim("b"),
      replaced("spec", 0, "storage_class_name"),
    ),
    /^BLOCKS data: `PersistentVolumeClaim\/shop\/data` is replaced because `spec.storageClassName` changes/,
  ],
  ["a deleted bucket", planned("aws_s3_bucket.a", {}, null), /^BLOCKS data: `aws_s3_bucket.a` is deleted/],
  ["a deleted Ceph pool", manifest("CephBlockPool", {}, null), /^BLOCKS data/],
  [
    "a renamed claim template",
    manifest("StatefulSet", set(["a"]), set(["b"]), replaced("object")),
    /^BLOCKS data.*claims `a`/,
  ],
  [
    "a replaced set that deletes its claims",
    manifest("StatefulSet", set(["a"], "Delete"), set(["a"]), replaced("object")),
    /deleted with it/,
  ],
  ["a deleted generated secret", planned("kubernetes_secret_v1.a", generated(1), null), /^BLOCKS data.*nowhere else/],
  [
    "a rotated generated secret",
    planned("kubernetes_secret_v1.a", generated(1), generated(2)),
    /^warns data.*new random value/,
  ],
  [
    "a replaced cluster",
    planned("aws_eks_cluster.a", eks("1.33"), eks("1.33"), replaced("role_arn")),
    /^BLOCKS cluster.*`role_arn`/,
  ],
  ["a deleted release", planned("helm_release.a", { name: "db" }, null), /^warns release: `HelmChart\/default\/db`/],
  ["a skipped minor version", planned("aws_eks_cluster.a", eks("1.31"), eks("1.33")), /^BLOCKS version.*skips 1.32/],
  ["a downgrade", planned("aws_eks_cluster.a", eks("1.33"), eks("1.32")), /^BLOCKS version.*cannot go back/],
  [
    "a skipped version on-prem",
    planned(
      "google_gkeonprem_vmware_cluster.a",
      { on_prem_version: "1.30.1-gke.2" },
      { on_prem_version: "1.32.0-gke.1" },
    ),
    /^BLOCKS version/,
  ],
  [
    "a new image for nodes",
    planned("aws_eks_node_group.a", { release_version: "1" }, { release_version: "2" }),
    /^warns nodes/,
  ],
  [
    "one more action",
    planned("aws_iam_policy.a", policy(allow("s3:GetObject")), policy(allow(["s3:GetObject", "s3:PutObject"]))),
    /^warns iam: `aws_iam_policy.a` allows, on `\*`, `s3:PutObject`\.$/,
  ],
  ["every action", planned("aws_iam_role_policy.a", null, policy(allow("*"))), /^BLOCKS iam/],
  [
    "a public principal",
    planned("aws_s3_bucket_policy.a", null, policy(allow("s3:GetObject", "b", { Principal: { AWS: "*" } }))),
    /^BLOCKS iam/,
  ],
  [
    "a dropped condition",
    planned("aws_iam_policy.a", policy(allow("s3:*", "*", { Condition: { a: 1 } })), policy(allow("s3:*"))),
    /^warns iam/,
  ],
  [
    "a dropped denial",
    planned("aws_iam_policy.a", policy({ Effect: "Deny", Action: "iam:*" }), policy()),
    /denial of `iam:\*`/,
  ],
  [
    "a policy that is not known yet",
    planned("aws_iam_policy.a", null, {}, { after_unknown: { policy: true } }),
    /not checked/,
  ],
  [
    "administrator access",
    planned("aws_iam_role_policy_attachment.a", null, {
      role: "r",
      policy_arn: "arn:aws:iam::aws:policy/AdministratorAccess",
    }),
    /^BLOCKS iam/,
  ],
  [
    "a Google role",
    planned("google_project_iam_member.a", null, { role: "roles/viewer", member: "user:a" }),
    /^warns iam.*`user:a`/,
  ],
  [
    "one more verb",
    manifest("Role", rules(["get"], ["secrets"]), rules(["get", "list"], ["secrets"])),
    /^warns rbac.*on `secrets`, `list`\.$/,
  ],
  [
    "names dropped from a rule",
    manifest("Role", rules(["get"], ["secrets"], { resourceNames: ["a"] }), rules(["get"], ["secrets"])),
    /^warns rbac/,
  ],
  ["a role with everything", manifest("ClusterRole", null, rules(["*"], ["*"])), /^BLOCKS rbac/],
  [
    "one more admin",
    manifest("ClusterRoleBinding", binding("cluster-admin", "a"), binding("cluster-admin", "a", "b")),
    /^BLOCKS rbac.*to `Group\/b`\.$/,
  ],
  ["a role for everyone", manifest("RoleBinding", null, binding("view", "system:authenticated")), /^BLOCKS rbac/],
  [
    "a privileged pod",
    manifest("DaemonSet", null, pod({ securityContext: { privileged: true } }, { hostPID: true })),
    /^warns privilege.*node's processes; is privileged in `c`\.$/,
  ],
  [
    "a dropped protection",
    manifest("Deployment", pod({ securityContext: { runAsNonRoot: true } }), pod({})),
    /may run as root in `c`\.$/,
  ],
  ["a namespace that no longer enforces", manifest("Namespace", level("baseline"), level()), /level `privileged`\.$/],
  ["a load balancer", manifest("Service", null, balancer()), /^warns exposure.*any address on `TCP\/443`/],
  [
    "a wider source range",
    manifest("Service", balancer(["203.0.113.0/25"]), balancer(["203.0.113.0/24"])),
    /`203.0.113.0\/24`/,
  ],
  [
    "a route",
    manifest("HTTPRoute", null, { spec: { hostnames: ["a.example"], rules: [{}] } }),
    /publishes `a.example\/`/,
  ],
  [
    "a policy that admits anyone",
    manifest("NetworkPolicy", null, { spec: { ingress: [{}] } }),
    /admits any address on `all ports`/,
  ],
  [
    "a public API server",
    planned("aws_eks_cluster.a", eks("1.33"), eks("1.33", { endpoint_public_access: true })),
    /API server to any/,
  ],
  ["an open port", planned("aws_security_group_rule.a", null, ingress("0.0.0.0/0")), /any address on `TCP\/22`/],
])("%s is a risk", (_, change, expected) => {
  expect(risksOf(change)).toEqual([expect.stringMatching(expected)]);
});

test.each<[string, object]>([
  ["a forgotten claim", planned("kubernetes_persistent_volume_claim_v1.a", claim("a"), null, { actions: ["forget"] })],
  ["a replaced set that keeps its claims", manifest("StatefulSet", set(["a"]), set(["a"]), replaced("object"))],
  ["the next minor version", planned("aws_eks_cluster.a", eks("1.32"), eks("1.33"))],
  [
    "a narrower policy",
    planned("aws_iam_policy.a", policy(allow("s3:*")), policy(allow("S3:Get*", "arn:b", { Condition: { a: 1 } }))),
  ],
  ["a narrower role", manifest("Role", rules(["*"], ["*"]), rules(["get"], ["pods"], { resourceNames: ["a"] }))],
  ["a new plain pod", manifest("Deployment", null, pod({}))],
  [
    "a new image in a pod that was privileged",
    manifest("Deployment", pod({ image: "a" }, { hostPID: true }), pod({ image: "b" }, { hostPID: true })),
  ],
  ["a stricter namespace", manifest("Namespace", level("privileged"), level("baseline"))],
  ["a narrower source range", manifest("Service", balancer(), balancer(["203.0.113.0/24"]))],
  [
    "an internal load balancer",
    manifest("Service", null, balancer(undefined, { "networking.gke.io/load-balancer-type": "Internal" })),
  ],
  ["a port that is open to a private range", planned("aws_security_group_rule.a", null, ingress("10.1.0.0/16"))],
])("%s is no risk", (_, change) => {
  expect(risksOf(change)).toEqual([]);
});

describe("the data guard", () => {
  const released = (key: string) => ({
    ...planned("terraform_data.released_1", {}, null),
    previous_address: `terraform_data.kept_until_named_in_releaseData["${key}"]`,
  });

  test("a released cluster is one risk, and released data that no resource explains is one too", () => {
    expect(
      risksOf(released("EksCluster/c"), planned("aws_eks_cluster.a", eks("1.33"), null), released("Domain/ad")),
    ).toEqual([
      expect.stringMatching(/^BLOCKS cluster/),
      "BLOCKS data: `Domain/ad` is released from the data guard and removed.",
    ]);
  });
});

test("a restart says why, and what does not touch the pods is none", () => {
  const annotated = (hash: string, rest = {}) => ({
    spec: { ...rest, template: { metadata: { annotations: { "keelson/config-hash": hash } } } },
  });
  const { restarts } = reviewOf([
    manifest("Deployment", annotated("a"), annotated("b", { strategy: { type: "Recreate" } })),
    manifest("Deployment", annotated("a", { replicas: 1 }), annotated("a", { replicas: 2 })),
    manifest("Job", {}, {}, replaced("manifest", "spec", "template")),
  ]);
  expect(restarts.map(({ why }) => why)).toEqual([
    "its ConfigMaps or Secrets change; **all pods stop first**",
    "Runs again, for `spec.template`",
  ]);
});
