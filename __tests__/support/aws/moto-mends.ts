export type Ec2 = (parameters: Record<string, string>) => Promise<string>;

/** The text of every element of one name. */
export function xmlValues(xml: string, element: string): string[] {
  return [...xml.matchAll(new RegExp(`<${element}>([^<]*)</${element}>`, "g"))].map((match) => match[1] ?? "");
}

/** The outermost `item` elements, whole. */
function xmlItems(xml: string): string[] {
  const items: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: tag, index } of xml.matchAll(/<\/?item>/g)) {
    if (tag === "<item>" && depth++ === 0) start = index;
    if (tag === "</item>" && --depth === 0) items.push(xml.slice(start, index + tag.length));
  }
  return items;
}

/** Where moto's EC2 reads back something other than what was written, which would show in every plan. */
export class Ec2Mends {
  private readonly ruleDescriptions = new Map<string, string>();
  private readonly dns64Subnets = new Set<string>();

  constructor(private readonly ec2: Ec2) {}

  /** The answer to a request that needs mending, or undefined to let it through. */
  answer(request: Record<string, string>): Promise<string> | undefined {
    const { Action = "" } = request;
    if (Action === "DescribeLaunchTemplateVersions") return this.describeTemplate(request);
    if (Action === "DescribeSubnets") {
      // moto writes the state of an IPv6 range as a Python dictionary.
      return this.describeSubnets(request).then((xml) => xml.replaceAll("{'State': 'associated'}", "associated"));
    }
    if (request["EnableDns64.Value"] === "true") this.dns64Subnets.add(request.SubnetId ?? "");
    if (Action.startsWith("AuthorizeSecurityGroup")) return this.authorize(request);
    return Action === "DescribeSecurityGroupRules" && "SecurityGroupRuleId.1" in request
      ? this.describeRule(request)
      : undefined;
  }

  /** moto cannot find a subnet by its IPv6 association, and forgets DNS64. */
  private async describeSubnets(request: Record<string, string>): Promise<string> {
    if (request["Filter.1.Name"] === "ipv6-cidr-block-association.association-id") {
      const subnets = xmlItems(await this.ec2({ Action: "DescribeSubnets" }));
      const found = subnets.find((subnet) => subnet.includes(`>${request["Filter.1.Value.1"]}<`));
      return `<DescribeSubnetsResponse><subnetSet>${found ?? ""}</subnetSet></DescribeSubnetsResponse>`;
    }
    const xml = await this.ec2(request);
    const dns64 = this.dns64Subnets.has(request["SubnetId.1"] ?? "");
    return dns64 ? xml.replace("</subnetId>", "$&<enableDns64>true</enableDns64>") : xml;
  }

  /** moto copies the template's own tags into what it launches. */
  private async describeTemplate(request: Record<string, string>): Promise<string> {
    const xml = await this.ec2(request);
    return xml.replace(/<item><resourceType>launch-template<.*?<\/tagSet><\/item>/, "");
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
