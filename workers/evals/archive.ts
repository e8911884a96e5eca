import type { CaseResult, ReportedCase, TestReport, TestRun } from "../contract/evals.ts";
import type { TurnError } from "../contract/events.ts";
import { type Shelf, sortable } from "../platform/shelf.ts";
import type { Plan, PlannedCase } from "./plan.ts";
import { confusionsOf, emptyResult, tally } from "./scoring.ts";
import type { Trial } from "./trial.ts";

/** Besides these, a run stays while the newest one is compared with it. */
const KEPT_RUNS = 20;
const MOST_NOTICES = 20;

/** What only the running run needs. */
export interface Work extends Pick<Plan, "serverId" | "ownerId" | "offered" | "repeats"> {
  number: number;
}

// A run's summary and each of its cases are stored apart, so that a trial rewrites only what it changes.
const runKey = (number: number): string => `run:${sortable(number)}`;
const casesKey = (number: number): string => `case:${sortable(number)}:`;

/** Newest first. Only the first can be running. */
export function listRuns(shelf: Shelf): TestRun[] {
  return Array.from(shelf.list<TestRun>({ prefix: "run:", reverse: true }), ({ value }) => value);
}

export function readCases(shelf: Shelf, number: number): ReportedCase[] {
  return Array.from(shelf.list<ReportedCase>({ prefix: casesKey(number) }), ({ value }) => value);
}

export function readReport(shelf: Shelf, run: TestRun): TestReport {
  const cases = readCases(shelf, run.number);
  return { ...run, cases, confusions: confusionsOf(run.server, cases) };
}

export function readWork(shelf: Shelf): Work | undefined {
  return shelf.get("work");
}

export function openRun(shelf: Shelf, { cases, offered, serverId, ownerId, ...plan }: Plan): TestRun {
  const past = listRuns(shelf);
  const number = (past[0]?.number ?? 0) + 1;
  const earlier = earlierScores(shelf, past, plan);
  const compared = new Set<number>();
  for (const [index, testCase] of cases.entries()) {
    const results = plan.models.map((model) => {
      const found = earlier.get(scoreKey(testCase, model));
      if (found) compared.add(found.number);
      return emptyResult(model, testCase.expected, found?.score ?? null);
    });
    shelf.put(casesKey(number) + sortable(index), { ...testCase, results });
  }
  for (const old of past.slice(KEPT_RUNS - 1).filter((run) => !compared.has(run.number))) {
    shelf.delete(runKey(old.number));
    shelf.clear(casesKey(old.number));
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
  shelf.put(runKey(number), run);
  shelf.put("work", { number, serverId, ownerId, offered, repeats: plan.repeats } satisfies Work);
  return run;
}

/** A case that was edited is another case. */
function scoreKey({ server, prompt, expected }: PlannedCase, model: string): string {
  return JSON.stringify([server, prompt, expected, model]);
}

/** The newest score of each case and model on an earlier revision. Runs among similar servers are a class apart. */
function earlierScores(shelf: Shelf, past: TestRun[], { revision, similar }: Pick<Plan, "revision" | "similar">) {
  const scores = new Map<string, { number: number; score: CaseResult["before"] }>();
  const comparable = past.filter((run) => run.revision < revision && !run.similar === !similar);
  for (const run of comparable.toReversed()) {
    for (const testCase of readCases(shelf, run.number)) {
      for (const { model, passed, answered } of testCase.results.filter((result) => result.answered > 0)) {
        const score = { revision: run.revision, passed, answered };
        scores.set(scoreKey(testCase, model), { number: run.number, score });
      }
    }
  }
  return scores;
}

/** The checkpoint: the case and the run's totals change in one transaction. */
export function recordTrial(shelf: Shelf, number: number, at: { index: number; model: string }, trial: Trial): void {
  const key = casesKey(number) + sortable(at.index);
  const [run, testCase] = [shelf.get<TestRun>(runKey(number)), shelf.get<ReportedCase>(key)];
  const previous = testCase?.results.find(({ model }) => model === at.model);
  if (!run || !testCase || !previous) throw new Error(`Run ${number} has no case ${at.index} for ${at.model}.`);

  const result = tally(previous, testCase, trial.outcome);
  shelf.put(key, { ...testCase, results: testCase.results.map((each) => (each === previous ? result : each)) });

  run.progress.done++;
  if ("code" in trial.outcome) run.modelFailures++;
  else if (testCase.server === run.server) {
    run.score.answered++;
    run.score.passed += result.passed - previous.passed;
  }
  for (const { inputTokens, outputTokens } of trial.usages) {
    run.usage.inputTokens += inputTokens;
    run.usage.outputTokens += outputTokens;
  }
  const distinct = new Map([...run.notices, ...trial.notices].map((notice) => [JSON.stringify(notice), notice]));
  shelf.put(runKey(number), { ...run, notices: [...distinct.values()].slice(0, MOST_NOTICES) });
}

/** Ends the running run, if there is one. What it has measured stays. */
export function closeRun(shelf: Shelf, ending: "done" | "stopped" | TurnError): void {
  const [run] = listRuns(shelf);
  if (run?.status !== "running") return;
  const [status, error] = typeof ending === "string" ? [ending, null] : ["failed", ending];
  shelf.put(runKey(run.number), { ...run, status, error, endedAt: new Date().toISOString() });
  shelf.delete("work");
}
