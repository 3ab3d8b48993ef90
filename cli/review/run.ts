import { UserError } from "../shared/errors";
import { withProgress } from "../shared/progress";
import { acceptedInCommits, withAcceptances } from "./acceptance";
import type { Evidence } from "./model";
import { type PublishOptions, publisher } from "./publish";
import { exitStatusOf } from "./report/summary";
import { findRestarts } from "./restarts";
import { findRisks } from "./risks";
import type { TreeOptions } from "./trees/review-trees";

export interface ReviewOptions extends Partial<TreeOptions>, PublishOptions {
  readonly plan?: readonly string[];
  readonly accept?: readonly string[];
  readonly acceptSince?: string;
}

export async function runReview(patterns: readonly string[], options: ReviewOptions): Promise<number> {
  const publish = publisher(options);
  const evidence = await gather(patterns, options);
  const since = options.acceptSince ?? options.base;
  const given = options.accept ?? [];
  const acceptances = new Map([
    ...given.map((name) => [name, "with --accept"] as const),
    ...(since === undefined ? [] : await acceptedInCommits(since, process.cwd())),
  ]);
  const risks = withAcceptances(findRisks(evidence.stacks), acceptances);
  for (const name of given.filter((each) => !risks.some((risk) => risk.name === each && risk.accepted))) {
    process.stderr.write(`--accept ${name} names no risk here that can be accepted.\n`);
  }
  const review = { ...evidence, risks, restarts: findRestarts(evidence.stacks) };
  await publish(review);
  return exitStatusOf(review);
}

async function gather(patterns: readonly string[], options: ReviewOptions): Promise<Evidence> {
  const { base, plan } = options;
  if (base !== undefined) {
    const { reviewTrees } = require("./trees/review-trees") as typeof import("./trees/review-trees");
    return withProgress((progress) => reviewTrees(patterns, { ...options, base }, progress));
  }
  if (plan === undefined) {
    throw new UserError("Say what to review: --base REF for the working tree, or --plan FILE for a saved plan.");
  }
  if (patterns.length > 0) throw new UserError("Stacks go with --base. To name a plan's stack, use --plan STACK=FILE.");
  return (require("./plans/review-plans") as typeof import("./plans/review-plans")).reviewPlans(plan);
}
