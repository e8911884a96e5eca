import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import type { ServerUsage, UsageStats } from "../../../../workers/contract/market/health.ts";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { callApi } from "../../../api/client.ts";
import { formatBytes, formatDuration, formatNumber } from "../../../i18n/format.ts";
import { DayPlot } from "../../../plots/day-plot.tsx";
import { PeriodPicker, usePeriod } from "../../../plots/period.tsx";
import { Totals } from "../../../plots/totals.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { Table } from "../../../ui/layout/table.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { formatPercent, NO_VALUE } from "./format.ts";
import { t } from "./messages.ts";

export default function UsageTab({ server: { slug } }: { server: Server }): ReactNode {
  const days = usePeriod();
  const usage = useQuery({
    queryKey: ["/servers", slug, "usage", days],
    queryFn: () => callApi("GET /servers/{slug}/usage", { params: { slug }, query: { days } }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const empty = (
    <div className="card">
      <EmptyState icon={ChartColumn} title={t.noCalls} />
    </div>
  );
  return (
    <Section title={t.usage} description={t.usageHint} actions={<PeriodPicker />}>
      <QueryView query={usage}>{(data) => (data.tools.length === 0 ? empty : <ServerUsageView {...data} />)}</QueryView>
    </Section>
  );
}

function formatLatency({ latencyMs }: UsageStats, name: "p50" | "p95" | "p99"): string {
  return latencyMs ? formatDuration(latencyMs[name]) : NO_VALUE;
}

function formatResultSize({ resultBytes }: UsageStats, name: "mean" | "max"): string {
  return resultBytes ? formatBytes(resultBytes[name]) : NO_VALUE;
}

function ServerUsageView({ total, tools, days }: ServerUsage): ReactNode {
  const period = usePeriod();
  return (
    <>
      <Totals
        totals={[
          [t.calls, formatNumber(total.calls)],
          [t.errorRate, total.calls > 0 ? formatPercent(total.errors / total.calls) : NO_VALUE],
          [t.invalid, formatNumber(total.invalidArguments)],
          [t.medianLatency, formatLatency(total, "p50")],
        ]}
      />
      <div className="grid items-start gap-3 lg:grid-cols-2">
        <DayPlot
          title={t.callsADay}
          period={period}
          points={days}
          series={[
            { label: t.succeeded, fill: "accent", value: (day) => day.calls - day.errors },
            { label: t.errors, fill: "bad", value: (day) => day.errors },
            { label: t.invalid, fill: "neutral", value: (day) => day.invalidArguments },
          ]}
        />
        <DayPlot
          title={t.latency}
          period={period}
          points={days.filter(({ latencyMs }) => latencyMs !== null)}
          format={formatDuration}
          series={[{ label: "p95", fill: "accent", value: (day) => day.latencyMs?.p95 ?? 0 }]}
        />
      </div>
      <Table
        label={t.byTool}
        head={[t.tool, t.calls, t.errors, t.invalid, "p50", "p95", "p99", t.meanResult, t.largestResult]}
        rows={tools.map((toolUsage) => [
          <code key="tool" className="text-[13px]">
            {toolUsage.tool}
          </code>,
          ...[toolUsage.calls, toolUsage.errors, toolUsage.invalidArguments].map(formatNumber),
          ...(["p50", "p95", "p99"] as const).map((name) => formatLatency(toolUsage, name)),
          formatResultSize(toolUsage, "mean"),
          formatResultSize(toolUsage, "max"),
        ])}
      />
      <p className="text-xs text-muted">{t.invalidHint}</p>
    </>
  );
}
