import type { StoreEntry } from "../contract/backup/steps.ts";
import type { TurnError } from "../contract/events.ts";
import { parseJson } from "../contract/json.ts";
import type { CaseResult, ReportedCase, TestReport, TestRun } from "../contract/market/evals.ts";
import { type JsonStore, sortableKey } from "../platform/storage/json-store.ts";
import type { PlannedCase, RunPlan } from "./plan.ts";
import { addTrial, emptyResult, findConfusions } from "./scoring.ts";
import type { TrialResult } from "./trial.ts";

/** How many runs are kept. An older run is kept too while the newest run is compared with its scores. */
const KEPT_RUNS = 20;
const MAX_NOTICES = 20;

/** The part of a plan that is needed only while its run is running. It is stored under the key "work". */
export interface ActiveRun extends Pick<RunPlan, "serverId" | "ownerId" | "offered" | "repeats"> {
  number: number;
}

// A run's summary and each of its cases are stored apart, so that a trial rewrites only what it changes.
const runKey = (number: number): string => `run:${sortableKey(number)}`;
const casesPrefix = (number: number): string => `case:${sortableKey(number)}:`;

/** Lists the runs, newest first. Only the first can be running. */
export function listRuns(store: JsonStore): TestRun[] {
  return Array.from(store.list<TestRun>({ prefix: "run:", reverse: true }), ({ value }) => value);
}

export function readRunCases(store: JsonStore, number: number): ReportedCase[] {
  return Array.from(store.list<ReportedCase>({ prefix: casesPrefix(number) }), ({ value }) => value);
}

export function readReport(store: JsonStore, run: TestRun): TestReport {
  const cases = readRunCases(store, run.number);
  return { ...run, cases, confusions: findConfusions(run.server, cases) };
}

export function readActiveRun(store: JsonStore): ActiveRun | undefined {
  return store.get("work");
}

/** Stores a new run with empty results and the earlier scores to compare with, and deletes the oldest runs. */
export function createRun(store: JsonStore, { cases, offered, serverId, ownerId, ...plan }: RunPlan): TestRun {
  const past = listRuns(store);
  const number = (past[0]?.number ?? 0) + 1;
  const earlier = findEarlierScores(store, past, plan);
  const compared = new Set<number>();
  for (const [index, testCase] of cases.entries()) {
    const results = plan.models.map((model) => {
      const found = earlier.get(scoreKey(testCase, model));
      if (found) compared.add(found.number);
      return emptyResult(model, testCase.expected, found?.score ?? null);
    });
    store.put(casesPrefix(number) + sortableKey(index), { ...testCase, results });
  }
  for (const old of past.slice(KEPT_RUNS - 1).filter((run) => !compared.has(run.number))) {
    store.delete(runKey(old.number));
    store.clear(casesPrefix(old.number));
  }

  const run: TestRun = {
    ...plan,
    number,
    status: "running",
    error: null,
    progress: { done: 0, total: cases.length * plan.models.length * plan.repeats },
    score: { passed: 0, answered: 0 },
    modelFailures: 0,
    notices: [],
    usage: { inputTokens: 0, outputTokens: 0 },
    createdAt: new Date().toISOString(),
    endedAt: null,
  };
  store.put(runKey(number), run);
  store.put("work", { number, serverId, ownerId, offered, repeats: plan.repeats } satisfies ActiveRun);
  return run;
}

/** Identifies a case and a model across runs. The key is the case's content, so an edited case counts as a new one. */
function scoreKey({ server, prompt, expected }: PlannedCase, model: string): string {
  return JSON.stringify([server, prompt, expected, model]);
}

/**
 * Finds the newest score of each case and model on an earlier revision. A run with similar servers is compared only
 * with other such runs, and a run without them likewise.
 */
function findEarlierScores(
  store: JsonStore,
  past: TestRun[],
  { revision, similar }: Pick<RunPlan, "revision" | "similar">,
) {
  const scores = new Map<string, { number: number; score: CaseResult["before"] }>();
  const comparable = past.filter((run) => run.revision < revision && !run.similar === !similar);
  for (const run of comparable.toReversed()) {
    for (const testCase of readRunCases(store, run.number)) {
      for (const { model, passed, answered } of testCase.results.filter((result) => result.answered > 0)) {
        const score = { revision: run.revision, passed, answered };
        scores.set(scoreKey(testCase, model), { number: run.number, score });
      }
    }
  }
  return scores;
}

/** Adds a trial to its case and to the run's totals in one transaction, so a restart resumes from here. */
export function recordTrial(
  store: JsonStore,
  number: number,
  at: { index: number; model: string },
  trial: TrialResult,
): void {
  const key = casesPrefix(number) + sortableKey(at.index);
  const [run, testCase] = [store.get<TestRun>(runKey(number)), store.get<ReportedCase>(key)];
  const previous = testCase?.results.find(({ model }) => model === at.model);
  if (!run || !testCase || !previous) throw new Error(`Run ${number} has no case ${at.index} for ${at.model}.`);

  const result = addTrial(previous, testCase, trial.outcome);
  store.put(key, { ...testCase, results: testCase.results.map((each) => (each === previous ? result : each)) });

  run.progress.done++;
  if ("code" in trial.outcome) run.modelFailures++;
  else if (testCase.server === run.server) {
    run.score.answered++;
    run.score.passed += result.passed - previous.passed;
    if (result.repaired !== previous.repaired) run.score.repaired = (run.score.repaired ?? 0) + 1;
  }
  for (const { inputTokens, outputTokens } of trial.usages) {
    run.usage.inputTokens += inputTokens;
    run.usage.outputTokens += outputTokens;
  }
  const distinct = new Map([...run.notices, ...trial.notices].map((notice) => [JSON.stringify(notice), notice]));
  store.put(runKey(number), { ...run, notices: [...distinct.values()].slice(0, MAX_NOTICES) });
}

/** Ends the running run, if there is one. Its results so far are kept. */
export function endRun(store: JsonStore, ending: "done" | "stopped" | TurnError): void {
  const [run] = listRuns(store);
  if (run?.status !== "running") return;
  const [status, error] = typeof ending === "string" ? [ending, null] : ["failed", ending];
  store.put(runKey(run.number), { ...run, status, error, endedAt: new Date().toISOString() });
  store.delete("work");
}

/** Lists the runs after the key `after`, each with its cases as one entry. One that is running is listed as stopped. */
export function* backUpRuns(store: JsonStore, after: string | null): Iterable<StoreEntry> {
  for (const run of listRuns(store).reverse()) {
    const key = runKey(run.number);
    if (after !== null && key <= after) continue;
    const ending = run.status === "running" && { status: "stopped", endedAt: new Date().toISOString() };
    yield { key, value: JSON.stringify({ run: { ...run, ...ending }, cases: readRunCases(store, run.number) }) };
  }
}

export function restoreRuns(store: JsonStore, entries: StoreEntry[]): void {
  for (const { value } of entries) {
    const { run, cases }: { run: TestRun; cases: ReportedCase[] } = parseJson(String(value));
    store.put(runKey(run.number), run);
    for (const [index, testCase] of cases.entries()) store.put(casesPrefix(run.number) + sortableKey(index), testCase);
  }
}
