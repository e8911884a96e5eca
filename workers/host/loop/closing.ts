import { failedResult, type ToolResult } from "../../contract/mcp.ts";
import type { Journal } from "./ports.ts";
import { recordCallResult } from "./results.ts";
import type { PendingCall, TurnOutcome } from "./turn-state.ts";

const UNFINISHED_RESULTS: Record<PendingCall["state"], ToolResult> = {
  ready: failedResult("The turn ended before this call began. The tool did not run.", "not_run"),
  waiting: failedResult("Declined: the turn ended before the user answered. The tool did not run.", "not_run"),
  started: failedResult("The turn ended while this call was running. Its outcome is unknown.", "outcome_unknown"),
};

/** Closes the event stream with the open input requests. An answer resumes the turn. */
export function pauseTurn(journal: Journal): void {
  const requests = journal.turn.calls.flatMap((call) => call.questions.map(({ request }) => request));
  journal.close({ type: "input_required", requests });
}

/** Ends the turn. Each pending call first gets a result, because providers reject a history with an unanswered call. */
export function endTurn(journal: Journal, ending: TurnOutcome): void {
  const { turn } = journal;
  turn.ending = ending;
  for (const call of [...turn.calls]) recordCallResult(journal, call, UNFINISHED_RESULTS[call.state]);
  journal.close(
    typeof ending === "string"
      ? { type: "complete", turnId: turn.id, reason: ending, usage: turn.usage }
      : { type: "error", ...ending },
  );
}
