import { readFileSync } from "node:fs";
import { DataResource, Fn, Token } from "cdktf";
import type { Construct } from "constructs";
import { stableName } from "../terraform/address";
import { addAsset } from "../terraform/assets";
import { declare } from "../terraform/declare";
import { expression, quote } from "../terraform/literal";
import { pathFromStack, shippedPath } from "../terraform/paths";
import { hashOf } from "../terraform/plain-data";
import { Stack } from "../terraform/stack";
import { type DeferredTexts, type Encoding, encodeInTerraform } from "./deferred-text";

export const K0SCTL_FILE = "k0sctl.yaml";

export interface Deployment {
  readonly name: string;
  /** As the user gave it: absolute, under `~/`, or relative to the project. */
  readonly folder: string;
  /** Texts by file name. */
  readonly files: ReadonlyMap<string, string>;
  readonly deferred: DeferredTexts;
  /** Absent until the machines have booted. */
  readonly install?: { readonly endpoint: string; readonly revision: string };
}

/**
 * Terraform cannot see that a file is gone, and a trigger on `fileexists` alone would fire again once it is back. So
 * each run leaves its trigger in a stamp file, and the trigger is that stamp for as long as the files are intact.
 */
function whileIntact(intact: string, stampFile: string): string {
  return expression(`${intact} && fileexists(${stampFile}) ? try(file(${stampFile}), "") : uuid()`);
}

/** Declares the steps of a deploy. Returns the kubeconfig's path, as a token that makes other stacks wait for them. */
export function declareDeployment(scope: Construct, { name, folder, files, deferred, install }: Deployment): string {
  const stack = Stack.of(scope);
  const pathCode = (file: string) => `pathexpand(${quote(pathFromStack(scope, `${folder}/${file}`))})`;
  const asset = addAsset(
    scope,
    ["k0s", name],
    [
      { path: "deploy.sh", content: readFileSync(shippedPath("bare-metal", "deploy.sh")) },
      ...[...files].map(([file, content]) => ({ path: `files/${file}`, content })),
    ],
  );
  const texts = [...deferred.byVariable].map(([variable, { text, encoding }]) => {
    const local = stableName(["k0s", name, variable]);
    stack.addBlock(["locals", local], text);
    return { variable, encoding, code: encodeInTerraform(`local.${local}`, encoding) };
  });
  const textsHash = (...encodings: Encoding[]) => {
    const codes = texts.filter(({ encoding }) => encodings.includes(encoding)).map(({ code }) => code);
    return codes.length > 0 ? expression(`sha256(jsonencode([${codes.join(", ")}]))`) : undefined;
  };

  // A provisioner that fails taints its resource, so the next deploy runs it again. None runs on destroy.
  const step = (
    action: string,
    triggers: Record<string, string | undefined>,
    environment: Record<string, string>,
    after?: DataResource,
  ) =>
    declare(scope, DataResource, ["k0s", name, action], {
      triggersReplace: triggers,
      dependsOn: after && [after],
      provisioners: [
        {
          type: "local-exec",
          interpreter: ["sh", `${asset.path}/deploy.sh`],
          command: action,
          environment: { FOLDER: expression(pathCode("")), ...environment },
        },
      ],
    });
  const STAMP = expression("self.triggers_replace.stamp");

  const unchanged = [...files.keys()].map(
    (file) => `filesha256(${pathCode(file)}) == filesha256(${pathCode(`.written/${file}`)})`,
  );
  let last = step(
    "write",
    {
      files: hashOf([folder, ...files]),
      texts: textsHash("json", "data-url", "k0sctl"),
      stamp: whileIntact(`try(alltrue([${unchanged.join(", ")}]), false)`, pathCode(".files-stamp")),
    },
    { STAMP, ...Object.fromEntries(texts.map(({ variable, code }) => [variable, expression(code)])) },
  );
  if (install) {
    const { endpoint, revision } = install;
    const applied = step(
      "apply",
      { config: hashOf(files.get(K0SCTL_FILE)), texts: textsHash("k0sctl"), revision },
      {},
      last,
    );
    const stamp = whileIntact(`fileexists(${pathCode("kubeconfig")})`, pathCode(".kubeconfig-stamp"));
    last = step("kubeconfig", { applied: applied.id, endpoint, stamp }, { STAMP, ENDPOINT: endpoint });
  }
  const connection = declare(scope, DataResource, ["k0s", name, "connection"], {
    input: { kubeconfig: pathFromStack(scope, `${folder}/kubeconfig`) },
    dependsOn: [last],
  });
  return Token.asString(Fn.lookup(connection.getStringAttribute("input"), "kubeconfig"));
}
