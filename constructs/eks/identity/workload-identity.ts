import { EksPodIdentityAssociation } from "@cdktf/provider-aws/lib/eks-pod-identity-association";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import type { CloudIdentity } from "../../access/service-account";
import { checkName } from "../../cluster/names";
import { Peer } from "../../network/peer";
import { declare } from "../../terraform/declare";
import { checked, reportError } from "../../terraform/errors";
import { AwsStack } from "../account";
import type { EksCluster } from "../cluster";
import { trustOidc, trustPod } from "./policy";
import { declareRole, type Permissions } from "./role";

export interface WorkloadIdentityProps extends Permissions {
  /** The cluster that the pods run in. */
  readonly cluster: EksCluster;
  /** The service account's namespace. */
  readonly namespace: string;
  /** The one service account that gets the role. @default the construct's id */
  readonly serviceAccount?: string;
  /** Fargate has no Pod Identity. @default "irsa" in a namespace with a Fargate profile, otherwise "pod-identity" */
  readonly kind?: "pod-identity" | "irsa";
  /** Changing it replaces the role. @default `<cluster>.<namespace>.<serviceAccount>` */
  readonly roleName?: string;
}

const AGENT = { ipv4: "169.254.170.23/32", ipv6: "fd00:ec2::23/128" };

/** An IAM role for the pods of one service account. Declare it in an `AwsStack`, and give it to the `ServiceAccount`. */
export class WorkloadIdentity extends Construct implements CloudIdentity {
  /** The role's ARN, for the policies of other resources. */
  readonly roleArn: string;
  readonly serviceAccount: CloudIdentity["serviceAccount"];
  readonly annotations?: CloudIdentity["annotations"];
  readonly egress: CloudIdentity["egress"];
  readonly resources: readonly TerraformResource[];

  constructor(scope: Construct, id: string, props: WorkloadIdentityProps) {
    super(scope, id);
    const { cluster, namespace, serviceAccount: name = id } = props;
    const fargate = cluster.fargateProfiles.filter(({ namespaces }) => namespaces.includes(namespace));
    const onlyFargate = fargate.some(({ labels }) => Object.keys(labels ?? {}).length === 0);
    const { kind = fargate.length > 0 ? "irsa" : "pod-identity", roleName = `${cluster.name}.${namespace}.${name}` } =
      props;
    this.serviceAccount = { namespace, name };
    checked(this, () => checkName("namespace", namespace, "label"));
    checked(this, () => checkName("serviceAccount", name, "subdomain"));
    if (props.roleName === undefined && roleName.length > 64) {
      reportError(this, `Its role would be called "${roleName}", which is over IAM's 64 characters. Give a roleName.`);
    }
    if (AwsStack.of(this).account.id !== cluster.account.id) {
      reportError(this, `It is not in the account of its cluster, ${cluster.account.id}. Move it to a stack that is.`);
    }

    if (kind === "irsa") {
      const { providerArn, issuer } = cluster.oidcProvider;
      const trust = trustOidc(providerArn, issuer, "sts.amazonaws.com", [`system:serviceaccount:${namespace}:${name}`]);
      const role = declareRole(this, roleName, [trust], props);
      this.roleArn = role.arn;
      this.resources = role.resources;
      this.annotations = { "eks.amazonaws.com/role-arn": role.arn, "eks.amazonaws.com/sts-regional-endpoints": "true" };
      const policiesApply = !onlyFargate && cluster.cluster.network.cni !== "none";
      this.egress = policiesApply ? this.stsEgress(cluster) : [];
      return;
    }

    if (onlyFargate)
      reportError(this, `The namespace ${namespace} runs on Fargate, which has no Pod Identity. Use "irsa".`);
    const role = declareRole(this, roleName, [trustPod(cluster.arn, namespace, name)], props);
    const association = declare(this, EksPodIdentityAssociation, [cluster.name, namespace, name], {
      region: cluster.account.region,
      clusterName: cluster.controlPlane.resource.name,
      namespace,
      serviceAccount: name,
      roleArn: role.arn,
      dependsOn: role.resources,
    });
    this.roleArn = role.arn;
    this.resources = [association];
    this.egress = [{ peer: Peer.cidr(AGENT[cluster.vpc.ipFamily]), ports: [{ port: 80 }] }];
  }

  private stsEgress({ vpc }: EksCluster): CloudIdentity["egress"] {
    const cidrs = vpc.stsCidrs();
    if (cidrs === undefined) {
      reportError(
        this,
        "IRSA must reach STS, and a policy can name only an IPv4 endpoint inside the VPC. " +
          "Use Pod Identity, or give an ExistingVpc its stsEndpointCidrs.",
      );
    }
    return cidrs?.map((cidr) => ({ peer: Peer.cidr(cidr), ports: [{ port: 443 }] }));
  }
}
