import { DataGoogleProject } from "@cdktf/provider-google/lib/data-google-project";
import { GoogleProvider, type GoogleProviderConfig } from "@cdktf/provider-google/lib/provider";
import type { Construct, IConstruct } from "constructs";
import { declare } from "../terraform/declare";
import { checked, InputError, requireLiteral } from "../terraform/errors";
import { expression, literal, quote } from "../terraform/literal";
import { Stack, type StackProps } from "../terraform/stack";

/** A project by both of its names. A deploy is refused unless Google says that they are the same project. */
export interface GoogleProject {
  /** The project's id, such as `acme-production`. */
  readonly id: string;
  /** From `gcloud projects describe <id> --format="value(projectNumber)"`. */
  readonly number: string;
}

export interface GoogleStackProps extends StackProps {
  /** The fleet host project. No variable or gcloud setting can send the stack to another. */
  readonly project: GoogleProject;
  /** The service account that the provider acts as. @default the credentials' own identity */
  readonly impersonateServiceAccount?: string;
}

function checkProject({ id, number }: GoogleProject): void {
  if (!/^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$/.test(requireLiteral("project.id", id))) {
    throw new InputError(`project.id is "${id}". Use the id: 6 to 30 lower-case letters, digits and inner "-".`);
  }
  if (typeof number !== "string" || !/^\d+$/.test(number)) {
    throw new InputError(`project.number is ${JSON.stringify(number)}. Use the project's number, as a string.`);
  }
}

/** Adds the Google provider to a stack that lacks it. */
export function ensureGoogleProvider(stack: Stack, config: GoogleProviderConfig): void {
  if (!stack.hasProvider("google")) new GoogleProvider(stack, "provider.google", literal(config));
}

/** A stack of GKE on-prem clusters and node pools in one Google Cloud project. */
export class GoogleStack extends Stack {
  /** The stack that holds `scope`. */
  static override of(scope: IConstruct): GoogleStack {
    const stack = Stack.of(scope);
    if (stack instanceof GoogleStack) return stack;
    throw new Error(`[${scope.node.path}] is in a stack that has no Google project. Put it in a GoogleStack.`);
  }

  /** The project that it deploys to. */
  readonly project: GoogleProject;
  /** Every resource depends on it, so that `-target` does not skip the check. @internal */
  readonly projectCheck: DataGoogleProject;

  constructor(scope: Construct, id: string, props: GoogleStackProps) {
    super(scope, id, props);
    const { project, impersonateServiceAccount } = props;
    this.project = project;
    checked(this, () => checkProject(project));
    ensureGoogleProvider(this, { project: project.id, impersonateServiceAccount });
    const errorMessage =
      `Wrong project: "${project.id}" has the number ${expression("self.number")}, and this stack belongs in ` +
      `${project.number}. Correct project.id or project.number.`;
    this.projectCheck = declare(this, DataGoogleProject, ["expected"], {
      projectId: project.id,
      lifecycle: {
        postcondition: [{ condition: expression(`self.number == ${quote(String(project.number))}`), errorMessage }],
      },
    });
  }
}
