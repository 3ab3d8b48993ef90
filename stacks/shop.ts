// The example application, written once for every environment: nginx in front of PostgREST in front of PostgreSQL.
import { ConfigMap, Deployment, GeneratedSecret, type KubernetesStack, Namespace, StatefulSet } from "keelson";
import type { ScalingProps, StorageClass } from "keelson";

/** Image tags. An environment names the ones that it runs, so that a new version can reach staging first. */
export interface ShopVersions {
  readonly web: string;
  readonly api: string;
  /** An Alpine variant: the Debian ones give the user `postgres` another id. */
  readonly db: string;
}

export interface ShopProps {
  /** @default DEFAULT_VERSIONS */
  readonly versions?: Partial<ShopVersions>;
  /** For the front end and the API. @default one replica of each */
  readonly scaling?: ScalingProps;
  /** For the database's volume. @default the cluster's default class */
  readonly storageClass?: StorageClass | string;
}

export interface Shop {
  readonly namespace: Namespace;
  /** The front end, on port 8080. Nothing can reach it until an environment exposes it. */
  readonly web: Deployment;
  readonly api: Deployment;
  readonly db: StatefulSet;
}

export const DEFAULT_VERSIONS: ShopVersions = { web: "1.28-alpine", api: "v12.2.12", db: "17.6-alpine" };

const API_PORT = 3000;

const SCHEMA = `\\getenv api_password API_PASSWORD
create table products (id serial primary key, name text not null, price numeric(8, 2) not null);
insert into products (name, price) values ('Anchor', 129.00), ('Compass', 34.50), ('Rope, 20 m', 18.90);
create role visitor nologin;
grant select on products to visitor;
create role api login noinherit password :'api_password' in role visitor;
`;

const PAGE = `<!doctype html>
<meta charset="utf-8">
<title>Shop</title>
<h1>Shop</h1>
<ul></ul>
<script type="module">
  for (const { name, price } of await (await fetch("api/products")).json()) {
    document.querySelector("ul").appendChild(document.createElement("li")).textContent = \`\${name}: \${price}\`;
  }
</script>
`;

const siteOf = (apiHost: string) => `server {
  listen 8080;
  root /srv/shop;
  location /api/ {
    proxy_pass http://${apiHost}:${API_PORT}/;
  }
}
`;

export function defineShop(stack: KubernetesStack, props: ShopProps = {}): Shop {
  const versions = { ...DEFAULT_VERSIONS, ...props.versions };
  const namespace = new Namespace(stack, "shop");
  const adminLogin = new GeneratedSecret(namespace, "db-admin");
  const apiLogin = new GeneratedSecret(namespace, "db-api");

  // PostgreSQL reads it only when it creates the database, so a change is no reason to restart.
  const schema = new ConfigMap(namespace, "db-schema", { data: { "schema.sql": SCHEMA }, rollsPods: false });
  const db = new StatefulSet(namespace, "db", {
    security: { user: 70 },
    containers: [
      {
        image: `docker.io/library/postgres:${versions.db}`,
        ports: [{ port: 5432 }],
        env: {
          POSTGRES_DB: "shop",
          POSTGRES_PASSWORD: adminLogin.key("password"),
          API_PASSWORD: apiLogin.key("password"),
          // It must own its folder, and the top of a volume belongs to root.
          PGDATA: "/var/lib/postgresql/data/pgdata",
        },
        mounts: {
          "/var/lib/postgresql/data": { claim: { size: "1Gi", storageClass: props.storageClass } },
          "/var/run/postgresql": { emptyDir: {} },
          "/docker-entrypoint-initdb.d": schema,
        },
        resources: { cpu: "100m", memory: "256Mi" },
      },
    ],
  });

  const api = new Deployment(namespace, "api", {
    ...props.scaling,
    containers: [
      {
        image: `docker.io/postgrest/postgrest:${versions.api}`,
        ports: [{ port: API_PORT }],
        env: {
          PGHOST: db.host,
          PGDATABASE: "shop",
          PGUSER: "api",
          PGPASSWORD: apiLogin.key("password"),
          PGRST_DB_ANON_ROLE: "visitor",
          PGRST_SERVER_PORT: API_PORT,
        },
        readiness: { http: "/products?limit=1" },
        resources: { cpu: "50m", memory: "128Mi" },
      },
    ],
  });

  const site = new ConfigMap(namespace, "web-site", { data: { "shop.conf": siteOf(api.host) } });
  const pages = new ConfigMap(namespace, "web-pages", { data: { "index.html": PAGE } });
  const web = new Deployment(namespace, "web", {
    ...props.scaling,
    containers: [
      {
        image: `docker.io/nginxinc/nginx-unprivileged:${versions.web}`,
        ports: [{ port: 8080 }],
        mounts: { "/etc/nginx/conf.d": site, "/srv/shop": pages },
        readiness: { http: "/" },
        resources: { cpu: "50m", memory: "128Mi" },
      },
    ],
  });

  web.allowTo(api);
  api.allowTo(db);
  return { namespace, web, api, db };
}
