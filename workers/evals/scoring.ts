import { isJsonObject } from "../contract/json.ts";
import type { CaseResult, Confusion, Expectation, Miss, ReportedCase } from "../contract/market/evals.ts";
import { isSameJson } from "../contract/numbers.ts";
import { truncate } from "../platform/text.ts";
import type { PlannedCase } from "./plan.ts";
import type { ChosenCall, TrialAnswer, TrialResult } from "./trial.ts";

const EXCERPT_CHARACTERS = 400;

export function emptyResult(model: string, expected: Expectation, before: CaseResult["before"]): CaseResult {
  return {
    model,
    answered: 0,
    passed: 0,
    rightTool: 0,
    validArguments: expected.type === "none" ? null : 0,
    expectedArguments: expected.type === "tool" && expected.arguments ? 0 : null,
    misses: [],
    failures: null,
    before,
  };
}

export function countTrials({ answered, failures }: CaseResult): number {
  return answered + (failures?.count ?? 0);
}

/** Returns `result` with one more trial counted in it. */
export function addTrial(result: CaseResult, testCase: PlannedCase, outcome: TrialResult["outcome"]): CaseResult {
  if ("code" in outcome) return { ...result, failures: { count: (result.failures?.count ?? 0) + 1, error: outcome } };
  const { rightTool, valid, matching, miss, repairExample } = judgeAnswer(testCase, outcome);
  const increment = (count: number | null, met: boolean) => (count === null ? null : count + Number(met));
  return {
    ...result,
    answered: result.answered + 1,
    passed: result.passed + Number(!miss),
    ...(repairExample && {
      repaired: (result.repaired ?? 0) + 1,
      repairExample: result.repairExample ?? repairExample,
    }),
    rightTool: result.rightTool + Number(rightTool),
    validArguments: increment(result.validArguments, valid),
    expectedArguments: increment(result.expectedArguments, matching),
    misses: miss ? mergeCounts([...result.misses, miss], ({ kind, chosen }) => [kind, chosen]) : result.misses,
  };
}

interface TrialVerdict {
  rightTool: boolean;
  valid: boolean;
  matching: boolean;
  /** How the answer went wrong, or null if it passed. */
  miss: Miss | null;
  /** It is set if the answer passed with a call that was repaired. */
  repairExample?: CaseResult["repairExample"];
}

/** An answer with several calls is judged by its best one. */
function judgeAnswer({ server, expected }: PlannedCase, { calls, text }: TrialAnswer): TrialVerdict {
  const ownCalls = calls.filter((call) => call.offered && call.server === server);
  const wrongChoice = (call: ChosenCall | undefined): TrialVerdict => {
    const miss = call
      ? createMiss(call.offered ? "wrong_tool" : "unknown_tool", call)
      : createMiss("no_tool", null, text);
    return { rightTool: false, valid: false, matching: false, miss };
  };
  if (expected.type === "none")
    return ownCalls[0] ? wrongChoice(ownCalls[0]) : { ...wrongChoice(undefined), rightTool: true, miss: null };

  const wanted = (expected.type === "tool" && expected.arguments) || {};
  const verdicts = ownCalls
    .filter(({ tool }) => expected.type === "any" || tool === expected.tool)
    .map((call): TrialVerdict => {
      const [valid, matching] = [call.refusal === null, matchesExpected(call.arguments, wanted)];
      const miss = createMiss(valid ? "other_arguments" : "invalid_arguments", call, call.refusal);
      if (!valid || !matching) return { rightTool: true, valid, matching, miss };
      const { repairs, original } = call;
      const repairExample = repairs && original && { repairs, ...original, arguments: excerpt(original.arguments) };
      return { rightTool: true, valid, matching, miss: null, repairExample };
    });
  return (
    verdicts.find(({ miss, repairExample }) => !miss && !repairExample) ??
    verdicts.find(({ miss }) => !miss) ??
    verdicts.find(({ valid }) => valid) ??
    verdicts[0] ??
    wrongChoice(calls[0])
  );
}

function createMiss(kind: Miss["kind"], call: ChosenCall | null, detail: string | null = null): Miss {
  return {
    kind,
    chosen: call && { server: call.server, tool: call.tool },
    arguments: call && excerpt(call.original?.arguments ?? JSON.stringify(call.arguments)),
    detail: detail ? excerpt(detail) : null,
    count: 1,
  };
}

function excerpt(text: string): string {
  return text.length > EXCERPT_CHARACTERS ? `${truncate(text, EXCERPT_CHARACTERS)}…` : text;
}

/** Compares arguments with the expected ones. Objects may have extra keys at any depth. All else must be equal in value. */
function matchesExpected(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    const sameLength = Array.isArray(actual) && actual.length === expected.length;
    return sameLength && expected.every((item, index) => matchesExpected(actual[index], item));
  }
  if (!isJsonObject(expected)) return isSameJson(actual, expected);
  return (
    isJsonObject(actual) &&
    Object.entries(expected).every(([key, value]) => Object.hasOwn(actual, key) && matchesExpected(actual[key], value))
  );
}

/**
 * Finds the tools that got calls meant for other tools. Confusions that do not involve the tested server are left out.
 */
export function findConfusions(tested: string, cases: ReportedCase[]): Confusion[] {
  const all = cases.flatMap(({ server, expected, results }) => {
    if (expected.type === "none") return [];
    const meant = { server, tool: expected.type === "tool" ? expected.tool : null };
    return results
      .flatMap(({ misses }) => misses)
      .flatMap(({ kind, chosen, count }) => (kind === "wrong_tool" && chosen ? { meant, chosen, count } : []));
  });
  const involved = all.filter(({ meant, chosen }) => meant.server === tested || chosen.server === tested);
  return mergeCounts(involved, ({ meant, chosen }) => [meant, chosen]);
}

/** Merges the items of each kind into the first of them, summing their counts. The most frequent kind comes first. */
function mergeCounts<Item extends { count: number }>(items: Item[], kindOf: (item: Item) => unknown): Item[] {
  const kinds = new Map<string, Item>();
  for (const item of items) {
    const kind = JSON.stringify(kindOf(item));
    const first = kinds.get(kind);
    kinds.set(kind, first ? { ...first, count: first.count + item.count } : item);
  }
  return [...kinds.values()].sort((a, b) => b.count - a.count);
}
