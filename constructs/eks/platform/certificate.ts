import { AcmCertificate } from "@cdktf/provider-aws/lib/acm-certificate";
import { AcmCertificateValidation } from "@cdktf/provider-aws/lib/acm-certificate-validation";
import { DataAwsRoute53Zone } from "@cdktf/provider-aws/lib/data-aws-route53-zone";
import { Route53Record } from "@cdktf/provider-aws/lib/route53-record";
import type { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { expression } from "../../terraform/literal";
import { resourceAddress } from "../../terraform/address";

/** A certificate for a public hosted zone's name and every name directly under it. AWS renews it. */
export function declareCertificate(
  scope: Construct,
  cluster: string,
  domain: string,
): { arn: string; zoneArn: string } {
  const address = [cluster, "domain"];
  const zone = declare(scope, DataAwsRoute53Zone, address, { name: domain, privateZone: false });
  const certificate = declare(scope, AcmCertificate, address, {
    domainName: domain,
    subjectAlternativeNames: [`*.${domain}`],
    validationMethod: "DNS",
    lifecycle: { createBeforeDestroy: true },
  });
  // A name and its wildcard are proved by the same record.
  const options = `${resourceAddress(certificate)}.domain_validation_options`;
  const proof = (field: string) => expression(`[for o in ${options} : o.resource_record_${field}][0]`);
  const record = declare(scope, Route53Record, address, {
    zoneId: zone.zoneId,
    name: proof("name"),
    type: "CNAME",
    records: [proof("value")],
    ttl: 300,
    // Another certificate of the account for this name has the very same record.
    allowOverwrite: true,
  });
  const issued = declare(scope, AcmCertificateValidation, address, {
    certificateArn: certificate.arn,
    validationRecordFqdns: [record.fqdn],
    // It takes minutes, or for ever if the zone is not delegated.
    timeouts: { create: "20m" },
  });
  return { arn: issued.certificateArn, zoneArn: zone.arn };
}
