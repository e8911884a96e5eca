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
  const shown = showAll ? findings : findings.slice(0, INITIALLY_SHOWN);
  return (
    <div className="card divide-y">
      <ul className="divide-y">
        {shown.map((finding, index) => (
          <FindingRow key={index} {...finding} />
        ))}
      </ul>
      {shown.length < findings.length && (
        <Button variant="ghost" className="w-full" onClick={() => setShowAll(true)}>
          {t.moreFindings(findings.length - shown.length)}
        </Button>
      )}
    </div>
  );
}

function FindingRow({ rule, severity, tool, ...explanation }: Finding): ReactNode {
  const text = useErrorText({ ...explanation, code: rule });
  return (
    <li className="grid gap-1 px-3 py-2.5">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Badge tone={TONES[severity]}>{t.severity[severity]}</Badge>
        <span className="font-medium">{TITLE_BY_RULE.get(rule) ?? rule}</span>
        {tool && <code className="text-xs text-muted">{tool}</code>}
      </p>
      <p>
        {text?.message} <span className="text-muted">{text?.hint}</span>
      </p>
    </li>
  );
}
