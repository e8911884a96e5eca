import { waitUntil } from "cloudflare:workers";
import type { JsonObject } from "../contract/common.ts";
import { hasKeyFields, needsCredential, takesKey } from "../contract/credentials/keys.ts";
import { explain } from "../contract/reasons/explain.ts";
import { sendRequest } from "../mcp/request.ts";
import { openSessions, type Sessions } from "../mcp/session/sessions.ts";
import type { CallHooks, Endpoint, Requester, RequestOutcome } from "../mcp/types.ts";
import { isKnownStateless } from "../mcp/versions.ts";
import { type Timeouts, withDeadline } from "../mcp/wire/deadline.ts";
import { RPC_CODES } from "../mcp/wire/messages.ts";
import { byteLength } from "../platform/bytes.ts";
import { settingsOf } from "../platform/settings.ts";
import { truncate } from "../platform/text.ts";
import { unlessAborted, valueWithin } from "../platform/waits.ts";
import { type CountedCall, countCall } from "../registry/health/usage.ts";
import { isStillUsable } from "./connections.ts";
import type { LookupOptions } from "./credentials/credentials.ts";
import { type Denial, type EndpointWithCredential, endpointWithCredential } from "./endpoint.ts";
import { answerFromRevision } from "./pinned.ts";
import { createDraftRefresher } from "./refresh/announcements.ts";
import type { Connection } from "./types.ts";

/** How long a server may be silent in a request other than a tool call, whose limit is a setting. */
const READ_TIMEOUT_MS = 20_000;
/** How long all the requests of one `readFromServer` may take together. */
const READ_TOTAL_MS = 60_000;
/** How long a call waits to learn whether it is still allowed. A turn goes on with what it knows while D1 is down. */
const RECHECK_WAIT_MS = 2000;

export interface SessionOptions extends LookupOptions {
  /** The caller's own sessions. They are never shared between callers. */
  sessions: Sessions;
  /** Receives each HTTP exchange with the server, with its secrets masked, for a trace. */
  onExchange?: Endpoint["onExchange"];
  /** The client capabilities to declare, in place of the connection's. */
  capabilities?: Endpoint["capabilities"];
  logLevel?: Endpoint["logLevel"];
  /**
   * Set by a caller that keeps its connections, as a turn does, with the API token that it came with. Each tool call then
   * asks D1 whether it is still allowed.
   */
  recheckAccess?: { tokenId: string | null };
  /** Takes each tool call's count, for a caller that writes to D1 anyway. Without it, a count is a request of its own. */
  onCount?: (call: CountedCall) => void;
  /** The limits of a request that is meant to stay open, in place of its method's. */
  timeouts?: Omit<Timeouts, "signal">;
}

/**
 * The one path from a connection to its server, for every MCP method and every caller. It applies the toolbox's rules,
 * adds the credential, sends the request in the caller's session, and counts a tool call. What the revision pins is
 * answered from it, and any other result is as the server sent it. It rejects if `signal` aborts before anything has been sent.
 */
export async function requestViaConnection(
  env: Env,
  connection: Connection,
  method: string,
  params: JsonObject,
  options: SessionOptions & CallHooks,
): Promise<RequestOutcome | Denial> {
  const { sessions, signal, onProgress, onNotification, onRequest, lateAnswers, recheckAccess } = options;
  const { onCount = (call) => countCall(env, call) } = options;
  const startedAt = Date.now();
  const isToolCall = method === "tools/call";
  const tool = isToolCall ? connection.tools.find(({ name }) => name === params.name) : undefined;
  if (isToolCall && !tool) return { ...denyUnknownTool(connection, String(params.name)), unsent: true };
  // A server keeps tasks by credential, and its list would give one member the ids, and so the results, of the others'.
  if (method === "tasks/list" && connection.credential === "shared") {
    return { kind: "denied", remedy: "rule", problem: explain("shared_tasks_unlisted"), unsent: true };
  }

  const recheck =
    tool && recheckAccess ? valueWithin(RECHECK_WAIT_MS, isStillUsable(env, connection, recheckAccess.tokenId)) : true;
  const [authorized, isUsable] = await unlessAborted(
    Promise.all([endpointWithCredential(env, connection, options), recheck]),
    signal,
  );
  if (isUsable === false) {
    return {
      kind: "denied",
      remedy: "rule",
      problem: explain("access_ended", { server: connection.name }),
      unsent: true,
    };
  }
  if (authorized.kind === "denied") return { ...authorized, unsent: true };

  const pinned = await answerFromRevision(env, connection, method, params);
  if (pinned) return pinned;

  const outcome = await sendRequest(
    { endpoint: endpointForSession(env, connection, authorized, options), sessions },
    { method, params, tool, onProgress, onNotification, onRequest, lateAnswers },
    { signal, timeoutMs: tool ? settingsOf(env).TOOL_TIMEOUT_MS : READ_TIMEOUT_MS, ...options.timeouts },
  );
  if (outcome.kind === "challenge") return authorized.explain(outcome.challenge);

  if (tool) await judgeByCall(connection, authorized, outcome);
  // A call that the user stopped says nothing about the server.
  const counted = tool && !signal.aborted && toCountedCall(connection, tool.name, outcome, Date.now() - startedAt);
  if (counted) onCount(counted);
  return outcome;
}

