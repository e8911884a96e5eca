// A task is a tool call that its server answers with a handle, and finishes later. MCP has two forms of it. In the
// `core` form of 2025-11-25 the client asks for a task, and fetches its questions and its result with `tasks/result`.
// In the `extension` form of 2026 the server chooses, `tasks/get` holds everything, and `tasks/update` answers.
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import type { Problem } from "../../contract/errors.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { explainedResult, type Tool, type ToolResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { toSamplingAnswer } from "../sampling.ts";
import type {
  AnyRefusal,
  CallHooks,
  Continuation,
  LateAnswer,
  Protocol,
  Requester,
  RequestFailure,
  RequestOutcome,
} from "../types.ts";
import { RPC_CODES } from "../wire/messages.ts";
import {
  continuationParams,
  type InputOutcome,
  inputRequiredOutcome,
  type TaskHandle,
  taskContinuation,
  taskOf,
  wasSamplingDeclined,
} from "./continuation.ts";

/** The bounds on the wait between polls, whatever the server suggests. */
const POLL_MS = { least: 500, unstated: 1000, most: 60_000, afterFailure: 5000 };
const CANCEL_TIMEOUT_MS = 5000;
const MAX_ID_CHARACTERS = 4000;
const MAX_MESSAGE_CHARACTERS = 500;
/** The errors by which servers say that they have no such task. */
const TASK_UNKNOWN_CODES: number[] = [RPC_CODES.invalidParams, RPC_CODES.resourceNotFound, RPC_CODES.methodNotFound];

/** The outcome of a call whose task has not finished. Its `continuation` polls the task, and calls no tool. */
export interface TaskOutcome {
  kind: "task";
  continuation: Continuation;
  pollMs: number;
  /** The server's own words on how far it is. */
  message?: string;
  /** Why the server could not be asked this time. */
  problem?: Problem;
}

interface Poll {
  task: TaskHandle;
  continuation: Continuation;
  canSample: boolean;
}

/** How a poll ended. A finished task gives the outcome that its `tools/call` would have had without a task. */
type PollOutcome = TaskOutcome | InputOutcome | RequestOutcome | { kind: "unsuccessful"; result: ToolResult };

const interval = z.number().optional().catch(undefined);
const TaskStatus = z.object({
  status: z.string().catch("working"),
  statusMessage: z.string().optional().catch(undefined),
  pollInterval: interval,
  pollIntervalMs: interval,
});
const TaskError = z.object({ code: z.int(), message: z.string() });

/** Whether a call must ask for a task, or gains by it. Only a 2025 server is to be asked. */
export function wantsTask({ execution }: Partial<Tool>, protocol: Protocol | null | undefined): boolean {
  if (!isJsonObject(execution)) return false;
  const { taskSupport } = execution;
  return taskSupport === "required" || (taskSupport === "optional" && Boolean(protocol?.capabilities.tasks));
}

/** Reads the result of a `tools/call` as the start of a task. Returns null if it is an ordinary result. */
export function startedTask(result: JsonObject, wasAskedFor: boolean): TaskOutcome | RequestFailure | null {
  const form = result.resultType === "task" ? "extension" : "core";
  const created = form === "extension" ? result : wasAskedFor && result.task;
  if (!isJsonObject(created)) return null;
  const { taskId: id } = created;
  if (typeof id !== "string" || !id || id.length > MAX_ID_CHARACTERS) {
    return { kind: "failure", problem: explain("task_id_unusable", { limit: MAX_ID_CHARACTERS }) };
  }
  const outcome = stillWorking({ id, form, answered: [] }, created);
  return statusOf(created).status === "working" ? outcome : { ...outcome, pollMs: 0 };
}

/** Gives a task the user's answers, if there are any, and asks how far it is. Repeating this is harmless. */
export function pollTask<Refusal extends AnyRefusal>(
  request: Requester<Refusal>,
  poll: Poll,
  hooks: CallHooks,
): Promise<PollOutcome | Refusal> {
  return (poll.task.form === "core" ? pollCoreTask : pollExtensionTask)(request, poll, hooks);
}

async function pollCoreTask<Refusal extends AnyRefusal>(
  request: Requester<Refusal>,
  { task, continuation }: Poll,
  hooks: CallHooks,
): Promise<PollOutcome | Refusal> {
  const params = { taskId: task.id };
  const polled = await request("tasks/get", params, { ...hooks, lateAnswers: lateAnswersOf(continuation) });
  if (polled.kind === "failure") return afterFailedPoll(polled, continuation);
  if (polled.kind !== "result") return polled;
  const { status, statusMessage } = statusOf(polled.result);
  if (status === "cancelled") return cancelledByServer(statusMessage);
  if (!["input_required", "completed", "failed"].includes(status)) return stillWorking(task, polled.result);

  // This request brings the task's questions, and stays open until the task has finished or the server falls silent.
  const fetched = await request("tasks/result", params, hooks);
  if (fetched.kind !== "failure") return fetched;
  // A task that has failed may have its reason only in its status.
  if (fetched.rpcError) return failedWith((status === "failed" && statusMessage) || fetched.rpcError.message);
  const isStillAtWork = status === "input_required" && fetched.problem.code === "timeout";
  return isStillAtWork ? stillWorking(task, {}) : afterFailedPoll(fetched, taskContinuation(task));
}

