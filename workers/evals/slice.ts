import { listModelChoices, type ModelChoice, openModelChoice } from "../accounts/model-keys/model-choices.ts";
import { findActiveUser } from "../accounts/principals.ts";
import type { TurnError } from "../contract/events.ts";
import type { ReportedCase } from "../contract/market/evals.ts";
import { explain } from "../contract/reasons/explain.ts";
import { settingsOf } from "../platform/settings.ts";
import type { JsonStore } from "../platform/storage/json-store.ts";
import { findManagedServers } from "../registry/revisions/offers.ts";
import { type ActiveRun, endRun, readRunCases, recordTrial } from "./run-store.ts";
import { countTrials } from "./scoring.ts";
import { runTrial, type TrialResult } from "./trial.ts";

/** A Worker invocation may wait on six connections at once, and calls to the ledger need some of them. */
const PARALLEL_TRIALS = 4;
/**
 * A slice is the part of a test run that one alarm does. These limits, with a trial's own, keep it far below an alarm's
 * limits on subrequests, CPU time and duration (15 minutes).
 */
const SLICE_TRIALS = 24;
const SLICE_MS = 60_000;

const MODEL_REMOVED: TurnError = { ...explain("run_model_gone"), retryable: false };

/** Lists the remaining trials round by round, so a run that ends early has tried every case about equally often. */
function pendingTrials(cases: ReportedCase[], repeats: number) {
  return Array.from({ length: repeats }, (_, round) =>
    cases.flatMap(({ prompt, results }, index) =>
      results.filter((result) => countTrials(result) <= round).map(({ model }) => ({ index, prompt, model })),
    ),
  ).flat();
}

/** A run spends its starter's keys and quota, so it ends once they have been deactivated or no longer own the server. */
async function isStillAllowed(env: Env, { ownerId, serverId }: ActiveRun): Promise<boolean> {
  const starter = await findActiveUser(env, ownerId);
  return starter !== undefined && (await findManagedServers(env, ownerId, [serverId])).has(serverId);
}

/**
 * Runs the next slice of a test run, and ends the run if it is finished. It writes nothing once `signal` has aborted.
 */
export async function runSlice(env: Env, store: JsonStore, activeRun: ActiveRun, signal: AbortSignal): Promise<void> {
  const pending = pendingTrials(readRunCases(store, activeRun.number), activeRun.repeats);
  const queue = pending.slice(0, SLICE_TRIALS);
  // The models are read for each slice and never stored, so a new cap or a deleted key takes effect during the run.
  const [choices, mayGoOn] = await Promise.all([
    listModelChoices(env, activeRun.ownerId),
    isStillAllowed(env, activeRun),
  ]);
  if (signal.aborted) return;
  if (!mayGoOn) return endRun(store, "stopped");
  const options = { offered: activeRun.offered, toolShare: settingsOf(env).TOOL_SEARCH_SHARE, signal };
  const startDeadline = Date.now() + SLICE_MS;
  let recorded = 0;
  let overQuota: TurnError | undefined;

  async function runTrialWith(choice: ModelChoice | undefined, prompt: string): Promise<TrialResult> {
    if (!choice) return { outcome: MODEL_REMOVED, usages: [], notices: [] };
    return runTrial(await openModelChoice(env, choice), prompt, options);
  }

  async function consumeQueue(): Promise<void> {
    for (let next = queue.shift(); next && !signal.aborted && !overQuota; next = queue.shift()) {
      const { model, prompt } = next;
      const trial = await runTrialWith(
        choices.find(({ id }) => id === model),
        prompt,
      );
      if (signal.aborted) return;
      if ("code" in trial.outcome && trial.outcome.code === "quota_exceeded") {
        overQuota = trial.outcome;
        return;
      }
      recordTrial(store, activeRun.number, next, trial);
      recorded++;
      if (Date.now() > startDeadline) return;
    }
  }

  await Promise.all(Array.from({ length: PARALLEL_TRIALS }, consumeQueue));
  if (signal.aborted) return;
  // A trial can be refused only because parallel trials had reserved the quota. So the quota counts as spent only when
  // the whole slice recorded no trial.
  if (overQuota && recorded === 0) endRun(store, overQuota);
  else if (recorded === pending.length) endRun(store, "done");
}
