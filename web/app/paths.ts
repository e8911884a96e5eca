import { isJsonObject } from "../../workers/contract/json.ts";
import { withQuery } from "../../workers/contract/routes/calls.ts";

/** Returns the path of the sign-in page, which afterwards redirects to `next` (by default the current page). */
export function signInPath(next = location.pathname + location.search): string {
  return withQuery("/sign-in", { next: next === "/" ? undefined : next });
}

/** Resolves a `next` parameter to a URL. A URL of another origin becomes the front page, to prevent open redirects. */
export function sameOriginUrl(next: string | null): string {
  const url = URL.parse(next ?? "/", location.origin);
  return url?.origin === location.origin ? url.href : `${location.origin}/`;
}

export function listingPath(slug: string, tool?: string): string {
  return withQuery(`/servers/${slug}`, { tool });
}

/** Returns the path of a new chat with one server. `text` prefills the composer. */
export function chatPath(server: string, text?: string): string {
  return withQuery("/chat", { server, text });
}

/**
 * The history state that makes a link to `chatPath` send its text instead of prefilling it. A link from another site
 * cannot set history state, so it cannot send a message as the user.
 */
export const AUTO_SEND_STATE = "send";

/** The query that removes what a failed OAuth sign-in to a server has added to a page's URL. */
export const NO_SIGN_IN_ERROR = { error: null, error_description: null, error_reason: null, error_values: null };

/** The page of the quota that a `quota_exceeded` error with these values is about: a team's, or else the user's own. */
export function quotaPath({ cause }: Record<string, unknown> = {}): string {
  const team = isJsonObject(cause) && isJsonObject(cause.values) ? cause.values.team : undefined;
  return withQuery("/settings/quota", { team: typeof team === "string" ? team : undefined });
}
