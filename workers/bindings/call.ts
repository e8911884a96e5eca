import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import { failedResult, type ToolResult } from "../contract/mcp.ts";
import { explain } from "../contract/reasons/explain.ts";
import { authorizePath } from "../contract/toolbox-handles.ts";
import { sendToolCall, type ToolCallHooks, toolErrorOutcome } from "../mcp/methods/call.ts";
import type { Continuation, Requester } from "../mcp/types.ts";
import { isKnownStateless } from "../mcp/versions.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { countCall } from "../registry/health/usage.ts";
import type { Denial } from "./endpoint.ts";
import { requestViaConnection, type SessionOptions } from "./request.ts";
import type { CallOutcome, Connection } from "./types.ts";

interface ToolCallByName {
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

/** Calls a tool through `requestViaConnection`, and words each failure as a result that a model can read. It never rejects. */
export async function callTool(
  env: Env,
  connection: Connection,
  call: ToolCallByName,
  options: SessionOptions & ToolCallHooks,
): Promise<CallOutcome> {
  const tool = connection.tools.find(({ name }) => name === call.tool) ?? { name: call.tool };
  const requester: Requester<Denial> = (method, params, hooks) =>
    requestViaConnection(env, connection, method, params, { ...options, ...hooks });
  try {
    const outcome = await sendToolCall(
      requester,
      { ...call, tool, isStateless: isKnownStateless(connection) },
      options,
    );
    if (outcome.kind === "denied") return { ...deniedOutcome(env, connection, outcome), unsent: outcome.unsent };
    if (outcome.kind !== "failure") return outcome;
    return { kind: "result", result: problemResult(outcome.problem, describeCallProblem) };
  } catch (error) {
    if (options.signal.aborted) {
      return { ...toolErrorOutcome(explain("call_stopped_before_sending"), "not_run"), unsent: true };
    }
    logFailure("A tool call failed", error);
    return toolErrorOutcome(explain("call_internal_error"), "outcome_unknown");
  }
}

/** Counts a model's call that did not fit the tool's schema, and so was never sent. */
export function countInvalidArguments(env: Env, { serverId, tools }: Connection, tool: string): void {
  if (tools.some(({ name }) => name === tool)) countCall(env, { serverId, tool, outcome: "invalid" });
}

function deniedOutcome(env: Env, { toolboxHandle, slug }: Connection, { remedy, problem }: Denial): CallOutcome {
  if (remedy === "rule") return toolErrorOutcome(problem, "tool_unavailable");
  const asked = { message: describeProblem(problem), reason: problem.reason, values: problem.values };
  if (remedy === "key") return { kind: "auth", ...asked };
  if (remedy !== "sign-in") return { kind: "result", result: problemResult(problem, describeProblem) };
  return { kind: "auth", ...asked, url: settingsOf(env).PUBLIC_URL + authorizePath(toolboxHandle, slug) };
}

function describeProblem({ message, hint }: Problem): string {
  return `${message} ${hint}`;
}

/** The failures that can also come after the tool has run: its answer was lost, too large or unreadable. */
const FAILURES_AFTER_RUNNING: Problem["code"][] = ["timeout", "unreachable", "response_too_large", "protocol_error"];

/** Adds that the tool may have run. A model that reads only "try again" would repeat a write. */
function describeCallProblem(problem: Problem): string {
  const mayHaveRun = FAILURES_AFTER_RUNNING.includes(problem.code);
  return describeProblem(problem) + (mayHaveRun ? " If the call reached the server, the tool may have run." : "");
}

function problemResult(problem: Problem, describe: (problem: Problem) => string): ToolResult {
  return { ...failedResult(describe(problem)), problem: problem.code, reason: problem.reason, values: problem.values };
}
