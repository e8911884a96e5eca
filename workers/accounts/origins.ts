import { apiError } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];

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
