import type { TurnError } from "../../contract/events.ts";
import { failedResult } from "../../contract/mcp.ts";
import { endTurn } from "./closing.ts";
import type { Journal } from "./ports.ts";
import { recordCallResult } from "./results.ts";

/**
 * The most restarts that a turn recovers from. The count is never reset during a turn, so a turn that crashes its
 * object is not paid for again and again.
 */
export const MAX_RECOVERIES = 5;

const OUTCOME_UNKNOWN =
  "Madang restarted while this call was running, so its outcome is unknown: the tool may or may not have taken effect. " +
  "It was not sent again.";

export function recoveryFailed(message: string): TurnError {
  return {
    code: "recovery_failed",
    message,
    hint: "What was said so far is kept. Send the message again.",
    retryable: true,
  };
}

/** Repairs a turn that a restart interrupted, and returns whether it goes on. Started calls are not sent again. */
export function recoverTurn(journal: Journal): boolean {
  const { turn } = journal;
  turn.recoveries++;
  // Events after the last commit were lost. Only the unfinished model record can have streamed text among them, so
  // readers are told to discard it.
  journal.emit({ type: "discard", recordId: turn.draftId });
  journal.emit({ type: "progress", stage: "recovered", message: "Madang restarted, and the turn goes on." });
  for (const call of turn.calls.filter(({ state }) => state === "started")) {
    recordCallResult(journal, call, failedResult(OUTCOME_UNKNOWN, "outcome_unknown"));
  }
  if (turn.recoveries > MAX_RECOVERIES) {
    turn.ending ??= recoveryFailed(`The turn was interrupted more than ${MAX_RECOVERIES} times, so Madang gave it up.`);
  }
  if (turn.ending) endTurn(journal, turn.ending);
  else journal.commit();
  return !turn.ending;
}
