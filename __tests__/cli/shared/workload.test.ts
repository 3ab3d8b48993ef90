import { beforeAll, describe, expect, test } from "@jest/globals";
import { Deployment, KubernetesStack, Namespace, StatefulSet } from "keelson";
import { Project } from "../../support/project";

describe("naming a workload", () => {
  const project = new Project();
  beforeAll(() => {
    project.synth((app) => {
      for (const context of ["staging", "production"]) {
        const stack = new KubernetesStack(app, context, {
          cluster: {
            connection: { auth: { kind: "kubeconfig", path: "absent", context } },
            network: { cni: "calico" },
          },
          backend: { kind: "local", directory: ".state" },
        });
        const shop = new Namespace(stack, "shop");
        const containers = [{ image: "registry.test/web:1" }];
        new Deployment(shop, "web", { containers });
        new Deployment(shop, "cache", { containers });
        new StatefulSet(shop, "cache-set", { name: "cache", containers });
      }
    });
  });

  test.each([
    [["shell", "web"], "shop/web --stack production --kind deployment\n  shop/web --stack staging --kind deployment"],
    [["logs", "cache", "--stack=stag*"], "--kind deployment\n  shop/cache --stack staging --kind statefulset"],
    [["shell", "kube-system/coredns"], "kube-system/coredns --stack production"],
    [["logs", "wbe"], "Declared: shop/cache, shop/web"],
    [["shell", "web", "--stack=test"], 'No stack matches "test"'],
    [["shell", "deployment/shop/web"], "Use its name, or namespace/name"],
    [["shell", "web", "--shell=zsh", "ls"], "Give --shell or a command, not both"],
    [["logs", "web", "--since=yesterday"], "Use a duration"],
  ])("%j is refused with the choices or the remedy", async (args, message) => {
    const result = await project.keelson([...args, "--skip-synth"]);
    expect(result).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
  });
});
