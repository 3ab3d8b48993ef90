export type Ec2 = (parameters: Record<string, string>) => Promise<string>;

/** The text of every element of one name. */
export function xmlValues(xml: string, element: string): string[] {
  return [...xml.matchAll(new RegExp(`<${element}>([^<]*)</${element}>`, "g"))].map((match) => match[1] ?? "");
}

/** Where moto's EC2 reads back something other than what was written, which would show in every plan. */
export class Ec2Mends {
  private readonly ruleDescriptions = new Map<string, string>();

  constructor(private readonly ec2: Ec2) {}

  /** The answer to a request that needs mending, or undefined to let it through. */
  answer(request: Record<string, string>): Promise<string> | undefined {
    const { Action = "" } = request;
    if (Action === "CreateLaunchTemplate") return this.createLaunchTemplate(request);
    if (Action.startsWith("AuthorizeSecurityGroup")) return this.authorize(request);
    return Action === "DescribeSecurityGroupRules" && "SecurityGroupRuleId.1" in request
      ? this.describeRule(request)
      : undefined;
  }

  /** moto copies the template's own tags into what it launches. */
  private async createLaunchTemplate(request: Record<string, string>): Promise<string> {
    const entries = Object.entries(request);
    const xml = await this.ec2(Object.fromEntries(entries.filter(([key]) => !key.startsWith("TagSpecification."))));
    const tags = entries
      .filter(([key]) => key.startsWith("TagSpecification.1.Tag."))
      .map(([key, value]) => [key.replace("TagSpecification.1.", ""), value]);
    const [id = ""] = xmlValues(xml, "launchTemplateId");
    if (tags.length > 0) await this.ec2({ Action: "CreateTags", "ResourceId.1": id, ...Object.fromEntries(tags) });
    return xml;
  }

  /** moto forgets the description of a rule whose peer is a group. */
  private async authorize(request: Record<string, string>): Promise<string> {
    const xml = await this.ec2(request);
    const description = request["IpPermissions.1.Groups.1.Description"];
    if (description) this.ruleDescriptions.set(xmlValues(xml, "securityGroupRuleId")[0] ?? "", description);
    return xml;
  }

  private async describeRule(request: Record<string, string>): Promise<string> {
    const xml = await this.ec2(request);
    const description = this.ruleDescriptions.get(request["SecurityGroupRuleId.1"] ?? "");
    return description ? xml.replace("</securityGroupRuleId>", `$&<description>${description}</description>`) : xml;
  }
}
