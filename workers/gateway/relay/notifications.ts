import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import { isStatelessFor } from "./capabilities.ts";
import { type Client, isMerged, type RequestContext } from "./context.ts";
import { qualifyTasks, qualifyUriIn } from "./names.ts";

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
export const RESOURCE_UPDATED = "notifications/resources/updated";

/** Passes on a notification that came during a request. One about a change belongs on the standing streams. */
export function passNotification(
  context: RequestContext,
  connection: Connection,
  method: string,
  params: JsonObject,
): void {
  const { scope, client } = context;
  const { slug } = connection;
  const isChange = method === RESOURCE_UPDATED || LIST_CHANGES.has(method);
  if (isChange) for (const listener of scope.listeners) listener.deliver(slug, method, params);
  // A session with one server hears of a change also when it has no standing stream.
  const hasNoOtherWay = !isMerged(context) && !client.isStateless && scope.listeners.size === 0;
  // Of the rest, only a log message means the same in both eras.
  const isUnderstood = method === "notifications/message" || client.isStateless === isStatelessFor(client, connection);
  if (isChange ? hasNoOtherWay : isUnderstood) notifyClient(context, slug, method, params);
}

/** Sends a server's notification to a client, under the names that the client knows. */
export function notifyClient(context: RequestContext, slug: string, method: string, params: JsonObject): void {
  // Progress is passed on by the request that it is about, under the client's own token.
  if (method === "notifications/progress" || !method.startsWith("notifications/")) return;
  if (method === "notifications/message" && !wantsLog(context, params.level)) return;
  if (!isMerged(context)) context.notify(method, params);
  else context.notify(method, method === RESOURCE_UPDATED ? qualifyUriIn(slug, params) : qualifyTasks(slug, params));
}

function wantsLog(context: RequestContext, level: unknown): boolean {
  const least = currentLogLevel(context);
  // Until a session's client sets a level, what a single server logs is that server's choice.
  if (!least) return !isMerged(context) && !context.client.isStateless;
  return typeof level === "string" && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least);
}

/** A session's level may have changed since a long request or a standing stream began. */
function currentLogLevel({ client, storage }: RequestContext): Client["logLevel"] {
  return client.session ? storage.findSession(client.session.id)?.logLevel : client.logLevel;
}
