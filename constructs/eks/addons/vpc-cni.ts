/** Settings of the Amazon VPC CNI. Those that are left out keep the add-on's own defaults. */
export interface VpcCniSettings {
  /**
   * Enforce NetworkPolicy. Without this, Kubernetes stores policies and nothing obeys them.
   * @default true
   */
  readonly enforcePolicies?: boolean;
  /**
   * Log each policy decision to `/var/log/aws-routed-eni/network-policy-agent.log` on the node.
   * @default false
   */
  readonly policyEventLogs?: boolean;
  /**
   * Give nodes address blocks instead of single addresses, so that more pods fit. It needs Nitro instances.
   * @default false, and always true on IPv6
   */
  readonly prefixDelegation?: boolean;
  /**
   * Free addresses that each node keeps ready. It overrides the ENI and prefix targets.
   * @default none
   */
  readonly warmIpTarget?: number;
  /**
   * Addresses, used or free, that each node holds at least. It needs `warmIpTarget`.
   * @default none
   */
  readonly minimumIpTarget?: number;
  /**
   * Free network interfaces that each node keeps ready. Not with `prefixDelegation`.
   * @default 1
   */
  readonly warmEniTarget?: number;
  /**
   * Free address blocks that each node keeps ready. Only with `prefixDelegation`.
   * @default 1
   */
  readonly warmPrefixTarget?: number;
  /**
   * Let a SecurityGroupPolicy give pods their own interfaces and security groups. Policies apply to those pods too.
   * @default false
   */
  readonly podEnis?: boolean;
  /**
   * Keep a pod's own address on traffic that leaves the VPC, and leave translation to the NAT gateway.
   * @default false
   */
  readonly externalSnat?: boolean;
  /**
   * MTU of interfaces and pods, in bytes, up to 9001.
   * @default 9001
   */
  readonly mtu?: number;
  /**
   * Log level of the address manager, ipamd.
   * @default "debug"
   */
  readonly logLevel?: VpcCniLogLevel;
  /**
   * Log level of the CNI plugin.
   * @default "debug"
   */
  readonly pluginLogLevel?: VpcCniLogLevel;
}

export type VpcCniLogLevel = "debug" | "info" | "warn" | "error" | "fatal";

/** What the CNI's settings depend on, beside the user's wishes. */
export interface VpcCniContext {
  readonly ipv6: boolean;
  readonly region: string;
  /** By zone. With any, pods take their addresses from these subnets ("custom networking"). */
  readonly podSubnetIds: Readonly<Record<string, string>>;
  readonly nodeSecurityGroupId: string;
}

/** The add-on's configuration values. Its schema takes numbers and flags as strings, except `eniConfig.create`. */
export function vpcCniValues(settings: VpcCniSettings, context: VpcCniContext): Record<string, unknown> {
  const zones = Object.entries(context.podSubnetIds);
  const custom = zones.length > 0;
  const { enforcePolicies = true } = settings;
  const env = {
    // The schema has no ENABLE_IPv6: EKS sets it from the cluster's family.
    ENABLE_PREFIX_DELEGATION: context.ipv6 || settings.prefixDelegation,
    // The second interface that gives IPv6 pods a way out over IPv4 is not subject to policies. NAT64 is.
    ENABLE_V4_EGRESS: context.ipv6 && enforcePolicies ? false : undefined,
    WARM_IP_TARGET: settings.warmIpTarget,
    MINIMUM_IP_TARGET: settings.minimumIpTarget,
    WARM_ENI_TARGET: settings.warmEniTarget,
    WARM_PREFIX_TARGET: settings.warmPrefixTarget,
    ENABLE_POD_ENI: settings.podEnis,
    // In the default mode, "strict", such pods bypass NetworkPolicy and cannot reach the Pod Identity agent.
    POD_SECURITY_GROUP_ENFORCING_MODE: settings.podEnis ? "standard" : undefined,
    AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: custom || undefined,
    ENI_CONFIG_LABEL_DEF: custom ? "topology.kubernetes.io/zone" : undefined,
    AWS_VPC_K8S_CNI_EXTERNALSNAT: settings.externalSnat,
    AWS_VPC_ENI_MTU: settings.mtu,
    AWS_VPC_K8S_CNI_LOGLEVEL: settings.logLevel?.toUpperCase(),
    AWS_VPC_K8S_PLUGIN_LOG_LEVEL: settings.pluginLogLevel?.toUpperCase(),
  };
  const subnets = zones.map(([zone, id]) => [zone, { id, securityGroups: [context.nodeSecurityGroupId] }] as const);
  return {
    enableNetworkPolicy: String(enforcePolicies),
    env: Object.fromEntries(
      Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    ),
    ...(settings.policyEventLogs && { nodeAgent: { enablePolicyEventLogs: "true" } }),
    ...(custom && { eniConfig: { create: true, region: context.region, subnets: Object.fromEntries(subnets) } }),
  };
}

/** Settings that the CNI would reject, or silently ignore. */
export function* vpcCniProblems(settings: VpcCniSettings, context: VpcCniContext): Generator<string> {
  const given = (...names: (keyof VpcCniSettings)[]) => names.filter((name) => settings[name] !== undefined);
  const targets = given("warmIpTarget", "minimumIpTarget", "warmEniTarget", "warmPrefixTarget");
  for (const name of targets) {
    const value = settings[name];
    if (!Number.isInteger(value) || Number(value) < 0)
      yield `vpcCni.${name} is ${value}. Give a whole number, 0 or more.`;
  }
  const leastMtu = context.ipv6 ? 1280 : 576;
  const { mtu = 9001 } = settings;
  if (!Number.isInteger(mtu) || mtu < leastMtu || mtu > 9001) {
    yield `vpcCni.mtu is ${mtu}. Give a whole number from ${leastMtu} to 9001.`;
  }
  if (settings.policyEventLogs && settings.enforcePolicies === false) {
    yield "vpcCni.policyEventLogs has nothing to log while enforcePolicies is false. Remove one of them.";
  }
  if (context.ipv6) {
    for (const name of targets)
      yield `vpcCni.${name} has no effect on IPv6, where a node has one vast prefix. Remove it.`;
    if (settings.prefixDelegation === false) yield "vpcCni.prefixDelegation is false, but IPv6 needs it. Remove it.";
    if (Object.keys(context.podSubnetIds).length > 0)
      yield "Pod subnets do not work on IPv6. Remove them from the VPC.";
    return;
  }
  const [ipTarget] = given("warmIpTarget", "minimumIpTarget").filter((name) => settings[name] !== 0);
  for (const name of given("warmEniTarget", "warmPrefixTarget")) {
    if (ipTarget !== undefined) yield `vpcCni.${name} is ignored when ${ipTarget} is set. Remove one of them.`;
  }
  if (settings.minimumIpTarget && !settings.warmIpTarget) {
    yield "vpcCni.minimumIpTarget alone stops a node from ever getting more addresses. Set warmIpTarget too.";
  }
  if (settings.prefixDelegation && settings.warmEniTarget !== undefined) {
    yield "vpcCni.warmEniTarget is ignored with prefixDelegation. Use warmPrefixTarget.";
  }
  if (!settings.prefixDelegation && settings.warmPrefixTarget !== undefined) {
    yield "vpcCni.warmPrefixTarget is ignored without prefixDelegation. Set that, or use warmEniTarget.";
  }
  if (settings.prefixDelegation && settings.warmPrefixTarget === 0) {
    yield "vpcCni.warmPrefixTarget is 0, so no pod would get an address. Give 1 or more, or use warmIpTarget.";
  }
}
