import { RELATED_TASK_META_KEY } from "@modelcontextprotocol/server";
import type { Denial } from "../../bindings/endpoint.ts";
import { requestViaConnection } from "../../bindings/request.ts";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { CallHooks, RequestOutcome } from "../../mcp/types.ts";
import { HANDSHAKE_VERSION } from "../../mcp/versions.ts";
import { capabilitiesToDeclare } from "./capabilities.ts";
import { metaOf, type RequestContext } from "./context.ts";
import { passNotification } from "./notifications.ts";
import { askClient } from "./questions.ts";

/** Sends one request to a server on behalf of a client. */
export type Send = (method: string, params: JsonObject, hooks?: Partial<CallHooks>) => Promise<RequestOutcome | Denial>;

/** The requests during which a server is silent by design. A listening ends after a day, and is then begun again. */
const LONG_TIMEOUTS = new Map([
  ["tasks/result", { timeoutMs: LIMITS.callMs }],
  ["subscriptions/listen", { timeoutMs: Number.POSITIVE_INFINITY, totalMs: 86_400_000 }],
]);

/** The keys of `_meta` that MCP reserves. They describe the hop from the client to Madang, which is not the next one. */
const RESERVED_META_KEY = /^(progressToken$|(io\.modelcontextprotocol|dev\.mcp)[./])/i;

/**
 * Returns the way to a server for one of a client's requests. What the server sends meanwhile goes to that client: its
 * progress under `progressToken`, its other notifications, and its own requests. `isJustRead` holds only for the first
 * request that is sent.
 */
export function senderFor(
  context: RequestContext,
  connection: Connection,
  { progressToken, isJustRead }: { progressToken?: unknown; isJustRead?: boolean } = {},
): Send {
  const { env, client, scope, signal } = context;
  const spoken = client.session?.hasServerSession && !connection.pinnedProtocol ? inSession(connection) : connection;
  let sent = 0;
  return (method, params, hooks) =>
    requestViaConnection(env, spoken, method, withoutReservedMeta(params), {
      sessions: scope.sessions,
      isJustRead: isJustRead && sent++ === 0,
      capabilities: capabilitiesToDeclare(context, connection),
      logLevel: logLevelToAsk(context, method),
      timeouts: LONG_TIMEOUTS.get(method),
      signal,
      // A tool is always asked for progress, since each report restarts its idle timeout.
      ...((progressToken !== undefined || method === "tools/call") && {
        onProgress(progress) {
          if (progressToken !== undefined) context.notify("notifications/progress", { ...progress, progressToken });
        },
      }),
      onNotification: (method, params) => passNotification(context, connection, method, params),
      onRequest: (method, params, signal) => askClient(context, connection, { method, params }, signal),
      ...hooks,
    });
}

/** Returns a connection that begins with a handshake, whatever its server was last seen to speak. */
export function inSession(connection: Connection): Connection {
  const version = HANDSHAKE_VERSION;
  const capabilities = connection.protocol?.capabilities ?? {};
  return { ...connection, pinnedProtocol: version, protocol: { transport: "http", version, capabilities } };
}

/** A session with a server has one level. One that clients share asks for everything, and each client's is filtered. */
function logLevelToAsk({ client, scope }: RequestContext, method: string): string | undefined {
  if (!client.logLevel || method === "logging/setLevel") return undefined;
  return scope.isShared && !client.isStateless ? "debug" : client.logLevel;
}

function withoutReservedMeta(params: JsonObject): JsonObject {
  const { _meta, ...others } = params;
  const kept = Object.entries(metaOf(params)).filter(
    ([key]) => key === RELATED_TASK_META_KEY || !RESERVED_META_KEY.test(key),
  );
  return kept.length > 0 ? { ...others, _meta: Object.fromEntries(kept) } : others;
}
