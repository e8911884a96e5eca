import { type ReactNode, useState } from "react";
import type { Finding } from "../../workers/contract/market/findings.ts";
import { useErrorText } from "../i18n/errors.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";
import { TITLE_BY_RULE } from "./rule-titles.ts";

const TONES = { error: "bad", warning: "warn", info: "neutral" } as const;

const INITIALLY_SHOWN = 5;

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  const [showAll, setShowAll] = useState(false);
  // What is found in many tools takes one row, so that it does not bury the rest.
  const groups = [...Map.groupBy(findings, ({ rule, severity, message }) => `${rule} ${severity} ${message}`)];
  const shown = showAll ? groups : groups.slice(0, INITIALLY_SHOWN);
  return (
    <div className="card divide-y">
      <ul className="divide-y">
        {shown.map(
          ([key, alike]) =>
            alike[0] && <FindingRow key={key} finding={alike[0]} tools={alike.flatMap(({ tool }) => tool ?? [])} />,
        )}
      </ul>
      {shown.length < groups.length && (
        <Button variant="ghost" className="w-full" onClick={() => setShowAll(true)}>
          {t.moreFindings(groups.length - shown.length)}
        </Button>
      )}
    </div>
  );
}

function FindingRow({ finding, tools }: { finding: Finding; tools: string[] }): ReactNode {
  const { rule, severity } = finding;
  const text = useErrorText({ ...finding, code: rule });
  return (
    <li className="grid gap-1 px-3 py-2.5">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Badge tone={TONES[severity]}>{t.severity[severity]}</Badge>
        <span className="font-medium">{TITLE_BY_RULE.get(rule) ?? rule}</span>
        <code className="text-xs text-muted empty:hidden">{[...new Set(tools)].join(", ")}</code>
      </p>
      <p>
        {text?.message} <span className="text-muted">{text?.hint}</span>
      </p>
    </li>
  );
}
