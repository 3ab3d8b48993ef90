import { readdirSync } from "node:fs";
import { analyseNetwork } from "../../../cli/network/analysis";
import { clusterOfManifests } from "../../../cli/network/sources/manifests";
import { describeWith, needs, referencePath } from "../../support/requirements";
import { comparable, expectedConnections } from "./reference";

describeWith([needs.reference()], "agreement with an independent analyser", () => {
  test.each(readdirSync(referencePath("network")))("%s", (name) => {
    const { connections, unevaluated } = analyseNetwork([
      clusterOfManifests([referencePath("network", name, "manifests")]),
    ]);
    expect(comparable(connections)).toEqual(expectedConnections(name));
    expect(unevaluated).toEqual([]);
  });
});
