// Every screen takes the status of a call and of a turn from here. Both depend only on what the server keeps, so a
// turn looks the same while it streams, after a reload and in another tab.
import type { ToolResultContent } from "../../workers/contract/chat/records.ts";
import { mayHaveWritten } from "../../workers/contract/chat/turns.ts";
import { callsOf, type DisplayCall, type DisplayTurn } from "./turn.ts";

export type TurnStatus = "running" | "waiting" | "done" | "empty" | "stopped" | "step_limit" | "length" | "failed";

export type CallStatus =
  | "queued"
  | "running"
  | "waiting"
  | "done"
  | "failed"
  | "declined"
  | "lapsed"
  | "stopped"
  | "not_run"
  | "outcome_unknown";

/** A turn is `empty` if the model ended it without a word after its last call. */
export function turnStatus({ ending, message, parts }: DisplayTurn): TurnStatus {
  if (!ending) return "running";
  if (ending.type !== "complete") return ending.type === "error" ? "failed" : "waiting";
  if (ending.reason !== "done" || !message) return ending.reason;
  const last = parts.findLast((part) => part.type === "tool_call" || (part.type === "text" && part.text.trim()));
  return last?.type === "text" ? "done" : "empty";
}

export function callStatus({ callId, result, waiting, progress, task }: DisplayCall, turn: DisplayTurn): CallStatus {
  if (result) return resultStatus(result);
  if (turn.ending && turn.ending.type !== "input_required") return "outcome_unknown";
  if (waiting || turn.requests.some((request) => request.callId === callId)) return "waiting";
  return progress || task ? "running" : "queued";
}

function resultStatus({ inputRequest, cause, problem, isError }: ToolResultContent): CallStatus {
  // After a decline, a `problem` is a failure of its own. After a lapse, it is the timeout that ended the wait.
  if (inputRequest === "lapsed" || (inputRequest === "declined" && !problem)) return inputRequest;
  if (cause === "declined" || cause === "stopped" || cause === "not_run" || cause === "outcome_unknown") return cause;
  return isError ? "failed" : "done";
}

/** Lists the calls that may have changed something. A server may have begun its work before it asked the user. */
export function writesOf(turn: DisplayTurn): DisplayCall[] {
  return callsOf(turn).filter(({ callId, result, task }) =>
    result
      ? mayHaveWritten(result)
      : task || turn.requests.some((request) => request.callId === callId && request.kind !== "approval"),
  );
}
