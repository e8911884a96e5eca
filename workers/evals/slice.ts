import { listModelChoices, type ModelChoice, openChoice } from "../accounts/model-choices.ts";
import type { ReportedCase } from "../contract/evals.ts";
import type { TurnError } from "../contract/events.ts";
import { settingsOf } from "../platform/settings.ts";
import type { Shelf } from "../platform/shelf.ts";
import { closeRun, readCases, recordTrial, type Work } from "./archive.ts";
import { trialsIn } from "./scoring.ts";
import { runTrial, type Trial } from "./trial.ts";

/** An invocation may have six connections waiting, and the ledger needs some. */
const PARALLEL_TRIALS = 4;
/** With a trial's own bounds, these keep a slice far inside an alarm's subrequests, CPU time and 15 minutes. */
const SLICE_TRIALS = 24;
const SLICE_MS = 60_000;

const MODEL_GONE: TurnError = {
  code: "model_failed",
  message: "This model was taken away while the run went on.",
  retryable: false,
};

/** Round by round, so that a run which ends early has asked every case about equally often. */
function pendingTrials(cases: ReportedCase[], repeats: number) {
  return Array.from({ length: repeats }, (_, round) =>
    cases.flatMap(({ prompt, results }, index) =>
      results.filter((result) => trialsIn(result) <= round).map(({ model }) => ({ index, prompt, model })),
    ),
  ).flat();
}

/** As much of a run as one invocation should do. It writes nothing once `signal` has aborted. */
export async function runSlice(env: Env, shelf: Shelf, work: Work, signal: AbortSignal): Promise<void> {
  const pending = pendingTrials(readCases(shelf, work.number), work.repeats);
  const queue = pending.slice(0, SLICE_TRIALS);
  // Read for each slice and never stored, so that a run follows a new cap or a deleted key.
  const choices = await listModelChoices(env, work.ownerId);
  const setting = { offered: work.offered, toolShare: settingsOf(env).TOOL_SEARCH_SHARE, signal };
  const lastStart = Date.now() + SLICE_MS;
  let recorded = 0;
  let overQuota: TurnError | undefined;

  async function ask(choice: ModelChoice | undefined, prompt: string): Promise<Trial> {
    if (!choice) return { outcome: MODEL_GONE, usages: [], notices: [] };
    return runTrial(await openChoice(env, choice), prompt, setting);
  }

  async function lane(): Promise<void> {
    for (let next = queue.shift(); next && !signal.aborted && !overQuota; next = queue.shift()) {
      const { model, prompt } = next;
      const trial = await ask(
        choices.find(({ id }) => id === model),
        prompt,
      );
      if (signal.aborted) return;
      if ("code" in trial.outcome && trial.outcome.code === "quota_exceeded") {
        overQuota = trial.outcome;
        return;
      }
      recordTrial(shelf, work.number, next, trial);
      recorded++;
      if (Date.now() > lastStart) return;
    }
  }

  await Promise.all(Array.from({ length: PARALLEL_TRIALS }, lane));
  if (signal.aborted) return;
  // The other lanes' reservations may have been what was in the way, so the quota is spent only when no trial fits.
  if (overQuota && recorded === 0) closeRun(shelf, overQuota);
  else if (recorded === pending.length) closeRun(shelf, "done");
}
