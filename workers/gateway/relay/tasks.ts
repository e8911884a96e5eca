import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { toDouble } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { sleep } from "../../platform/waits.ts";
import type { RequestContext } from "./context.ts";
import { abandon, abandonUnanswered, type Outcome } from "./outcomes.ts";
import { collectAnswers, readInputRequests } from "./questions.ts";
import type { Send } from "./send.ts";

// The two eras have different forms of task. For a client that does not know a server's form, Madang is the task's
// client, and the client sees a plain call.

const MIN_POLL_MS = 100;
const MAX_POLL_MS = 5000;
const CANCEL_TIMEOUT_MS = 3000;

/** Calls a tool as a task of 2025-11-25, and waits for its result. The task's questions come during that wait. */
export async function runAsTask(send: Send, params: JsonObject, signal: AbortSignal): Promise<Outcome> {
  const created = await send("tools/call", { ...params, task: {} });
  if (created.kind !== "result" || !isJsonObject(created.result.task)) return created;
  const { taskId } = created.result.task;
  try {
    return await send("tasks/result", { taskId });
  } finally {
    if (signal.aborted) await cancelTask(send, taskId);
  }
}

/** Polls a task of 2026 until it ends, and puts its questions to the client. A task that is given up is cancelled. */
export async function followTask(
  context: RequestContext,
  connection: Connection,
  send: Send,
  created: JsonObject,
): Promise<Outcome> {
  const { taskId } = created;
  const answered = new Set<string>();
  const startedAt = Date.now();
  let task = created;
  try {
    while (Date.now() - startedAt < LIMITS.callMs) {
      const polled = await send("tasks/get", { taskId });
      if (polled.kind !== "result") return polled;
      task = polled.result;
      if (hasEnded(task)) return outcomeOf(task);
      const requests = readInputRequests(task)?.filter(([key]) => !answered.has(key));
      if (requests?.length === 0) {
        await sleep(pollDelay(task, Date.now() - startedAt), context.signal);
        continue;
      }
      const inputResponses = requests && (await collectAnswers(context, connection, requests));
      if (!inputResponses) return abandonUnanswered(context, requests ?? []);
      for (const key of Object.keys(inputResponses)) answered.add(key);
      const updated = await send("tasks/update", { taskId, inputResponses });
      if (updated.kind !== "result") return updated;
    }
    return abandon(explain("unfinished_after_minutes", { minutes: LIMITS.callMs / 60_000 }));
  } finally {
    if (!hasEnded(task)) await cancelTask(send, taskId);
  }
}

function hasEnded({ status }: JsonObject): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

function outcomeOf({ status, statusMessage, result, error }: JsonObject): Outcome {
  if (isJsonObject(result)) return { kind: "result", result };
  const { code, message = statusMessage, data } = isJsonObject(error) ? error : {};
  const quote = typeof message === "string" ? truncate(message, 4000) : "";
  const ended = abandon(explain("gateway_task_ended", { status: String(status), quote }));
  return isJsonNumber(code)
    ? { ...ended, rpcError: { code: toDouble(code), message: quote, data, status: 200 } }
    : ended;
}

/** A long task is polled less and less often, whatever its server suggests, since each poll costs a subrequest. */
function pollDelay({ pollIntervalMs }: JsonObject, elapsedMs: number): number {
  const suggested = isJsonNumber(pollIntervalMs) ? toDouble(pollIntervalMs) : 1000;
  return Math.min(Math.max(suggested, MIN_POLL_MS, elapsedMs / 20), MAX_POLL_MS);
}

async function cancelTask(send: Send, taskId: unknown): Promise<void> {
  await send("tasks/cancel", { taskId }, { signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) }).catch(() => {});
}
