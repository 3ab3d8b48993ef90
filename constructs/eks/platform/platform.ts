import { Construct } from "constructs";
import type { Cluster } from "../../cluster/cluster";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { checkName } from "../../cluster/names";
import type { ExposureProfile } from "../../cluster/network-profile";
import { Namespace } from "../../namespaces/namespace";
import { HelmChart } from "../../packages/helm-chart";
import { StorageClass } from "../../storage/storage-class";
import { checked, reportError } from "../../terraform/errors";
import { deepMerge } from "../../terraform/plain-data";
import { AwsStack, partitionOf } from "../account";
import type { EksCluster } from "../cluster";
import { eksAuth } from "../connection";
import type { PolicyStatement } from "../identity/policy";
import { WorkloadIdentity } from "../identity/workload-identity";
import { checkCidrs } from "../network/address-plan";
import { subnetsOf } from "../network/layout";
import { declareCertificate } from "./certificate";
import * as charts from "./charts";
import { autoscalerStatements, externalDnsStatements, loadBalancerControllerStatements } from "./permissions";

export interface EksPlatformProps {
  /** Its stack gets the controllers' IAM roles and the certificate. */
  readonly cluster: EksCluster;
  /**
   * The name of a public Route 53 zone of the account. `expose` then gives that name, and any directly under it,
   * a DNS record and HTTPS.
   * @default none
   */
  readonly domain?: string;
  /** ACM certificates for other host names, whose DNS records are yours to make. @default none */
  readonly certificateArns?: readonly string[];
  /** Puts the load balancer in the private subnets. @default false */
  readonly internal?: boolean;
  /** Who may reach the load balancer. @default anyone */
  readonly allowedCidrs?: readonly string[];
  /** Another version, a mirror or more values for a chart, or `false` to leave it out. @default those in the guide */
  readonly charts?: Readonly<Partial<Record<charts.PlatformChartName, charts.PlatformChart | false>>>;
}

/**
 * What an EKS cluster needs before it runs applications: a load balancer controller, DNS and a certificate, a default
 * storage class, metrics, and a node autoscaler. Give it to later stacks as their `cluster`.
 */
export class EksPlatform extends Construct {
  /** The cluster, with how `expose` works on it. Stacks that use it are deployed after this one. */
  readonly cluster: Cluster;

  constructor(scope: Construct, id: string, props: EksPlatformProps) {
    super(scope, id);
    const { cluster: eks, domain, internal = false } = props;
    const stack = KubernetesStack.of(this);
    if (stack.clusterName !== eks.name) {
      reportError(this, `It is for the cluster "${eks.name}", but its stack deploys to "${stack.clusterName}".`);
    }
    checked(this, () => domain === undefined || checkName("domain", domain, "subdomain", 64));
    checked(this, () => checkCidrs("allowedCidrs", props.allowedCidrs));
    const subnets = subnetsOf(eks.vpc, internal ? "private" : "public");
    if (subnets.length === 0) reportError(this, "The VPC has no public subnets. Give it some, or set internal: true.");

    const inAws = new Construct(eks, `platform.${eks.node.children.length}`);
    const namespace = Namespace.existing(this, "kube-system");
    // No Service can be made between the moment the controller's webhook is registered and the moment it is up.
    const after: HelmChart[] = [];
    const install = (
      name: charts.PlatformChartName,
      defaults: charts.PlatformChart,
      statements?: PolicyStatement[],
    ) => {
      const given = props.charts?.[name];
      if (given === false) return undefined;
      if (statements) {
        const roleName = `${eks.name}-${name}`;
        new WorkloadIdentity(inAws, name, { cluster: eks, namespace: namespace.name, roleName, statements });
      }
      return new HelmChart(namespace, name, {
        chart: name,
        ...deepMerge(defaults, given),
        after,
      });
    };

    const context = {
      clusterName: eks.name,
      version: eks.version,
      region: eks.account.region,
      vpcId: eks.vpc.vpcId,
      tags: AwsStack.of(eks).tags,
    };
    const certificate = domain === undefined ? undefined : declareCertificate(inAws, eks.name, domain);
    const certificateArns = [...(certificate ? [certificate.arn] : []), ...(props.certificateArns ?? [])];
    const controller = install(
      "aws-load-balancer-controller",
      charts.loadBalancerController(context, {
        internal,
        ipv6: eks.vpc.ipFamily === "ipv6",
        subnetIds: subnets.map((subnet) => subnet.id),
        certificateArns,
        allowedCidrs: props.allowedCidrs,
      }),
      loadBalancerControllerStatements(partitionOf(eks.account), eks.name),
    );
    if (controller) after.push(controller);
    install("metrics-server", charts.metricsServer());
    if (domain !== undefined && certificate) {
      install("external-dns", charts.externalDns(context, domain), externalDnsStatements(certificate.zoneArn));
    }
    if (eks.nodeGroups.some(({ autoscaled }) => autoscaled)) {
      checked(this, () =>
        install("cluster-autoscaler", charts.clusterAutoscaler(context), autoscalerStatements(eks.name)),
      );
    }
    if (eks.nodeGroups.some(({ image }) => image.gpu && image.os === "al2023")) {
      install("nvidia-device-plugin", charts.nvidiaDevicePlugin());
    }
    new StorageClass(this, "gp3", {
      provisioner: "ebs.csi.aws.com",
      parameters: { type: "gp3", encrypted: "true" },
      isDefault: true,
    });

    const exposure: ExposureProfile = {
      kind: "ingress",
      className: charts.INGRESS_CLASS,
      from: { addresses: subnets.map(({ cidr }) => cidr) },
      annotations: charts.INGRESS_ANNOTATIONS,
    };
    this.cluster = {
      ...eks.cluster,
      connection: { ...eks.cluster.connection, auth: authAfter(stack, eks) },
      network: { ...eks.cluster.network, exposure: controller && certificateArns.length > 0 ? exposure : undefined },
    };
  }
}

/** Every stack asks its cluster how to log in, which is the one chance to put it after the platform's stack. */
function authAfter(platform: KubernetesStack, { account, name }: EksCluster): Cluster["connection"]["auth"] {
  const auth = eksAuth(account, name);
  return {
    ...auth,
    forTerraform(stack) {
      stack.addDependency(platform);
      return auth.forTerraform(stack);
    },
  };
}
