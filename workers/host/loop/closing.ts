import { failedResult, type ToolResult } from "../../contract/mcp.ts";
import type { Journal } from "./ports.ts";
import { settleCall } from "./results.ts";
import type { Call, Ending } from "./turn.ts";

const UNFINISHED: Record<Call["state"], ToolResult> = {
  ready: failedResult("The turn ended before this call began. The tool did not run.", "not_run"),
  waiting: failedResult("Declined: the turn ended before the user answered. The tool did not run.", "not_run"),
  started: failedResult("The turn ended while this call was running. Its outcome is unknown.", "outcome_unknown"),
};

export function pauseTurn(journal: Journal): void {
  const requests = journal.turn.calls.flatMap((call) => call.questions.map(({ request }) => request));
  journal.close({ type: "input_required", requests });
}

/** Every call gets its result first: a provider refuses a history in which one has none. */
export function endTurn(journal: Journal, ending: Ending): void {
  const { turn } = journal;
  turn.ending = ending;
  for (const call of [...turn.calls]) settleCall(journal, call, UNFINISHED[call.state]);
  journal.close(
    typeof ending === "string"
      ? { type: "complete", turnId: turn.id, reason: ending, usage: turn.usage }
      : { type: "error", ...ending },
  );
}
