import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import { type FailureCause, failedResult, type ToolResult } from "../contract/mcp.ts";
import { authorizePath } from "../contract/toolbox.ts";
import * as mcp from "../mcp/call.ts";
import type { Sessions } from "../mcp/sessions.ts";
import type { CallHooks, Continuation, Endpoint, McpOutcome } from "../mcp/types.ts";
import { isStateless } from "../mcp/versions.ts";
import { byteLength } from "../platform/bytes.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { cut } from "../platform/text.ts";
import { countCall } from "../registry/figures.ts";
import { accessOf, type Denial, endpointFor, reach } from "./reach.ts";
import type { CallOutcome, Connection } from "./types.ts";

interface Call {
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

interface Line {
  sessions: Sessions;
  onExchange?: Endpoint["onExchange"];
}

/** The one path by which a tool is called. It never rejects. */
export async function callTool(
  env: Env,
  connection: Connection,
  call: Call,
  { onExchange, ...options }: Line & CallHooks,
): Promise<CallOutcome> {
  const tool = connection.tools.find(({ name }) => name === call.tool);
  if (!tool) {
    return failed(
      `${connection.name} has no tool named ${cut(call.tool, 200)}, or it is switched off.`,
      "tool_unavailable",
    );
  }
  try {
    const startedAt = Date.now();
    const timeoutMs = settingsOf(env).TOOL_TIMEOUT_MS;
    const send = (endpoint: Endpoint) =>
      mcp.callTool({ ...endpoint, onExchange }, { ...call, tool }, { ...options, timeoutMs });
    const outcome = await reach<Exclude<McpOutcome, { kind: "challenge" }>>(env, connection, send, options.signal);
    if (outcome.kind === "input") return outcome;
    if (outcome.kind === "denied") return deniedOutcome(env, connection, outcome);
    const result = outcome.kind === "result" ? outcome.result : resultOf(outcome.problem, explainCall);
    // A call that the user stopped says nothing about the server.
    if (!options.signal.aborted) count(env, connection, tool.name, result, Date.now() - startedAt);
    return { kind: "result", result };
  } catch (error) {
    if (options.signal.aborted) return failed("The call was stopped before the tool ran.", "not_run");
    logFailure("A tool call failed", error);
    return failed("Madang could not finish this call, so its outcome is unknown.", "outcome_unknown");
  }
}

/** Starts an older server's handshake while the model is still writing the arguments. It never rejects. */
export async function warmUp(env: Env, connection: Connection, { sessions, onExchange }: Line): Promise<void> {
  if (connection.protocol && isStateless(connection.protocol)) return;
  const access = await accessOf(env, connection);
  if (access.kind !== "ready" && connection.auth.type !== "none") return;
  await mcp.warmUp({ ...endpointFor(env, connection, access), onExchange }, sessions);
}

/** Counts a model's call that did not fit the tool's schema, and so was never sent. */
export function countInvalidArguments(env: Env, { serverId, tools }: Connection, tool: string): void {
  if (tools.some(({ name }) => name === tool)) countCall(env, { serverId, tool, outcome: "invalid" });
}

function count(env: Env, { serverId }: Connection, tool: string, result: ToolResult, durationMs: number): void {
  const resultBytes = byteLength(JSON.stringify(result));
  countCall(env, { serverId, tool, outcome: result.isError ? "error" : "ok", durationMs, resultBytes });
}

function deniedOutcome(env: Env, { slug }: Connection, { cure, problem }: Denial): CallOutcome {
  if (cure === "key") return { kind: "auth", message: explain(problem) };
  if (cure !== "sign-in") return { kind: "result", result: resultOf(problem, explain) };
  return { kind: "auth", message: explain(problem), url: settingsOf(env).PUBLIC_URL + authorizePath(slug) };
}

function explain({ message, hint }: Problem): string {
  return `${message} ${hint}`;
}

/** A model that reads only "try again" would repeat a write whose answer was lost. */
function explainCall(problem: Problem): string {
  const isUnanswered = problem.code === "timeout" || problem.code === "unreachable";
  return explain(problem) + (isUnanswered ? " If the call reached the server, the tool may have run." : "");
}

function resultOf(problem: Problem, word: (problem: Problem) => string): ToolResult {
  return { ...failedResult(word(problem)), problem: problem.code };
}

function failed(text: string, cause: FailureCause): CallOutcome {
  return { kind: "result", result: failedResult(text, cause) };
}
