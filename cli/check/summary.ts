import { styleText } from "node:util";
import { type Finding, Severity } from "../../workers/contract/market/findings.ts";
import type { Inspection } from "../../workers/contract/market/inspections.ts";
import { formatCount, toPrintableLine } from "../terminal.ts";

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
  const head = `${toPrintableLine(url)}\n${ticks.join("  ")}`;
  if (problem) return `${head}\n\n${styleText("red", problem.code)}\n${formatMessageAndHint(problem)}`;

  const name = serverInfo ? `${serverInfo.name} ${serverInfo.version}` : "An unnamed server";
  const server = `${name}, MCP ${protocolVersion}, ${formatCount(tools.length, "tool")}`;
  const totals = Severity.options.map((severity) =>
    formatCount(
      findings.filter((finding) => finding.severity === severity).length,
      severity === "info" ? "note" : severity,
    ),
  );
  return [
    head,
    [server, ...tools.map((tool) => tool.name)].map(toPrintableLine).join("\n  "),
    ...findings.map(describeFinding),
    totals.join(", "),
  ].join("\n\n");
}

function describeFinding(finding: Finding): string {
  const { severity, rule, tool } = finding;
  return `${styleText(COLOURS[severity], severity)} ${toPrintableLine(tool ? `${rule} in ${tool}` : rule)}\n${formatMessageAndHint(finding)}`;
}

function formatMessageAndHint({ message, hint }: { message: string; hint: string }): string {
  return `  ${toPrintableLine(message)}\n  ${toPrintableLine(hint)}`;
}
