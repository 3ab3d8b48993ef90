import fc from "fast-check";
import { canonicalQuantity } from "../../../constructs/cluster/quantity";
import { sharedControlPlane } from "../../support/control-plane";
import { needs, testWith } from "../../support/requirements";

testWith([needs.controlPlane()], "quantities keep their value, in a spelling that the API server keeps", async () => {
  const quantity = fc
    .tuple(
      fc.oneof(fc.nat(5000), fc.constantFrom(1000, 1024, 2048)),
      fc.constantFrom("", ".5", ".25", ".125", ".1"),
      fc.constantFrom("", "m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti"),
    )
    .map((parts) => parts.join(""));
  const given = fc.sample(quantity, { seed: 1, numRuns: 300 });
  const plane = await sharedControlPlane();
  const answer = async (quantities) => {
    const limits = quantities.map((cpu, index) => ({ type: `example.com/type-${index}`, max: { cpu } }));
    const object = { apiVersion: "v1", kind: "LimitRange", metadata: { name: "q" }, spec: { limits } };
    const stored = await plane.kubectl(["create", "--dry-run=server", "-o=json", "-f", "-"], JSON.stringify(object));
    return JSON.parse(stored).spec.limits.map(({ max }) => max.cpu);
  };
  const canonical = given.map((text) => canonicalQuantity("cpu", text));
  expect(await answer(canonical)).toEqual(canonical);
  expect((await answer(given)).map((text) => canonicalQuantity("cpu", text))).toEqual(canonical);
});
