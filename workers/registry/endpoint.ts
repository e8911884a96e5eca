import { isLinkUrl } from "../contract/link.ts";
import { linkEndpoint } from "../link/endpoint.ts";
import type { Endpoint } from "../mcp/types.ts";
import { apiError } from "../platform/errors.ts";
import { normalizeUrl } from "../platform/outbound/address.ts";
import { singleHopFetch } from "../platform/outbound/fetch.ts";
import { addressRulesOf, settingsOf } from "../platform/settings.ts";
import { fetchSample } from "../samples/fetch.ts";

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)$/;

/**
 * Converts a URL that a user typed to the form in which it is stored. A sample, which Madang serves itself, is stored
 * as a path, so that it survives a change of origin.
 */
export function toStoredUrl(env: Env, typed: string): string {
  const url = normalizeUrl(typed);
  const path = pathOnOwnOrigin(env, url);
  if (path && isSamplePath(env, path)) return path;
  // A typed path or link URL becomes the empty, invalid URL, so that it cannot pass for a sample or someone's link.
  return url.startsWith("/") || isLinkUrl(url) ? "" : url;
}

/** Converts a stored URL to the form that is shown and requested: a sample's path gets this deployment's origin. */
export function toPublicUrl(env: Env, storedUrl: string): string {
  return storedUrl.startsWith("/") ? settingsOf(env).PUBLIC_URL + storedUrl : storedUrl;
}

/**
 * Makes the endpoint through which the MCP client reaches the server at a stored URL. Every request is checked and
 * routed on its own, so a redirect cannot reach anything that a typed URL could not.
 */
export function createEndpoint(env: Env, storedUrl: string): Endpoint {
  if (isLinkUrl(storedUrl)) return linkEndpoint(env, storedUrl);
  const network = singleHopFetch(addressRulesOf(env));
  return {
    url: toPublicUrl(env, storedUrl),
    async fetch(request) {
      const path = pathOnOwnOrigin(env, request.url);
      if (path && /^\/mcp([/?]|$)/.test(path)) {
        throw apiError("own_gateway");
      }
      return path && isSamplePath(env, path) ? fetchSample(request) : network(request);
    },
  };
}

function isSamplePath(env: Env, path: string): boolean {
  return settingsOf(env).SAMPLES && path.startsWith("/samples/");
}

/** Returns the path and query of a URL on this deployment's origin, under any of its host names, and otherwise null. */
function pathOnOwnOrigin(env: Env, address: string): string | null {
  const url = URL.parse(address);
  if (!url) return null;
  const own = new URL(settingsOf(env).PUBLIC_URL);
  const host = url.hostname.replace(/\.$/, "");
  const sameHost = host === own.hostname || (LOOPBACK.test(host) && LOOPBACK.test(own.hostname));
  return sameHost && url.port === own.port ? url.pathname + url.search : null;
}
