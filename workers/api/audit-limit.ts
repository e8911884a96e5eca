import { methodOf, type RateLimitName, type RouteKey } from "../contract/routes/declaration.ts";

/** The routes that have a rate but only read, or that a paused turn needs in order to end. */
const EXEMPT_ROUTES: ReadonlySet<RouteKey> = new Set<RouteKey>([
  "POST /dialogues/{id}/answers",
  "POST /dialogues/{id}/apps/{callId}/reads",
  "POST /dialogues/{id}/resources/read",
  "POST /notifications/read",
  "POST /toolbox/{slug}/prompts/get",
  "POST /toolbox/{slug}/resources/read",
  "POST /toolboxes/{toolbox}/servers/{slug}/prompts/get",
  "POST /toolboxes/{toolbox}/servers/{slug}/resources/read",
]);

/** Whether a route refuses a user who has caused all of the day's audit entries. They can still sign in, read and delete. */
export function stopsAtAuditLimit(key: RouteKey, rate: RateLimitName | undefined): boolean {
  if (rate === undefined || rate === "sign-ins" || rate === "completions") return false;
  // The only GET that writes is the one that starts a sign-in to a server, which ends with a saved credential.
  return methodOf(key) === "GET" ? key.endsWith("/authorize") : !EXEMPT_ROUTES.has(key);
}