async function pollExtensionTask<Refusal extends AnyRefusal>(
  request: Requester<Refusal>,
  { task: before, continuation, canSample }: Poll,
  hooks: CallHooks,
): Promise<PollOutcome | Refusal> {
  if (wasSamplingDeclined(continuation)) {
    await cancelTask(request, continuation);
    return { kind: "unsuccessful", result: explainedResult(explain("sampling_declined"), "declined") };
  }
  let task = before;
  const { inputResponses = {} } = continuationParams(continuation);
  if (Object.keys(inputResponses).length > 0) {
    const updated = await request("tasks/update", { taskId: task.id, inputResponses }, hooks);
    if (updated.kind !== "result" && updated.kind !== "failure") return updated;
    // After a JSON-RPC error the server may have the answers already. If it has not, it asks again.
    if (updated.kind === "failure" && !updated.rpcError) return afterFailedPoll(updated, continuation);
    if (updated.kind === "result") task = { ...task, answered: Object.keys(inputResponses) };
  }

  const polled = await request("tasks/get", { taskId: task.id }, hooks);
  if (polled.kind === "failure") return afterFailedPoll(polled, taskContinuation(task));
  if (polled.kind !== "result") return polled;
  const { result, error, inputRequests } = polled.result;
  const { status, statusMessage } = statusOf(polled.result);
  if (status === "cancelled") return cancelledByServer(statusMessage);
  if (status === "completed") return { kind: "result", result: isJsonObject(result) ? result : {} };
  if (status === "failed") return failedWith(TaskError.safeParse(withDoubles(error)).data?.message ?? statusMessage);

  // A server may go on listing a request for a while after it has taken the answer.
  const listed = Object.entries(status === "input_required" && isJsonObject(inputRequests) ? inputRequests : {});
  const open = listed.filter(([key]) => !task.answered.includes(key));
  if (open.length === 0) return stillWorking(task, polled.result);
  const asked = inputRequiredOutcome({ inputRequests: Object.fromEntries(open) }, { canSample, task });
  if (asked.kind === "failure") await cancelTask(request, continuation);
  return asked.kind === "answered" ? { kind: "task", continuation: asked.continuation, pollMs: POLL_MS.least } : asked;
}

/** Asks the server to stop a call's task, if the call has one. The server is free to ignore that. It never rejects. */
export async function cancelTask<Refusal>(request: Requester<Refusal>, continuation: Continuation): Promise<void> {
  const task = taskOf(continuation);
  if (!task) return;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), CANCEL_TIMEOUT_MS);
  await request("tasks/cancel", { taskId: task.id }, { signal: timeout.signal }).catch(() => {});
  clearTimeout(timer);
}

/** The outcome of a poll that did not get through. The task may well be running, so it is polled again. */
export function pollAgainLater(continuation: Continuation, problem: Problem): TaskOutcome {
  return { kind: "task", continuation, pollMs: POLL_MS.afterFailure, problem };
}

function afterFailedPoll(failure: RequestFailure, continuation: Continuation): PollOutcome {
  const { problem, rpcError } = failure;
  if (rpcError && TASK_UNKNOWN_CODES.includes(rpcError.code)) {
    const explanation = explain("task_lost", { quote: truncate(rpcError.message, MAX_MESSAGE_CHARACTERS) });
    return { kind: "unsuccessful", result: explainedResult(explanation, "outcome_unknown") };
  }
  return problem.code === "response_too_large" ? { kind: "failure", problem } : pollAgainLater(continuation, problem);
}

function statusOf({ status, statusMessage, pollInterval, pollIntervalMs }: JsonObject): z.infer<typeof TaskStatus> {
  return TaskStatus.parse(withDoubles({ status, statusMessage, pollInterval, pollIntervalMs }));
}

function stillWorking(task: TaskHandle, sent: JsonObject): TaskOutcome {
  const { statusMessage, pollInterval, pollIntervalMs = pollInterval ?? POLL_MS.unstated } = statusOf(sent);
  return {
    kind: "task",
    continuation: taskContinuation(task),
    pollMs: Math.min(Math.max(pollIntervalMs, POLL_MS.least), POLL_MS.most),
    ...(statusMessage && { message: truncate(statusMessage, MAX_MESSAGE_CHARACTERS) }),
  };
}

function cancelledByServer(words = ""): PollOutcome {
  const quote = truncate(words, MAX_MESSAGE_CHARACTERS);
  return { kind: "unsuccessful", result: explainedResult(explain("task_cancelled_by_server", { quote })) };
}

function failedWith(words = ""): PollOutcome {
  return { kind: "unsuccessful", result: explainedResult(explain("task_failed", { quote: truncate(words, 4000) })) };
}

/** The answers to what a 2025 task asked on a connection that has since broken. Each key is a request's id as JSON. */
function lateAnswersOf({ answers, samples = {} }: Continuation): LateAnswer[] {
  return [
    ...Object.entries(answers).map(([key, answer]) => ({ id: parseJson(key), answer: { result: { ...answer } } })),
    ...Object.entries(samples).map(([key, message]) => ({ id: parseJson(key), answer: toSamplingAnswer(message) })),
  ];
}
