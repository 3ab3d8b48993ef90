import { existsSync, readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { testWith } from "../requirements";
import { eventually, run } from "../run";
import { BUSYBOX_IMAGE, TestNode, whyNoNode } from "./index";

testWith([whyNoNode()], "the test node has no way out, and leaves nothing behind with a pod running", async () => {
  const node = await TestNode.start();
  let cgroup: string;
  try {
    cgroup = /keelson-node-\d+/.exec(readFileSync(`/proc/${node.pid}/cgroup`, "utf8"))?.[0] ?? "";
    await eventually(() => node.kubectl("run", "sleeper", `--image=${BUSYBOX_IMAGE}`));
    await node.kubectl("wait", "--for=condition=Ready", "--timeout=120s", "pod/sleeper");
    expect(await node.run(["cat", "/proc/net/route"])).not.toMatch(/^\w+\t00000000\t/m);
    expect(cgroup).not.toBe("");
  } finally {
    await node.stop();
  }
  expect(existsSync(node.folder)).toBe(false);
  // A cgroup cannot be removed while a process is in it.
  expect((await run(["find", "/sys/fs/cgroup", "-name", cgroup, "-prune"])).stdout).toBe("");
  expect(readFileSync("/proc/self/mounts", "utf8")).not.toContain(node.folder);
});
