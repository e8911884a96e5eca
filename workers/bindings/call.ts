import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import { failedResult, type ToolResult } from "../contract/mcp.ts";
import { authorizePath } from "../contract/toolbox.ts";
import * as mcp from "../mcp/call.ts";
import { toolErrorOutcome } from "../mcp/results.ts";
import type { Sessions } from "../mcp/sessions.ts";
import type { CallHooks, Continuation, Endpoint, McpOutcome } from "../mcp/types.ts";
import { isStateless } from "../mcp/versions.ts";
import { byteLength } from "../platform/bytes.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { truncate } from "../platform/text.ts";
import { countCall } from "../registry/usage.ts";
import type { CallOutcome, Connection } from "./types.ts";
import { type Denial, endpointFor, lookUpCredential, withCredential } from "./with-credential.ts";

interface ToolCallByName {
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

interface SessionOptions {
  sessions: Sessions;
  onExchange?: Endpoint["onExchange"];
}

/** Calls a tool with the user's credential and counts the call. Every tool call goes through here. It never rejects. */
export async function callTool(
  env: Env,
  connection: Connection,
  call: ToolCallByName,
  { onExchange, ...options }: SessionOptions & CallHooks,
): Promise<CallOutcome> {
  const tool = connection.tools.find(({ name }) => name === call.tool);
  if (!tool) {
    return toolErrorOutcome(
      `${connection.name} has no tool named ${truncate(call.tool, 200)}, or it is switched off.`,
      "tool_unavailable",
    );
  }
  try {
    const startedAt = Date.now();
    const timeoutMs = settingsOf(env).TOOL_TIMEOUT_MS;
    const send = (endpoint: Endpoint) =>
      mcp.sendToolCall({ ...endpoint, onExchange }, { ...call, tool }, { ...options, timeoutMs });
    const outcome = await withCredential<Exclude<McpOutcome, { kind: "challenge" }>>(
      env,
      connection,
      send,
      options.signal,
    );
    if (outcome.kind === "input") return outcome;
    if (outcome.kind === "denied") return deniedOutcome(env, connection, outcome);
    const result = outcome.kind === "result" ? outcome.result : problemResult(outcome.problem, describeCallProblem);
    // A call that the user stopped says nothing about the server.
    if (!options.signal.aborted) countFinishedCall(env, connection, tool.name, result, Date.now() - startedAt);
    return { kind: "result", result };
  } catch (error) {
    if (options.signal.aborted) return toolErrorOutcome("The call was stopped before the tool ran.", "not_run");
    logFailure("A tool call failed", error);
    return toolErrorOutcome("Madang could not finish this call, so its outcome is unknown.", "outcome_unknown");
  }
}

/** Starts an older server's handshake while the model is still writing the arguments. It never rejects. */
export async function warmUp(
  env: Env,
  connection: Connection,
  { sessions, onExchange }: SessionOptions,
): Promise<void> {
  if (connection.protocol && isStateless(connection.protocol)) return;
  const credential = await lookUpCredential(env, connection);
  if (credential.kind !== "ready" && connection.auth.type !== "none") return;
  await mcp.prepareSession({ ...endpointFor(env, connection, credential), onExchange }, sessions);
}

/** Counts a model's call that did not fit the tool's schema, and so was never sent. */
export function countInvalidArguments(env: Env, { serverId, tools }: Connection, tool: string): void {
  if (tools.some(({ name }) => name === tool)) countCall(env, { serverId, tool, outcome: "invalid" });
}

function countFinishedCall(
  env: Env,
  { serverId }: Connection,
  tool: string,
  result: ToolResult,
  durationMs: number,
): void {
  const resultBytes = byteLength(JSON.stringify(result));
  countCall(env, { serverId, tool, outcome: result.isError ? "error" : "ok", durationMs, resultBytes });
}

function deniedOutcome(env: Env, { slug }: Connection, { remedy, problem }: Denial): CallOutcome {
  if (remedy === "key") return { kind: "auth", message: describeProblem(problem) };
  if (remedy !== "sign-in") return { kind: "result", result: problemResult(problem, describeProblem) };
  return { kind: "auth", message: describeProblem(problem), url: settingsOf(env).PUBLIC_URL + authorizePath(slug) };
}

function describeProblem({ message, hint }: Problem): string {
  return `${message} ${hint}`;
}

/** Adds that an unanswered call may have run. A model that reads only "try again" would repeat a write. */
function describeCallProblem(problem: Problem): string {
  const isUnanswered = problem.code === "timeout" || problem.code === "unreachable";
  return describeProblem(problem) + (isUnanswered ? " If the call reached the server, the tool may have run." : "");
}

function problemResult(problem: Problem, describe: (problem: Problem) => string): ToolResult {
  return { ...failedResult(describe(problem)), problem: problem.code };
}
