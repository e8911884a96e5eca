import ipaddr from "ipaddr.js";
import { apiError } from "../errors.ts";

export interface AddressRules {
  /** Whether plain http, loopback addresses and private addresses are allowed. */
  allowLocal: boolean;
}

const LOCAL_RANGES = new Set(["loopback", "private", "uniqueLocal", "carrierGradeNat", "unspecified"]);
const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|lan|home|corp|home\.arpa)$/;
/** Matches a URL in quotes or angle brackets, as copied from a config file (with its comma) or from Markdown. */
const QUOTED = /^["'`<“‘]([^\s"'`<>“”‘’]+)["'`>”’],?$/;

/** A `reserved` host is one where no server belongs, such as the link-local range of cloud metadata services. */
function classifyHost(hostname: string): "public" | "local" | "reserved" {
  const host = hostname.replace(/^\[|\]$|(?<!\.)\.+$/g, "");
  // The URL parser has already rewritten every spelling of an IPv4 address as four decimal parts.
  if (!/^[\d.]+$|:/.test(host) || !ipaddr.isValid(host)) return LOCAL_NAME.test(host) ? "local" : "public";
  const address = ipaddr.process(host);
  const range = address.range();
  if (LOCAL_RANGES.has(range)) return "local";
  const assigned = address.kind() === "ipv4" || address.match(ipaddr.parseCIDR("2000::/3"));
  return range === "unicast" && assigned ? "public" : "reserved";
}

export function isPublicHost(hostname: string): boolean {
  return classifyHost(hostname) === "public";
}

/**
 * Turns typed text into the URL that the person meant: trimmed, unquoted, with a scheme and without a fragment. The
 * path stays as typed, unless the whole URL was typed in capitals. Text that cannot be a URL is returned trimmed, for
 * `checkAddress` to refuse.
 */
export function normalizeUrl(input: string): string {
  const text = input
    .replace(/[\u200b-\u200d\u2060]/g, "")
    .trim()
    .replace(QUOTED, "$1");
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const url = /^\/(?!\/)/.test(text) ? null : URL.parse(hasScheme ? text : `http://${text.replace(/^\/\//, "")}`);
  if (!url) return text;
  if (!hasScheme) {
    // A single word is more likely a mistake than the name of a machine.
    if (!/[.:]|^localhost\b/i.test(text)) return text;
    const port = url.port || text.match(/^[^/?#]*:(80)\b/)?.[1];
    if (port === "443" || (port !== "80" && classifyHost(url.hostname) === "public")) url.protocol = "https:";
  }
  if (!/[a-z]/.test(text) && /^([A-Z]+:\/\/|[^/]*[A-Z])/.test(text)) url.pathname = url.pathname.toLowerCase();
  url.hash = "";
  return url.href;
}

/** Returns the parsed URL if Madang may send a request there. Throws `invalid_url` or `forbidden_address`. */
export function checkAddress(address: string | URL, { allowLocal }: AddressRules): URL {
  const url = URL.parse(String(address));
  if (!url || !/^https?:$/.test(url.protocol) || /[^\w.:[\]-]/.test(url.hostname)) {
    throw apiError("url_invalid");
  }
  if (url.username || url.password) {
    throw apiError("url_has_login");
  }
  const hostClass = classifyHost(url.hostname);
  if (hostClass === "reserved") {
    throw apiError("address_reserved", { host: url.hostname });
  }
  if (allowLocal) return url;
  if (hostClass === "local") {
    throw apiError("address_local", { host: url.hostname });
  }
  if (url.protocol === "http:") {
    throw apiError("plain_http");
  }
  return url;
}
