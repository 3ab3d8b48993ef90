import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { IsolatedNetwork, whyNoIsolation } from "./isolated-network";
import { describeWith } from "./requirements";

const run = promisify(execFile);

describeWith([whyNoIsolation()], "an isolated network", () => {
  let network: IsolatedNetwork;
  beforeAll(async () => {
    network = await IsolatedNetwork.start();
  });
  afterAll(() => network.stop());

  test("has loopback and no other interface", async () => {
    const { stdout } = await run(
      ...network.command(process.execPath, ["-p", "Object.keys(os.networkInterfaces()).join()"]),
    );
    expect(stdout.trim()).toBe("lo");
  });

  test("reaches the test's server only once it is admitted", async () => {
    const server = createServer((_, response) => response.end("hello")).listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    const script = `fetch("http://127.0.0.1:${port}").then((r) => r.text(), (e) => e.cause.code).then(console.log)`;
    const get = async () => (await run(network.wrap(process.execPath), ["-e", script])).stdout.trim();
    try {
      expect(await get()).toBe("ECONNREFUSED");
      await network.admit(port);
      expect(await get()).toBe("hello");
    } finally {
      server.close();
    }
  });
});
