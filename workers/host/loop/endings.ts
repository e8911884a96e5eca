import type { PendingCall, TurnOutcome } from "../store/checkpoint.ts";
import type { Journal } from "../store/journal.ts";
import { recordCallResult, unfinishedResult } from "./call-results.ts";

/** Closes the event stream with the open input requests. An answer resumes the turn. */
export function pauseTurn(journal: Journal): void {
  const requests = journal.turn.calls.flatMap((call) => call.questions.map(({ request }) => request));
  journal.close({ type: "input_required", requests });
}

/** Tells readers that a call runs again, if its server held it open for questions and the last of those has closed. */
export function reportResumed(journal: Journal, { callId, state, questions }: PendingCall): void {
  if (state === "started" && questions.length === 0) journal.emit({ type: "progress", stage: "tool", callId });
}

/** Ends the turn. Each pending call first gets a result, because providers reject a history with an unanswered call. */
export function endTurn(journal: Journal, ending: TurnOutcome): void {
  const { turn } = journal;
  turn.ending = ending;
  for (const call of [...turn.calls]) recordCallResult(journal, call, unfinishedResult(call));
  journal.close(
    typeof ending === "string"
      ? { type: "complete", turnId: turn.id, reason: ending, usage: turn.usage }
      : { type: "error", ...ending },
  );
}
