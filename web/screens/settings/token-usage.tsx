import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import type { TokenTotals, UsageReport } from "../../../workers/contract/models.ts";
import { formatNumber, formatRelative } from "../../i18n/format.ts";
import { DayPlot } from "../../plots/day-plot.tsx";
import { usePeriod } from "../../plots/period.tsx";
import { sumOf } from "../../plots/scale.ts";
import { Table } from "../../ui/layout/table.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { usage as t } from "./messages.ts";

/** Reads a usage report for the chosen period. `whose` keeps the reports apart in the cache. */
export function useTokenUsage<Report>(whose: string, read: (days: number) => Promise<Report>): UseQueryResult<Report> {
  const days = usePeriod();
  return useQuery({
    queryKey: ["/usage", whose, days],
    queryFn: () => read(days),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
}

/** Token totals that are on the operator's keys, unless `ownKey` says otherwise. */
type Spending = TokenTotals & { ownKey?: boolean };

function allTokens({ inputTokens, outputTokens, estimatedTokens }: TokenTotals): number {
  return inputTokens + outputTokens + estimatedTokens;
}

/** The tokens that count towards the daily cap. */
function countedTokens(spent: Spending): number {
  return spent.ownKey ? 0 : allTokens(spent);
}

/** Shows today's token usage against the cap, then the period's usage by day and by model. */
export function TokenUsageView({ report: { today, days } }: { report: UsageReport }): ReactNode {
  const period = usePeriod();
  const byModel = Map.groupBy(days, ({ model, ownKey }) => (ownKey ? t.onOwnKey(model) : model));
  return (
    <>
      <TodayUsage {...today} />
      {days.length === 0 ? (
        <div className="card">
          <EmptyState icon={ChartColumn} title={t.empty} />
        </div>
      ) : (
        <>
          <DayPlot
            title={t.tokensADay}
            period={period}
            points={days}
            series={[
              { label: t.counted, fill: "accent", value: countedTokens },
              { label: t.notCounted, fill: "neutral", value: (day) => allTokens(day) - countedTokens(day) },
            ]}
          />
          <TokenUsageTable label={t.model} rows={[...byModel]} />
        </>
      )}
    </>
  );
}

function TodayUsage({ used, reserved, cap, resetsAt }: UsageReport["today"]): ReactNode {
  return (
    <div className="card grid gap-2 p-4">
      <p className="text-xs text-muted">{t.today}</p>
      <p className="flex flex-wrap items-baseline gap-x-2 text-muted">
        <b className="text-lg font-semibold tracking-tight text-ink tabular-nums">{formatNumber(used)}</b>{" "}
        {cap === null ? t.noCap : t.ofCap(formatNumber(cap), formatRelative(resetsAt))}
        {cap !== null && used >= cap && <Badge tone="bad">{t.spent}</Badge>}
      </p>
      {cap !== null && <progress aria-label={t.today} value={cap === 0 ? 1 : used / cap} />}
      <p className="text-xs text-muted">
        {t.whatCounts} {reserved > 0 && t.reserved(formatNumber(reserved))} {cap !== null && t.mustFit}
      </p>
    </div>
  );
}

const COLUMNS = ["calls", "inputTokens", "outputTokens", "estimatedTokens"] as const;

export function TokenUsageTable({
  label,
  rows,
}: {
  label: string;
  rows: [name: ReactNode, spent: Spending[]][];
}): ReactNode {
  return (
    <Table
      label={label}
      head={[label, t.calls, t.input, t.output, t.estimated, t.counted]}
      rows={rows.map(([name, spent]) => [
        name,
        ...COLUMNS.map((column) => formatNumber(sumOf(spent.map((each) => each[column])))),
        formatNumber(sumOf(spent.map(countedTokens))),
      ])}
    />
  );
}
