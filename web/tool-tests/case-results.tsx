import { Check, Equal, TrendingDown, TrendingUp, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { CaseResult, Confusion, ReportedCase, Score, TestReport } from "../../workers/contract/market/evals.ts";
import { localizeModelLabel } from "../api/models.ts";
import { useErrorText } from "../i18n/errors.ts";
import { RepairList } from "../turns/cards/repairs.tsx";
import { classNames } from "../ui/class-names.ts";
import { Badge } from "../ui/status/notice.tsx";
import { Original } from "../ui/text/translated.tsx";
import { ExpectationLine } from "./expectation-line.tsx";
import { t } from "./messages.ts";

/** Formats a tool as `server/tool`, or as its name alone if it belongs to the tested server. */
export function formatToolLabel(testedSlug: string, { server, tool }: Confusion["meant"]): string {
  return tool !== null && (server === testedSlug || !server) ? tool : `${server}/${tool ?? "*"}`;
}

export function CaseResults({ report, cases }: { report: TestReport; cases: ReportedCase[] }): ReactNode {
  return (
    <div className="card divide-y">
      {cases.map(({ server, prompt, expected, results }) => (
        <article key={`${server} ${prompt}`} className="grid gap-2.5 px-4 py-3">
          <header className="grid gap-0.5">
            <h3 className="line-clamp-3 font-medium">{prompt}</h3>
            <ExpectationLine expected={expected}>{server !== report.server && <Badge>{server}</Badge>}</ExpectationLine>
          </header>
          {results.map((result) => (
            <ModelResult key={result.model} report={report} result={result} />
          ))}
        </article>
      ))}
    </div>
  );
}

function ModelResult({ report, result }: { report: TestReport; result: CaseResult }): ReactNode {
  const { model, answered, repaired = 0, repairExample, misses, failures, before } = result;
  const failure = useErrorText(failures?.error);
  return (
    <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1 text-xs/5 tabular-nums sm:grid-cols-[7.5rem_1fr]">
      <div className="flex">
        <OutcomeBadge result={result} running={report.status === "running"} />
      </div>
      <code>{localizeModelLabel(model)}</code>
      <div className="col-span-full grid gap-0.5 empty:hidden sm:col-start-2">
        {answered > 0 && (
          <div className="flex flex-wrap justify-between gap-x-4">
            <CheckCounts result={result} />
            {before && <ScoreChange now={result} before={before} />}
          </div>
        )}
        {repairExample && (
          <CountedRow count={repaired} detail={<RepairList repairs={repairExample.repairs} />}>
            {t.passedAfterRepair} <code className="font-medium">{repairExample.name}</code>{" "}
            <code className="text-muted">{repairExample.arguments}</code>
          </CountedRow>
        )}
        {misses.map(({ kind, chosen, count, detail, arguments: sent }) => (
          <CountedRow
            key={JSON.stringify([kind, chosen])}
            count={count}
            detail={detail && kind === "invalid_arguments" ? <Original>{detail}</Original> : detail}
          >
            {t.misses[kind]} {chosen && <code className="font-medium">{formatToolLabel(report.server, chosen)}</code>}{" "}
            {sent && <code className="text-muted">{sent}</code>}
          </CountedRow>
        ))}
        {failures && (
          <CountedRow count={failures.count} detail={failure?.message ?? null}>
            {t.modelFailed}
          </CountedRow>
        )}
      </div>
    </div>
  );
}

function OutcomeBadge({
  result: { passed, answered, failures },
  running,
}: {
  result: CaseResult;
  running: boolean;
}): ReactNode {
  if (answered === 0) {
    if (!failures) return <Badge>{running ? t.waiting : t.notAsked}</Badge>;
    return (
      <Badge tone="warn" icon={TriangleAlert}>
        {t.noAnswer}
      </Badge>
    );
  }
  const score = `${passed}/${answered}`;
  if (passed === answered) return <Badge tone="good" icon={Check}>{`${t.passed} ${score}`}</Badge>;
  if (passed === 0) return <Badge tone="bad" icon={X}>{`${t.failed} ${score}`}</Badge>;
  return <Badge tone="warn" icon={TriangleAlert}>{`${t.unsteady} ${score}`}</Badge>;
}

/**
 * Shows how often each check passed. The argument checks count only calls of the right tool, so that one mistake does
 * not look like three.
 */
function CheckCounts({ result }: { result: CaseResult }): ReactNode {
  const { answered, rightTool, validArguments, expectedArguments } = result;
  const counts = [
    [t.rightTool, rightTool, answered],
    [t.validArguments, validArguments, rightTool],
    [t.expectedArguments, expectedArguments, rightTool],
  ] as const;
  return (
    <dl className="flex flex-wrap gap-x-4">
      {counts.map(
        ([label, count, total]) =>
          count !== null &&
          total > 0 && (
            <div key={label} className="flex gap-1">
              <dt className="text-muted">{label}</dt>
              <dd className={classNames(count < total && "font-medium text-bad")}>{`${count}/${total}`}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function ScoreChange({ now, before }: { now: Score; before: NonNullable<CaseResult["before"]> }): ReactNode {
  const gain = now.passed * before.answered - before.passed * now.answered;
  const [Icon, word, colour] =
    gain > 0
      ? [TrendingUp, t.better, "text-good"]
      : gain < 0
        ? [TrendingDown, t.worse, "text-bad"]
        : [Equal, t.same, "text-muted"];
  return (
    <span className={classNames("flex items-center gap-1", colour)}>
      <Icon className="size-3.5" />
      {`${word} · ${t.was(`${before.passed}/${before.answered}`, before.revision)}`}
    </span>
  );
}

function CountedRow({ count, detail, children }: { count: number; detail: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="mt-0.5 flex gap-2 rounded-md bg-sunken px-2 py-1">
      <span className="shrink-0 text-muted">{count}×</span>
      <div>
        <p>{children}</p>
        {detail && <div className="whitespace-pre-line text-muted">{detail}</div>}
      </div>
    </div>
  );
}
