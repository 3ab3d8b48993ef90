import { expect, test } from "@jest/globals";
import { ConfigMap, type DriftRule, ignoreDrift, KubernetesStack, Namespace } from "keelson";
import { Project } from "../../support/project";

const reason = "Expected";

function rulesOf(scopeName: "stack" | "shop" | "flags", rule: DriftRule): unknown {
  const project = new Project();
  project.synth((app) => {
    const cluster = {
      connection: { auth: { kind: "kubeconfig", context: "dev" } },
      network: { cni: "calico" },
    } as const;
    const stack = new KubernetesStack(app, "main", { cluster, backend: { kind: "local", directory: ".state" } });
    const shop = new Namespace(stack, "shop", { isolated: false });
    const flags = new ConfigMap(shop, "flags", { data: { a: "b" } });
    ignoreDrift({ stack, shop, flags }[scopeName], rule);
  });
  return project.stack("main").json("keelson.json").driftRules;
}

test("a rule on a construct covers only the resources inside it", () => {
  const rule = { reason, fields: ["data.a"], expires: "2030-02-28" };
  expect(rulesOf("flags", rule)).toEqual([{ ...rule, address: "kubernetes_config_map_v1.shop_flags" }]);
  expect(rulesOf("stack", rule)).toEqual([rule]);
});

test("a rule on a namespace covers what is unmanaged in it", () => {
  const rule = { reason, type: "unmanaged", kind: "Job" } as const;
  expect(rulesOf("shop", rule)).toEqual([{ ...rule, namespace: "shop" }]);
});

test.each([
  [{ reason: " ", kind: "Job" }, "needs a reason"],
  [{ reason }, "would hide the whole stack"],
  [{ reason, kind: "Job", expires: "2030-02-30" }, '"2030-02-30", which is not a day'],
  [{ reason, kind: "Job", expires: "31/01/2030" }, "is not a day"],
  [{ reason, fields: [] }, "empty value in fields"],
  [{ reason, kind: "Job", field: "spec" }, 'no prop "field"'],
  [{ reason, type: "deleted", fields: ["spec"] }, "has none"],
])("%j is refused", (rule, message) => {
  expect(() => rulesOf("stack", rule as DriftRule)).toThrow(message);
});
