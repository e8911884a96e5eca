import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import type { HealthHistory } from "../../../../workers/contract/market/health.ts";
import type { Server } from "../../../../workers/contract/market/servers.ts";
import { callApi } from "../../../api/client.ts";
import { formatDuration, formatNumber, formatRelative, formatTime } from "../../../i18n/format.ts";
import { DayPlot } from "../../../plots/day-plot.tsx";
import { sumOf } from "../../../plots/scale.ts";
import { Totals } from "../../../plots/totals.tsx";
import { t as servers } from "../../../servers/messages.ts";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { Table } from "../../../ui/layout/table.tsx";
import { Badge, Notice } from "../../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { Explained } from "../../../ui/text/explained.tsx";
import { formatPercent, NO_VALUE } from "./format.ts";
import { t } from "./messages.ts";

const HISTORY_DAYS = 30;

export default function HealthTab({ server }: { server: Server }): ReactNode {
  const history = useQuery({
    queryKey: ["/servers", server.slug, "health"],
    queryFn: () => callApi("GET /servers/{slug}/health", { params: { slug: server.slug } }),
  });
  const empty = (
    <div className="card">
      <EmptyState icon={Activity} title={t.noChecks}>
        {server.status === "published" ? t.checksSoon : t.checksOncePublished}
      </EmptyState>
    </div>
  );
  return (
    <Section title={t.health} description={t.healthHint}>
      {server.health?.drifted && <Notice tone="warn">{server.mine ? t.driftedForOwner : t.drifted}</Notice>}
      <QueryView query={history}>
        {(data) => (data.uptime === null ? empty : <HealthHistoryView {...data} />)}
      </QueryView>
    </Section>
  );
}

function HealthHistoryView({ uptime, days, checks }: HealthHistory): ReactNode {
  const latest = checks.at(-1);
  const latencies = checks.flatMap(({ latencyMs }) => latencyMs ?? []).toSorted((a, b) => a - b);
  const median = latencies[Math.floor(latencies.length / 2)];
  return (
    <>
      <Totals
        totals={[
          [t.uptime, formatPercent(uptime ?? 0)],
          [t.recentLatency, median === undefined ? NO_VALUE : formatDuration(median)],
          [t.checks, formatNumber(sumOf(days.map((day) => day.checks)))],
          [t.lastCheck, latest ? formatRelative(latest.checkedAt) : NO_VALUE],
        ]}
      />
      <div className="grid items-start gap-3 lg:grid-cols-2">
        <DayPlot
          title={t.uptime}
          period={HISTORY_DAYS}
          points={days}
          format={(percent) => formatPercent(percent / 100)}
          series={[
            { label: servers.online, fill: "good", value: (day) => day.uptime * 100 },
            { label: servers.offline, fill: "bad", value: (day) => (1 - day.uptime) * 100 },
          ]}
        />
        <DayPlot
          title={t.latency}
          period={HISTORY_DAYS}
          points={days.filter(({ latencyMs }) => latencyMs !== null)}
          format={formatDuration}
          series={[{ label: t.mean, fill: "accent", value: (day) => day.latencyMs ?? 0 }]}
        />
      </div>
      <Disclosure summary={t.latestChecks}>
        <Table
          label={t.latestChecks}
          head={[t.time, t.latency, t.outcome]}
          rows={checks.toReversed().map(({ checkedAt, online, latencyMs, problem }) => [
            formatTime(checkedAt),
            latencyMs === null ? NO_VALUE : formatDuration(latencyMs),
            <Badge key="outcome" tone={online ? "good" : "bad"}>
              {online ? servers.online : servers.offline}
              {problem && (
                <>
                  {" "}
                  · <Explained of={{ code: problem, message: problem }} />
                </>
              )}
            </Badge>,
          ])}
        />
      </Disclosure>
    </>
  );
}
