import { apiError } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Lists Madang's own origins: PUBLIC_URL and, if that is on loopback, both its 127.0.0.1 and localhost forms. */
export function ownOrigins(env: Env): string[] {
  const { PUBLIC_URL } = settingsOf(env);
  const { hostname } = new URL(PUBLIC_URL);
  return LOOPBACK_NAMES.includes(hostname)
    ? LOOPBACK_NAMES.map((name) => PUBLIC_URL.replace(hostname, name))
    : [PUBLIC_URL];
}

/** Returns the one of Madang's origins that this request used, which is the origin that its cookies belong to. */
export function ownOriginOf(env: Env, request: Request): string {
  const { origin } = new URL(request.url);
  return ownOrigins(env).includes(origin) ? origin : settingsOf(env).PUBLIC_URL;
}

export function requireOwnOrigin(env: Env, request: Request): void {
  if (ownOrigins(env).includes(request.headers.get("origin") ?? "")) return;
  throw apiError("wrong_origin", { origin: settingsOf(env).PUBLIC_URL });
}

/**
 * Whether a request names a host that Madang is known by. This matters only on a local start, where a web page could
 * point its own host name at this machine. Cloudflare routes only the operator's own names to a deployment.
 */
export function hasKnownHost(env: Env, request: Request): boolean {
  if (!env.LOCAL_START) return true;
  const hostname = URL.parse(`http://${request.headers.get("host")}`)?.hostname ?? "";
  return LOOPBACK_HOST.test(hostname) || hostname === new URL(settingsOf(env).PUBLIC_URL).hostname;
}
