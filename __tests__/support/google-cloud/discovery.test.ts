import { expect, test } from "@jest/globals";
import { describeWith, needs, referencePath } from "../requirements";
import { Discovery } from "./discovery";

const POOLS = "/v1/projects/p/locations/l/vmwareClusters/c/vmwareNodePools";
const config = { imageType: "cos" };

describeWith([needs.reference()], "the check against Google's discovery document", () => {
  const discovery = new Discovery(referencePath("schemas", "gkeonprem-v1-discovery.json"));

  test.each([
    ["POST", `${POOLS}?vmware_node_pool_id=a`, { config }, "^$"],
    ["PATCH", `${POOLS}/a?updateMask=displayName`, { displayName: "A" }, "^$"],
    ["PUT", `${POOLS}/a`, { config }, "there is no method"],
    ["POST", `${POOLS}?pool=a`, { config }, "has no parameter pool"],
    ["POST", POOLS, { config: { ...config, gpus: 1 } }, "has no field gpus"],
    ["POST", POOLS, { config: {} }, "imageType is required"],
    ["POST", POOLS, { config: { ...config, cpus: 0.5 } }, "must be a whole number"],
    ["POST", POOLS, { config: { ...config, taints: [{ effect: "NoSchedule" }] } }, "must be one of"],
    ["PATCH", `${POOLS}/a?updateMask=size`, {}, "unknown field size"],
    ["PATCH", `${POOLS}/a?updateMask=config`, {}, "config is required"],
  ])("%s %s with %j: %s", (method, url, body, fault) => {
    const [path = "", query] = url.split("?");
    const faults: string[] = [];
    const request = { method, path, query: new URLSearchParams(query), headers: {} };
    discovery.check({ ...request, body: Buffer.from(JSON.stringify(body)) }, faults);
    expect(faults.join("; ")).toMatch(new RegExp(fault));
  });
});