/** Runs `read`, which may make several requests, and then closes the sessions. By default they are new ones. */
export function readFromServer<Result>(
  env: Env,
  connection: Connection,
  read: (request: Requester<Denial>) => Promise<Result>,
  options: SessionOptions = { sessions: openSessions() },
): Promise<Result> {
  return withDeadline(connection.url, { timeoutMs: Number.POSITIVE_INFINITY, totalMs: READ_TOTAL_MS }, ({ signal }) =>
    read((method, params) => requestViaConnection(env, connection, method, params, { ...options, signal })),
  ).finally(() => options.sessions.close());
}

/** Starts an older server's handshake ahead of a tool call, while the model is still writing it. It never rejects. */
export async function warmUp(env: Env, connection: Connection, options: SessionOptions): Promise<void> {
  if (isKnownStateless(connection)) return;
  const authorized = await endpointWithCredential(env, connection);
  if (authorized.kind === "ready")
    await options.sessions.prepare(endpointForSession(env, connection, authorized, options));
}

function endpointForSession(
  env: Env,
  connection: Connection,
  { endpoint }: EndpointWithCredential,
  { onExchange, capabilities = endpoint.capabilities, logLevel }: SessionOptions,
): Endpoint {
  return { ...endpoint, onExchange, logLevel, capabilities, onListChange: createDraftRefresher(env, connection) };
}

/** A connection has only the tools of the caller's revision that are not switched off. */
function denyUnknownTool({ name }: Connection, tool: string): Denial {
  return {
    kind: "denied",
    remedy: "rule",
    problem: explain("tool_unknown_or_off", { server: name, tool: truncate(tool, 200) }),
  };
}

/**
 * Updates the verdict on a credential after a tool call. Nothing is written unless the verdict changes. A tool's own
 * error says nothing either way, since some servers report a wrong key as one. Nor do the words of a JSON-RPC error,
 * which may be about any key that the tool deals with.
 */
async function judgeByCall(
  { auth }: Connection,
  authorized: EndpointWithCredential,
  ended: RequestOutcome,
): Promise<void> {
  if (ended.kind === "failure") {
    const { problem, rpcError } = ended;
    const isAboutKey = problem.code === "auth_rejected" && (!rpcError || rpcError.status === 403);
    if (isAboutKey && hasKeyFields(auth)) await authorized.judge("refused", problem);
  } else if (ended.result.isError !== true && authorized.verdict()?.status !== "accepted") {
    // A server that works without a key may have ignored a wrong one.
    waitUntil(authorized.judge(takesKey(auth) && !needsCredential(auth) ? "unconfirmed" : "accepted"));
  }
}

/** Describes a call for the server's usage figures. One that waits for the user's input is counted when it is repeated. */
function toCountedCall(
  { serverId }: Connection,
  tool: string,
  ended: RequestOutcome,
  durationMs: number,
): CountedCall | null {
  if (ended.kind === "failure" && ended.rpcError?.code === RPC_CODES.urlElicitationRequired) return null;
  const { resultType, isError, content, structuredContent }: JsonObject =
    ended.kind === "result" ? ended.result : { isError: true, content: ended.problem.message };
  if (resultType === "input_required") return null;
  const resultBytes = byteLength(JSON.stringify({ isError: isError === true, content, structuredContent }));
  return { serverId, tool, outcome: isError === true ? "error" : "ok", durationMs, resultBytes };
}
