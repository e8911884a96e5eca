import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Confusion, TestReport } from "../../workers/contract/market/evals.ts";
import { listingPath } from "../app/paths.ts";
import { formatTime } from "../i18n/format.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Badge, ErrorNotice, Notice } from "../ui/status/notice.tsx";
import { Explained } from "../ui/text/explained.tsx";
import { Original } from "../ui/text/translated.tsx";
import { CaseResults, formatToolLabel } from "./case-results.tsx";
import { t } from "./messages.ts";

const STATUS_TONES = { running: "accent", done: "neutral", stopped: "warn", failed: "bad" } as const;

interface TestReportViewProps {
  report: TestReport;
  /** The revision that the user is looking at. A report of an older one gets a notice. */
  revision: number;
  action?: ReactNode;
}

export function TestReportView({ report, revision, action }: TestReportViewProps): ReactNode {
  const ownCases = report.cases.filter(({ server }) => server === report.server);
  const otherServersCases = report.cases.filter(({ server }) => server !== report.server);
  return (
    <div className="grid gap-3">
      {report.revision < revision && <Notice>{t.olderReport(revision)}</Notice>}
      <Summary report={report} action={action} />
      <ErrorNotice error={report.error} />
      {report.modelFailures > 0 && <Notice tone="warn">{t.modelFailures(report.modelFailures)}</Notice>}
      {report.notices.map(({ model, stage, ...notice }) => (
        <Notice key={model + notice.message} tone={stage === "tool_search" ? "neutral" : "warn"}>
          <p className="font-medium">
            <code>{model}</code> {notice.reason === "call_written_as_text" ? t.wroteCallAsText : t.notices[stage]}
          </p>
          {notice.reason ? <Explained of={notice} /> : <Original>{notice.message}</Original>}
        </Notice>
      ))}
      {report.confusions.length > 0 && <Confusions tested={report.server} confusions={report.confusions} />}
      <CaseResults report={report} cases={ownCases} />
      {otherServersCases.length > 0 && (
        <Disclosure summary={t.theirStarters}>
          <CaseResults report={report} cases={otherServersCases} />
        </Disclosure>
      )}
    </div>
  );
}

function Summary({ report, action }: Omit<TestReportViewProps, "revision">): ReactNode {
  const { status, score, progress, similar, usage } = report;
  const tokens = usage.inputTokens + usage.outputTokens;
  const facts = [
    t.runName(report.number, report.revision),
    t.progress(progress.done, progress.total),
    tokens > 0 && t.tokens(tokens),
    formatTime(report.createdAt),
  ];
  return (
    <div className="card grid gap-1.5 p-4">
      <div className="flex min-h-7 flex-wrap items-center gap-2">
        <p className="text-base font-semibold tabular-nums">
          {score.answered > 0 ? t.score(score.passed, score.answered) : t.noAnswers}
        </p>
        {score.repaired && <Badge tone="warn">{t.repairedPasses(score.repaired)}</Badge>}
        <p role="status" className="mr-auto flex">
          <Badge tone={STATUS_TONES[status]}>{t.statuses[status]}</Badge>
        </p>
        {action}
      </div>
      {status === "running" && <progress aria-label={t.statuses.running} value={progress.done} max={progress.total} />}
      <p className="text-xs text-muted tabular-nums">{facts.filter(Boolean).join(" · ")}</p>
      {similar && (
        <p className="flex flex-wrap gap-x-2 text-xs text-muted">
          {similar.length > 0 ? `${t.beside}:` : t.noSimilar}
          {similar.map(({ slug, name }) => (
            <Link key={slug} href={listingPath(slug)} className="link">
              {name}
            </Link>
          ))}
        </p>
      )}
    </div>
  );
}

function Confusions({ tested, confusions }: { tested: string; confusions: Confusion[] }): ReactNode {
  return (
    <div className="card px-4 pt-3 pb-1">
      <table className="w-full text-left text-xs">
        <caption className="pb-1 text-left text-sm font-medium">{t.confusions}</caption>
        <thead className="text-muted">
          <tr className="*:py-1.5 *:font-normal">
            <th>{t.meant}</th>
            <th>{t.chosen}</th>
            <th className="text-right whitespace-nowrap">{t.count}</th>
          </tr>
        </thead>
        <tbody>
          {confusions.map(({ meant, chosen, count }) => (
            <tr key={JSON.stringify([meant, chosen])} className="border-t *:py-2">
              <td className="pr-3 font-mono">{formatToolLabel(tested, meant)}</td>
              <td className="pr-3 font-mono">{formatToolLabel(tested, chosen)}</td>
              <td className="text-right tabular-nums">{count}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
