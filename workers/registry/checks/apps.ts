import { CSP_FIELDS, isValidSource } from "../../contract/protocol/app-rules.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { isPublicHost } from "../../platform/outbound/address.ts";
import { formatList, quote, type Rule, type Violation } from "./rule.ts";

const MAX_DOMAINS = 10;

/** Matches the sources that stand for every host: `*`, `https://*` and a bare scheme such as `https:`. */
const EVERY_HOST = /^((https?|wss?):(\/\/)?)?\*?(:(\d+|\*))?\/?$/i;

/** Makes a rule that runs `check` on the entries of each app's `csp`. */
function perAppRule(check: (sources: string[], uri: string) => Iterable<Violation>): Rule {
  return ({ apps = [] }) =>
    apps.values().flatMap(({ uri, csp }) => {
      const sources = new Set(CSP_FIELDS.flatMap((field) => csp[field] ?? []));
      return check([...sources], quote(uri));
    });
}

export const broadAppNetwork = perAppRule(function* (sources, uri) {
  const valid = sources.filter(isValidSource);
  const everyHost = listOf(sources.filter(isEveryHost));
  if (everyHost) yield explain("app_asks_for_every_host", { uri, sources: everyHost });
  const wildcards = listOf(valid.filter((source) => source.includes("*")));
  if (wildcards) yield explain("app_domain_has_wildcard", { uri, sources: wildcards });
  const local = listOf(valid.filter((source) => !isPublicHost(hostOf(source))));
  if (local) yield explain("app_domain_is_local", { uri, sources: local });
  const count = new Set(valid.map(hostOf)).size;
  if (count > MAX_DOMAINS) yield explain("app_domains_too_many", { uri, count, limit: MAX_DOMAINS });
});

export const invalidAppDomain = perAppRule((sources, uri) => {
  const invalid = listOf(sources.filter((source) => !isValidSource(source) && !isEveryHost(source)));
  return invalid ? [explain("app_domain_invalid", { uri, sources: invalid })] : [];
});

function isEveryHost(source: string): boolean {
  return source !== "" && EVERY_HOST.test(source);
}

/** The host of a valid source, as a browser reads it. A wildcard is taken for one subdomain. */
function hostOf(source: string): string {
  const [host = ""] = source.replace(/^\w+:\/\//, "").split(/[:/]/);
  return URL.parse(`https://${host.replace("*", "any")}`)?.hostname ?? host;
}

function listOf(sources: string[]): string | Explanation | undefined {
  return sources.length > 0 ? formatList(sources) : undefined;
}
