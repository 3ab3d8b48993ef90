import type { Construct } from "constructs";
import { InputError, requireLiteral } from "../terraform/errors";
import { expression, quote } from "../terraform/literal";
import { SecretValue } from "../terraform/secret-value";
import { type BaseSecretProps, OwnedSecret } from "./secret";

export interface TlsSecretProps extends BaseSecretProps {
  /** The PEM chain. It is public, so it may be plain text. */
  readonly certificate: string | SecretValue;
  /** The PEM private key. */
  readonly key: SecretValue;
}

/** A certificate and its key, as Gateways and Ingresses take them. */
export class TlsSecret extends OwnedSecret {
  constructor(scope: Construct, id: string, props: TlsSecretProps) {
    super(scope, id, props);
    const { certificate, key } = props;
    this.write(props, "kubernetes.io/tls", () => {
      if (typeof certificate !== "string") {
        return { "tls.crt": this.entry("certificate", certificate), "tls.key": this.entry("key", key) };
      }
      const pem = requireLiteral("certificate", certificate).trimStart();
      if (!pem.includes("-----BEGIN CERTIFICATE-----") || pem.includes("PRIVATE KEY-----")) {
        throw new InputError("certificate must be the text of PEM certificates, with no private key among them.");
      }
      return { "tls.crt": { origin: `plain:${pem}`, value: pem }, "tls.key": this.entry("key", key) };
    });
  }
}

export interface RegistrySecretProps extends BaseSecretProps {
  /** The registry's host, such as `ghcr.io`. */
  readonly server: string;
  /** The user that pulls images. */
  readonly username: string;
  /** That user's password or token. */
  readonly password: SecretValue;
}

/** A login for pulling images. Give it to a workload or a service account in `pullSecrets`. */
export class RegistrySecret extends OwnedSecret {
  constructor(scope: Construct, id: string, props: RegistrySecretProps) {
    super(scope, id, props);
    this.write(props, "kubernetes.io/dockerconfigjson", () => {
      const server = quote(requireLiteral("server", props.server));
      const username = quote(requireLiteral("username", props.username));
      const password = SecretValue.require("password", props.password).code(this, "write");
      const auth = `base64encode(join(":", [${username}, ${password}]))`;
      const login = `{ username = ${username}, password = ${password}, auth = ${auth} }`;
      return {
        ".dockerconfigjson": {
          origin: JSON.stringify([props.server, props.username, props.password.origin]),
          value: expression(`jsonencode({ auths = { ${server} = ${login} } })`),
        },
      };
    });
  }
}
