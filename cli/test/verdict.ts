import type { CaseResult, TestReport } from "../../workers/contract/market/evals.ts";
import { CliError } from "../errors.ts";

export function isBelowThreshold({ passed, answered }: CaseResult, threshold: number): boolean {
  return answered > 0 && passed / answered < threshold;
}

/**
 * Decides whether a run passed, counting only the server's own cases. A run that leaves one of them unmeasured gives a
 * `CliError`, and never passes.
 */
export function decideVerdict(report: TestReport, threshold: number): "passed" | "failed" | CliError {
  const { status, error, cases } = report;
  if (error) return new CliError(["The run ended early.", error.message, error.hint].filter(Boolean).join(" "));
  if (status !== "done") return new CliError("The run was stopped.");
  const results = cases.filter(({ server }) => server === report.server).flatMap(({ results }) => results);
  if (results.some((result) => isBelowThreshold(result, threshold))) return "failed";
  const unanswered = results.find(({ answered }) => answered === 0);
  return unanswered ? new CliError(`${unanswered.model} gave no answer to a case, so there is no verdict.`) : "passed";
}
