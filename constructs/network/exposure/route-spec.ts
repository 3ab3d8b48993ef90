import { checkList } from "../../terraform/checks";
import { InputError, requireInteger } from "../../terraform/errors";
import { unlessEmpty } from "../../terraform/plain-data";
import {
  checkHosts,
  checkPath,
  type HeaderChanges,
  type Redirect,
  type ResolvedBackend,
  type RouteRule,
} from "./rules";

const HEADER_NAME = /^[\w!#$%&'*+\-.^`|~]{1,256}$/;
const MOST = 16;

function checkHeaderName(prop: string, name: string): string {
  if (!HEADER_NAME.test(name)) throw new InputError(`${prop} has the name "${name}". Use letters, digits and "-".`);
  return name;
}

function pairsOf(prop: string, map: Readonly<Record<string, string>> | undefined) {
  if (map === undefined) return undefined;
  return checkList(prop, Object.entries(map), MOST).map(([name, value]) => {
    if (typeof value !== "string" || value === "" || /[\r\n]/.test(value)) {
      throw new InputError(`${prop}["${name}"] is ${JSON.stringify(value)}. Give one line of text.`);
    }
    return { name: checkHeaderName(prop, name), value };
  });
}

function headerChanges(prop: string, { set, add, remove }: HeaderChanges) {
  return {
    set: pairsOf(`${prop}.set`, unlessEmpty(set)),
    add: pairsOf(`${prop}.add`, unlessEmpty(add)),
    remove: unlessEmpty(remove?.map((name) => checkHeaderName(`${prop}.remove`, name))),
  };
}

function newLocation(prop: string, { host, path, prefix }: Redirect, rule: RouteRule) {
  if (prefix !== undefined && (path !== undefined || rule.exactPath)) {
    throw new InputError(
      `${prop}.prefix replaces a matched prefix, so it goes with neither ${prop}.path nor exactPath.`,
    );
  }
  if (host?.includes("*")) throw new InputError(`${prop}.host is "${host}". Name one host.`);
  const whole = path !== undefined && { type: "ReplaceFullPath", replaceFullPath: checkPath(`${prop}.path`, path) };
  const part = prefix !== undefined && {
    type: "ReplacePrefixMatch",
    replacePrefixMatch: checkPath(`${prop}.prefix`, prefix),
  };
  return { hostname: host === undefined ? undefined : checkHosts(host)[0], path: whole || part || undefined };
}

function filtersOf(rule: RouteRule): object[] {
  const { redirect, rewrite, requestHeaders, responseHeaders } = rule;
  const filters: object[] = [];
  if (redirect) {
    if (rewrite || rule.backends) throw new InputError("A rule with redirect has no backends or rewrite. Remove one.");
    const { scheme, port, status = 302 } = redirect;
    requireInteger("redirect.port", port, 1, 65_535);
    if ((scheme ?? port ?? redirect.host ?? redirect.path ?? redirect.prefix) === undefined) {
      throw new InputError("redirect changes nothing, so clients would loop. Give it a scheme, host, port or path.");
    }
    const requestRedirect = { scheme, port, statusCode: status, ...newLocation("redirect", redirect, rule) };
    filters.push({ type: "RequestRedirect", requestRedirect });
  }
  if (rewrite) filters.push({ type: "URLRewrite", urlRewrite: newLocation("rewrite", rewrite, rule) });
  if (requestHeaders) {
    filters.push({
      type: "RequestHeaderModifier",
      requestHeaderModifier: headerChanges("requestHeaders", requestHeaders),
    });
  }
  if (responseHeaders) {
    const responseHeaderModifier = headerChanges("responseHeaders", responseHeaders);
    filters.push({ type: "ResponseHeaderModifier", responseHeaderModifier });
  }
  return filters;
}

/** One entry of an HTTPRoute's `rules`. Defaults are spelt out, so that the manifest equals what the server stores. */
export function routeRule(rule: RouteRule, backends: readonly ResolvedBackend[]): object {
  const { path = "/", exactPath, method, headers, query, timeoutSeconds } = rule;
  const exact = (pairs: object[] | undefined) => pairs?.map((pair) => ({ type: "Exact", ...pair }));
  requireInteger("timeoutSeconds", timeoutSeconds, 1, 99_999);
  for (const { weight } of backends) requireInteger("A backend's weight", weight, 0, 1_000_000);
  if (backends.length > 0 && backends.every(({ weight }) => weight === 0)) {
    throw new InputError(`Every backend of "${path}" has the weight 0, so each request would fail. Raise one.`);
  }
  return {
    matches: [
      {
        path: { type: exactPath ? "Exact" : "PathPrefix", value: checkPath("path", path) },
        method,
        headers: exact(pairsOf("headers", headers)),
        queryParams: exact(pairsOf("query", query)),
      },
    ],
    filters: unlessEmpty(filtersOf(rule)),
    backendRefs: unlessEmpty(
      backends.map(({ pods, service, port, weight = 1 }) => ({
        group: "",
        kind: "Service",
        namespace: pods.namespace,
        name: service,
        port,
        weight,
      })),
    ),
    timeouts: timeoutSeconds === undefined ? undefined : { request: `${timeoutSeconds}s` },
  };
}
