import { explainedResult, type ToolResult } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { TaskOutcome } from "../../mcp/methods/tasks.ts";
import type { CallTask, PendingCall, TurnState } from "../store/checkpoint.ts";
import type { Journal } from "../store/journal.ts";
import { recordCallResult } from "./call-results.ts";
import { findConnection, type Run } from "./run.ts";

/** A task is polled no more often than this share of its age, so that a long one costs few polls. */
const POLL_SHARE_OF_AGE = 0.05;
const MAX_POLL_MS = 60_000;

/** Puts a call to sleep until its task's next poll, or gives the task up if its time is over. */
export async function sleepUntilPoll(
  run: Run,
  call: PendingCall,
  { continuation, pollMs, message, problem }: TaskOutcome,
  sentAt: number,
): Promise<void> {
  const { journal, toolbox } = run;
  const now = Date.now();
  const limitMs = toolbox.taskLimitMs;
  const isNew = !call.task;
  call.task ??= { startedAt: sentAt, limitMs, expiresAt: now + limitMs, pollAt: now };
  call.continuation = continuation;
  const { task } = call;
  if (now >= task.expiresAt) {
    const explanation = explain("task_timed_out", { minutes: Number((task.limitMs / 60_000).toPrecision(3)) });
    return giveUp(run, call, explainedResult(explanation, "outcome_unknown"));
  }

  const status = problem ? explain("task_poll_failed", { cause: problem }) : { message };
  if (isNew || status.message !== task.message) reportTask(journal, call.callId, task, status);
  const waitMs = Math.max(pollMs, Math.min((now - task.startedAt) * POLL_SHARE_OF_AGE, MAX_POLL_MS));
  task.pollAt = Math.min(Math.round(now + waitMs), task.expiresAt);
  call.state = "sleeping";
  journal.commit();
  run.onSleep();
}

/** Tells readers that a task goes on after the user's answer. Its time limit starts again, as the wait was not its own. */
export function resumeTask(journal: Journal, callId: string, task: CallTask): void {
  task.expiresAt = Date.now() + task.limitMs;
  reportTask(journal, callId, task, {});
}

function reportTask(journal: Journal, callId: string, task: CallTask, status: Partial<Explanation>): void {
  const { message, reason, values } = status;
  task.message = message;
  const expiresAt = new Date(task.expiresAt).toISOString();
  journal.emit({ type: "progress", stage: "task", callId, message, reason, values, expiresAt });
}

/** Ends a call that its server has not ended, and cancels its task if it has one. */
export async function giveUp(run: Run, call: PendingCall, result: ToolResult): Promise<void> {
  const { journal, toolbox } = run;
  const connection = findConnection(toolbox, call.server);
  if (call.task && call.continuation && connection) {
    await toolbox.cancelTask(connection, call.callId, call.continuation);
  }
  if (journal.turn.calls.includes(call)) recordCallResult(journal, call, result);
}

export function hasTasks({ calls }: TurnState): boolean {
  return calls.some(({ task }) => task);
}

/** Cancels the tasks of a turn that is ending before them. */
export async function cancelTasks(run: Run): Promise<void> {
  const { calls, ending } = run.journal.turn;
  const result = explainedResult(explain("task_stopped"), ending === "stopped" ? "stopped" : "outcome_unknown");
  await Promise.all(calls.filter(({ task }) => task).map((call) => giveUp(run, call, result)));
}

/** Whether a sleeping call's task would be lost with the run. An HTTP+SSE session ends when its stream is closed. */
export function needsOpenStream({ toolbox }: Run, { state, server }: PendingCall): boolean {
  return state === "sleeping" && findConnection(toolbox, server)?.protocol?.transport === "sse";
}
