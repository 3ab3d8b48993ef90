// Some attributes list members that are resources of their own, as a security group lists its rules. A member that
// was added by hand shows only there, and a deploy records it without removing it. So such a list is compared with the
// member resources, and not with its own last value.
import { isObject, type JsonObject } from "../../shared/json";

export interface Member {
  /** Equal for the same member, however it is described. */
  readonly text: string;
  /** The arguments of the AWS CLI command that removes it. */
  readonly removal: readonly string[];
}

export interface Membership {
  readonly types: readonly string[];
  readonly attribute: string;
  /** The members that one entry of the attribute stands for. */
  listed(entry: unknown, owner: JsonObject): Member[];
  /** By resource type, the texts of the members that such a resource adds to `owner`. */
  readonly declared: Readonly<Record<string, (resource: JsonObject, owner: JsonObject) => string[]>>;
}

const texts = (...values: unknown[]): string[] => values.flat().filter(Boolean).map(String);
const fields = (entry: unknown): JsonObject => (isObject(entry) ? entry : {});

const PROTOCOLS: Readonly<Record<string, string>> = { all: "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6" };
/** Kubernetes' load balancer controllers add rules to the nodes' group, and say so in the description. */
const FROM_CONTROLLER = /^(elbv2\.k8s\.aws\/|kubernetes\.io\/rule\/)/;

function ruleText(rule: JsonObject, peer: string): string {
  const given = String(rule["protocol"] ?? rule["ip_protocol"]);
  const protocol = PROTOCOLS[given] ?? given;
  return `${protocol === "-1" ? "all" : `${protocol} ${rule["from_port"] ?? 0}-${rule["to_port"] ?? 0}`} ${peer.replace(/^\d+\/sg-/, "sg-")}`;
}

function peersOf(rule: JsonObject, group: JsonObject): string[] {
  const attributes = [
    "cidr_blocks",
    "ipv6_cidr_blocks",
    "prefix_list_ids",
    "security_groups",
    "source_security_group_id",
    "cidr_ipv4",
    "cidr_ipv6",
    "prefix_list_id",
    "referenced_security_group_id",
  ];
  return texts(...attributes.map((name) => rule[name]), rule["self"] && group["id"]);
}

function permission(rule: JsonObject, peer: string): object {
  const ports = rule["protocol"] === "-1" ? {} : { FromPort: rule["from_port"], ToPort: rule["to_port"] };
  const head = { IpProtocol: rule["protocol"], ...ports };
  if (peer.includes("sg-")) return { ...head, UserIdGroupPairs: [{ GroupId: peer.replace(/^\d+\//, "") }] };
  if (peer.startsWith("pl-")) return { ...head, PrefixListIds: [{ PrefixListId: peer }] };
  return peer.includes(":") ? { ...head, Ipv6Ranges: [{ CidrIpv6: peer }] } : { ...head, IpRanges: [{ CidrIp: peer }] };
}

function securityGroupRules(direction: "ingress" | "egress"): Membership {
  const declared = (rule: JsonObject, group: JsonObject): string[] =>
    rule["security_group_id"] === group["id"] && (rule["type"] ?? direction) === direction
      ? peersOf(rule, group).map((peer) => ruleText(rule, peer))
      : [];
  return {
    types: ["aws_security_group", "aws_default_security_group"],
    attribute: direction,
    listed(entry, group) {
      const rule = fields(entry);
      if (FROM_CONTROLLER.test(String(rule["description"]))) return [];
      return peersOf(rule, group).map((peer) => ({
        text: ruleText(rule, peer),
        removal: [
          "ec2",
          `revoke-security-group-${direction}`,
          "--group-id",
          String(group["id"]),
          "--ip-permissions",
          JSON.stringify([permission(rule, peer)]),
        ],
      }));
    },
    declared: { [`aws_vpc_security_group_${direction}_rule`]: declared, aws_security_group_rule: declared },
  };
}

const ofRole = (attribute: string) => (resource: JsonObject, role: JsonObject) =>
  texts(resource["role"], resource["roles"]).includes(String(role["name"])) ? texts(resource[attribute]) : [];

const DESTINATIONS = [
  ["cidr_block", "destination_cidr_block"],
  ["ipv6_cidr_block", "destination_ipv6_cidr_block"],
  ["destination_prefix_list_id", "destination_prefix_list_id"],
] as const;

export const MEMBERSHIPS: readonly Membership[] = [
  securityGroupRules("ingress"),
  securityGroupRules("egress"),
  {
    types: ["aws_iam_role"],
    attribute: "managed_policy_arns",
    listed: (arn, role) =>
      texts(arn).map((text) => ({
        text,
        removal: ["iam", "detach-role-policy", "--role-name", String(role["name"]), "--policy-arn", text],
      })),
    declared: { aws_iam_role_policy_attachment: ofRole("policy_arn"), aws_iam_policy_attachment: ofRole("policy_arn") },
  },
  {
    types: ["aws_iam_role"],
    attribute: "inline_policy",
    listed: (policy, role) =>
      texts(fields(policy)["name"]).map((text) => ({
        text,
        removal: ["iam", "delete-role-policy", "--role-name", String(role["name"]), "--policy-name", text],
      })),
    declared: { aws_iam_role_policy: ofRole("name") },
  },
  {
    types: ["aws_route_table"],
    attribute: "route",
    listed: (route, table) =>
      DESTINATIONS.flatMap(([listed, declared]) =>
        texts(fields(route)[listed]).map((text) => ({
          text,
          removal: [
            "ec2",
            "delete-route",
            "--route-table-id",
            String(table["id"]),
            `--${declared.replaceAll("_", "-")}`,
            text,
          ],
        })),
      ),
    declared: {
      aws_route: (route, table) =>
        route["route_table_id"] === table["id"] ? texts(DESTINATIONS.map(([, name]) => route[name])) : [],
    },
  },
];
