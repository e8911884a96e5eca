import { styleText } from "node:util";
import type { CaseResult, Expectation, Miss, ReportedCase, TestReport } from "../../workers/contract/market/evals.ts";
import { formatCount, toPrintableLine } from "../terminal.ts";
import { isBelowThreshold } from "./verdict.ts";

const MISSES: Record<Miss["kind"], string> = {
  no_tool: "called no tool",
  wrong_tool: "chose",
  unknown_tool: "made up",
  invalid_arguments: "sent invalid arguments to",
  other_arguments: "sent other arguments to",
};

export function describeReport(report: TestReport, threshold: number): string {
  const { server, cases, similar, notices, confusions, score, modelFailures } = report;
  const similarSlugs = similar?.map(({ slug }) => slug).join(", ");
  const remarks = [
    ...(similar ? [similarSlugs ? `Beside ${similarSlugs}` : "The market has no similar server."] : []),
    ...notices.map(({ model, message }) => `${describeModel(model)}: ${message}`),
    ...confusions.map(
      ({ meant, chosen, count }) => `${nameOf(chosen)} took ${formatCount(count, "call")} meant for ${nameOf(meant)}`,
    ),
  ];
  const repaired = score.repaired ? ` (${score.repaired} after a repair)` : "";
  const failures = modelFailures > 0 ? `, and ${formatCount(modelFailures, "model failure")}` : "";
  return [
    ...cases.filter((each) => each.server === server).map((each) => describeCase(each, threshold)),
    remarks.map(toPrintableLine).join("\n"),
    `${score.passed} of ${formatCount(score.answered, "answer")} passed${repaired}${failures}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeCase({ prompt, expected, results }: ReportedCase, threshold: number): string {
  const head = `${styleText("bold", toPrintableLine(prompt))} → ${toPrintableLine(describeExpectation(expected))}`;
  return [head, ...results.flatMap((result) => describeResult(result, threshold))].join("\n");
}

function describeExpectation(expected: Expectation): string {
  if (expected.type !== "tool") return expected.type === "any" ? "any tool" : "no tool";
  return expected.arguments ? `${expected.tool} ${JSON.stringify(expected.arguments)}` : expected.tool;
}

function describeResult(result: CaseResult, threshold: number): string[] {
  const { model, passed, answered, before, repaired, repairExample, misses, failures } = result;
  const mark = isBelowThreshold(result, threshold) ? styleText("red", "✗") : styleText("green", "✓");
  const counts = Object.entries({
    "right tool": result.rightTool,
    "valid arguments": result.validArguments,
    "expected arguments": result.expectedArguments,
  }).flatMap(([name, count]) => (count === null ? [] : `${name} ${count}`));
  const change = before ? `, was ${before.passed}/${before.answered} on revision ${before.revision}` : "";
  const notes = [
    ...(repairExample
      ? [
          `${repaired}× passed after a repair of ${repairExample.name} ${repairExample.arguments}`,
          ...repairExample.repairs.map(({ message }) => `   ${message}`),
        ]
      : []),
    ...misses.map(({ kind, chosen, count, detail, arguments: sent }) =>
      [`${count}× ${MISSES[kind]}`, chosen && nameOf(chosen), sent, detail && `(${detail})`].filter(Boolean).join(" "),
    ),
    ...(failures ? [`${failures.count}× the model failed: ${failures.error.message}`] : []),
  ];
  return [
    answered > 0
      ? `  ${mark} ${describeModel(model)}  ${passed}/${answered}${change}  (${counts.join(", ")})`
      : `  ${styleText("yellow", "?")} ${describeModel(model)}  no answer`,
    ...notes.map((note) => `      ${toPrintableLine(note)}`),
  ];
}

function describeModel(id: string): string {
  return id === "offline" ? "offline (a rule-based stand-in, not a language model)" : toPrintableLine(id);
}

function nameOf({ server, tool }: { server: string; tool: string | null }): string {
  return [server, tool].filter(Boolean).join("/");
}
