import { styleText } from "node:util";
import { type Finding, Severity } from "../../workers/contract/findings.ts";
import type { Inspection } from "../../workers/contract/inspections.ts";
import { counted, oneLine } from "../terminal.ts";

const COLOURS = { error: "red", warning: "yellow", info: "blue" } as const;

export function describeInspection({
  url,
  stages,
  problem,
  serverInfo,
  protocolVersion,
  tools,
  findings,
}: Inspection): string {
  const ticks = stages.map(({ name, ok }) =>
    ok ? `${styleText("green", "✓")} ${name}` : styleText("red", `✗ ${name}`),
  );
  const head = `${oneLine(url)}\n${ticks.join("  ")}`;
  if (problem) return `${head}\n\n${styleText("red", problem.code)}\n${explain(problem)}`;

  const name = serverInfo ? `${serverInfo.name} ${serverInfo.version}` : "An unnamed server";
  const server = `${name}, MCP ${protocolVersion}, ${counted(tools.length, "tool")}`;
  const totals = Severity.options.map((severity) =>
    counted(
      findings.filter((finding) => finding.severity === severity).length,
      severity === "info" ? "note" : severity,
    ),
  );
  return [
    head,
    [server, ...tools.map((tool) => tool.name)].map(oneLine).join("\n  "),
    ...findings.map(describeFinding),
    totals.join(", "),
  ].join("\n\n");
}

function describeFinding(finding: Finding): string {
  const { severity, rule, tool } = finding;
  return `${styleText(COLOURS[severity], severity)} ${oneLine(tool ? `${rule} in ${tool}` : rule)}\n${explain(finding)}`;
}

function explain({ message, hint }: { message: string; hint: string }): string {
  return `  ${oneLine(message)}\n  ${oneLine(hint)}`;
}
