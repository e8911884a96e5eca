import { LIMITS } from "../../contract/limits.ts";
import { runCalls } from "./calls.ts";
import { endTurn, pauseTurn } from "./closing.ts";
import type { Run } from "./ports.ts";
import { runModelStep } from "./step.ts";

/**
 * The agent loop. It continues from the turn's checkpoint, and returns when the turn has ended or must wait for the
 * user.
 */
export async function runTurn(run: Run): Promise<void> {
  const { journal, model } = run;
  const { turn } = journal;
  if (turn.fresh && !turn.ending) await refreshServers(run);
  while (!turn.ending) {
    if (turn.calls.some((call) => call.state === "ready")) await runCalls(run);
    else if (turn.calls.length > 0) return pauseTurn(journal);
    else if (!model) turn.ending = "done";
    else if (turn.steps >= LIMITS.stepsPerTurn) turn.ending = "step_limit";
    else await runModelStep(run, model);
  }
  endTurn(journal, turn.ending);
}

async function refreshServers({ journal, toolbox, signal }: Run): Promise<void> {
  journal.emit({ type: "progress", stage: "refreshing" });
  const stopped = new Promise<string[]>((resolve) => signal.addEventListener("abort", () => resolve([])));
  for (const message of await Promise.race([toolbox.refresh(), stopped])) {
    journal.emit({ type: "progress", stage: "server_unavailable", message });
  }
  journal.turn.fresh = false;
}
