import { type PolicyStatement, actionsOf } from "../identity/policy";

const elb = (...names: string[]) => actionsOf("elasticloadbalancing", ...names);
const ec2 = (...names: string[]) => actionsOf("ec2", ...names);

/**
 * What the load balancer controller calls. Its published policy lets it change what any cluster's controller made;
 * this one holds it to what carries its own cluster's tag, wherever AWS can check a tag.
 */
export function loadBalancerControllerStatements(partition: string, cluster: string): PolicyStatement[] {
  const tag = "elbv2.k8s.aws/cluster";
  const tagsAsOurs = { [`aws:RequestTag/${tag}`]: cluster };
  const isOurs = { StringEquals: { [`aws:ResourceTag/${tag}`]: cluster } };
  const elbArns = (...kinds: string[]) => kinds.map((kind) => `arn:${partition}:elasticloadbalancing:*:*:${kind}/*`);
  const resources = ["*"];
  const rules = ec2("AuthorizeSecurityGroupIngress", "RevokeSecurityGroupIngress");
  return [
    {
      actions: ["iam:CreateServiceLinkedRole"],
      resources,
      conditions: { StringEquals: { "iam:AWSServiceName": "elasticloadbalancing.amazonaws.com" } },
    },
    {
      actions: [
        ...ec2("Describe*", "GetCoipPoolUsage", "GetSecurityGroupsForVpc"),
        ...elb("Describe*"),
        ...actionsOf("acm", "ListCertificates", "DescribeCertificate"),
        ...actionsOf("iam", "ListServerCertificates", "GetServerCertificate"),
        ...actionsOf("wafv2", "GetWebACL", "GetWebACLForResource", "AssociateWebACL", "DisassociateWebACL"),
        "cognito-idp:DescribeUserPoolClient",
      ],
      resources,
    },
    // It opens the nodes' and pods' groups, which others made, to its load balancers.
    { actions: [...rules, "ec2:CreateSecurityGroup"], resources },
    {
      actions: ["ec2:CreateTags"],
      resources: [`arn:${partition}:ec2:*:*:security-group/*`],
      conditions: { StringEquals: { "ec2:CreateAction": "CreateSecurityGroup", ...tagsAsOurs } },
    },
    { actions: elb("CreateLoadBalancer", "CreateTargetGroup"), resources, conditions: { StringEquals: tagsAsOurs } },
    {
      actions: elb("AddTags"),
      resources: elbArns("targetgroup", "loadbalancer"),
      conditions: {
        StringEquals: {
          "elasticloadbalancing:CreateAction": ["CreateTargetGroup", "CreateLoadBalancer"],
          ...tagsAsOurs,
        },
      },
    },
    {
      actions: [
        ...ec2("CreateTags", "DeleteTags", "DeleteSecurityGroup"),
        ...elb("AddTags", "RemoveTags", "DeleteLoadBalancer", "DeleteTargetGroup"),
        ...elb("SetIpAddressType", "SetSecurityGroups", "SetSubnets", "ModifyIpPools", "ModifyCapacityReservation"),
        ...elb("ModifyLoadBalancerAttributes", "ModifyListenerAttributes"),
        ...elb("ModifyTargetGroup", "ModifyTargetGroupAttributes"),
      ],
      resources,
      conditions: isOurs,
    },
    { actions: elb("AddTags", "RemoveTags"), resources: elbArns("listener", "listener-rule") },
    // A TargetGroupBinding may name a target group that was made elsewhere.
    { actions: elb("RegisterTargets", "DeregisterTargets"), resources: elbArns("targetgroup") },
    {
      actions: [
        ...elb("CreateListener", "ModifyListener", "DeleteListener"),
        ...elb("AddListenerCertificates", "RemoveListenerCertificates"),
        ...elb("CreateRule", "ModifyRule", "DeleteRule", "SetRulePriorities", "SetWebAcl"),
      ],
      resources,
    },
  ];
}

export function autoscalerStatements(cluster: string): PolicyStatement[] {
  return [
    {
      actions: [
        "autoscaling:Describe*",
        ...ec2("DescribeImages", "DescribeInstanceTypes", "DescribeLaunchTemplateVersions"),
        "ec2:GetInstanceTypesFromInstanceRequirements",
        "eks:DescribeNodegroup",
      ],
      resources: ["*"],
    },
    {
      actions: actionsOf("autoscaling", "SetDesiredCapacity", "TerminateInstanceInAutoScalingGroup"),
      resources: ["*"],
      conditions: { StringEquals: { [`aws:ResourceTag/k8s.io/cluster-autoscaler/${cluster}`]: "owned" } },
    },
  ];
}

export function externalDnsStatements(hostedZoneArn: string): PolicyStatement[] {
  return [
    {
      actions: actionsOf("route53", "ChangeResourceRecordSets", "ListResourceRecordSets", "ListTagsForResources"),
      resources: [hostedZoneArn],
    },
    { actions: ["route53:ListHostedZones"], resources: ["*"] },
  ];
}
