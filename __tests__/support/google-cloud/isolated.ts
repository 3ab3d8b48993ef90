import { IsolatedNetwork, whyNoIsolation } from "../isolated-network";
import { Project } from "../project";
import { needs, type Requirement } from "../requirements";
import { type GoogleCloud, startGoogleCloud } from "./index";

export interface GoogleProjectUnderTest {
  readonly google: GoogleCloud;
  readonly network: IsolatedNetwork;
  /** Its commands can reach the stand-in and whatever else `network` admits. */
  readonly project: Project;
  stop(): Promise<void>;
}

export function needsGoogleCloud(): Requirement[] {
  return [needs.terraform(), needs.reference(), whyNoIsolation()];
}

/** A scratch project whose Terraform runs in a loopback-only network, against the stand-in. */
export async function isolatedGoogleProject(numbers: Record<string, string>): Promise<GoogleProjectUnderTest> {
  const [google, network] = await Promise.all([startGoogleCloud(numbers), IsolatedNetwork.start()]);
  await network.admit(google.port);
  // The last word of the prefix is the program, which the project adds itself.
  const project = new Project({ prefix: network.command("").flat().slice(0, -1), env: google.env });
  return { google, network, project, stop: async () => void (await Promise.all([network.stop(), google.stop()])) };
}
