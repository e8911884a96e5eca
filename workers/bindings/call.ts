import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import { LIMITS } from "../contract/limits.ts";
import { failedResult, type ToolResult } from "../contract/protocol/mcp.ts";
import { explain } from "../contract/reasons/explain.ts";
import { authorizePath } from "../contract/toolboxes/toolbox-handles.ts";
import { sendToolCall, type ToolCallHooks, toolErrorOutcome } from "../mcp/methods/call.ts";
import { taskOf } from "../mcp/methods/continuation.ts";
import { cancelTask, pollAgainLater, type TaskOutcome, wantsTask } from "../mcp/methods/tasks.ts";
import type { Continuation, Requester } from "../mcp/types.ts";
import { isKnownStateless } from "../mcp/versions.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { sleep } from "../platform/waits.ts";
import type { Denial } from "./endpoint.ts";
import { requestViaConnection, type SessionOptions } from "./request.ts";
import type { CallOutcome, Connection } from "./types.ts";

interface ToolCallByName {
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

/**
 * Calls a tool outside a turn. If the call becomes a task, it waits for that as long as any call may take, and cancels it
 * if it has questions, since nobody can answer them. It never rejects.
 */
export async function callTool(
  env: Env,
  connection: Connection,
  call: ToolCallByName,
  options: SessionOptions & ToolCallHooks,
): Promise<CallOutcome> {
  const { signal } = options;
  const expiresAt = Date.now() + LIMITS.callMs;
  let outcome = await advanceToolCall(env, connection, call, options);
  while (outcome.kind === "task") {
    const { continuation, pollMs } = outcome;
    await sleep(pollMs, signal).catch(() => {});
    const isOver = signal.aborted || Date.now() > expiresAt;
    if (!isOver) outcome = await advanceToolCall(env, connection, { ...call, continuation }, options);
    if (!isOver && !signal.aborted) continue;
    await cancelToolTask(env, connection, continuation, options);
    if (signal.aborted) return toolErrorOutcome(explain("call_stopped"), "stopped");
    return toolErrorOutcome(explain("task_timed_out", { minutes: LIMITS.callMs / 60_000 }), "outcome_unknown");
  }
  if (outcome.kind === "input") await cancelToolTask(env, connection, { state: outcome.state, answers: {} }, options);
  return outcome;
}

/**
 * Calls a tool through `requestViaConnection`, or polls its task once. Each failure is worded as a result that a model
 * can read. It never rejects.
 */
export async function advanceToolCall(
  env: Env,
  connection: Connection,
  call: ToolCallByName,
  options: SessionOptions & ToolCallHooks,
): Promise<CallOutcome | TaskOutcome> {
  const { continuation } = call;
  const tool = connection.tools.find(({ name }) => name === call.tool) ?? { name: call.tool };
  const isStateless = isKnownStateless(connection);
  // The result must outlast the task's own time limit, since a paused turn fetches it late.
  const taskTtlMs =
    !isStateless && wantsTask(tool, connection.protocol) ? 2 * settingsOf(env).TASK_TIMEOUT_MS : undefined;
  try {
    const requester = requesterFor(env, connection, options);
    const outcome = await sendToolCall(requester, { ...call, tool, isStateless, taskTtlMs }, options);
    if (outcome.kind === "denied") {
      if (outcome.remedy === "wait" && continuation && taskOf(continuation)) {
        return pollAgainLater(continuation, outcome.problem);
      }
      return { ...deniedOutcome(env, connection, outcome), unsent: outcome.unsent };
    }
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

/** Asks a server to cancel the task that a continuation belongs to. It never rejects. */
export function cancelToolTask(
  env: Env,
  connection: Connection,
  continuation: Continuation,
  options: SessionOptions,
): Promise<void> {
  return cancelTask(requesterFor(env, connection, options), continuation);
}

function requesterFor(env: Env, connection: Connection, options: SessionOptions): Requester<Denial> {
  return (method, params, hooks = { signal: new AbortController().signal }) =>
    requestViaConnection(env, connection, method, params, { ...options, ...hooks });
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
export function describeCallProblem(problem: Problem): string {
  const mayHaveRun = FAILURES_AFTER_RUNNING.includes(problem.code);
  return describeProblem(problem) + (mayHaveRun ? " If the call reached the server, the tool may have run." : "");
}

function problemResult(problem: Problem, describe: (problem: Problem) => string): ToolResult {
  return { ...failedResult(describe(problem)), problem: problem.code, reason: problem.reason, values: problem.values };
}
