import { ChartGantt, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { TraceEntry } from "../../../../workers/contract/chat/trace.ts";
import { formatDuration, formatRelative } from "../../../i18n/format.ts";
import { ExchangeView, isFailedExchange, useTrace } from "../../../turns/cards/exchanges.tsx";
import { formatUsage } from "../../../turns/messages.ts";
import { callStatus } from "../../../turns/status.ts";
import { callsOf, type DisplayTurn } from "../../../turns/turn.ts";
import { IconButton } from "../../../ui/button.tsx";
import { classNames } from "../../../ui/class-names.ts";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { useWiderThan } from "../../../ui/layout/use-wider-than.ts";
import { Dialog } from "../../../ui/overlays/dialog.tsx";
import { EmptyState, QueryView } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";
import { AppEntries } from "./app-entries.tsx";
import { coveredMs, toTimeSpan } from "./timeline.ts";

interface TracePanelProps {
  dialogueId: string;
  turn: DisplayTurn | undefined;
  onClose: () => void;
}

export function TracePanel({ dialogueId, turn, onClose }: TracePanelProps): ReactNode {
  const wide = useWiderThan("72rem");
  // A turn that has no output yet may not have reached the server, so its trace is not requested.
  const traceable = turn && (turn.parts.length > 0 || turn.ending);
  const content = traceable ? <TurnTrace dialogueId={dialogueId} turn={turn} /> : <NoTrace />;
  if (!wide) {
    return (
      <Dialog title={t.trace} placement="right" onClose={onClose}>
        {content}
      </Dialog>
    );
  }
  return (
    <aside aria-label={t.trace} className="flex w-[28rem] shrink-0 flex-col border-l bg-surface">
      <header className="flex h-12 shrink-0 items-center justify-between border-b pr-2 pl-4">
        <h2 className="font-semibold">{t.trace}</h2>
        <IconButton icon={X} label={t.closeTrace} onClick={onClose} />
      </header>
      <div className="relative min-h-0 flex-1 overflow-y-auto p-4">{content}</div>
    </aside>
  );
}

function NoTrace(): ReactNode {
  return (
    <EmptyState icon={ChartGantt} title={t.noTrace}>
      {t.noTraceHint}
    </EmptyState>
  );
}

function TurnTrace({ dialogueId, turn }: { dialogueId: string; turn: DisplayTurn }): ReactNode {
  const trace = useTrace({ dialogueId, turnId: turn.id });
  const calls = callsOf(turn);
  const progressKey = [calls.length, calls.filter(({ result }) => result).length, turn.ending?.type].join();
  const { refetch } = trace;
  // The trace is refetched when a call starts or ends and when the turn ends, since each of those adds exchanges.
  useEffect(() => void refetch(), [progressKey]);
  return (
    <QueryView query={trace}>
      {(entries) => (
        <div className="grid gap-4">
          <Timeline entries={entries.filter(({ app }) => !app)} turn={turn} />
          <AppEntries entries={entries.filter(({ app }) => app)} />
        </div>
      )}
    </QueryView>
  );
}

function Timeline({ entries, turn }: { entries: TraceEntry[]; turn: DisplayTurn }): ReactNode {
  const [first] = entries;
  if (!first) return <NoTrace />;
  const start = toTimeSpan(first).start;
  const total = Math.max(1, ...entries.map((entry) => toTimeSpan(entry).end - start));
  const timeSpentOn = (kind: TraceEntry["kind"]): number =>
    coveredMs(entries.filter((entry) => entry.kind === kind).map(toTimeSpan));
  const hints = t.durationHints;
  const durations = [
    { label: t.total, hint: hints.total, ms: total },
    { label: t.model, hint: hints.model, ms: timeSpentOn("model"), swatch: "bg-accent" },
    { label: t.toolTime, hint: hints.tools, ms: timeSpentOn("mcp"), swatch: "bg-muted" },
    { label: t.waitTime, hint: hints.waiting, ms: total - coveredMs(entries.map(toTimeSpan)) },
  ];
  return (
    <div className="grid gap-4">
      {turn.message?.text && <p className="truncate border-l-2 pl-2 text-muted">{turn.message.text.slice(0, 200)}</p>}
      <dl className="grid grid-cols-2 gap-3">
        {durations.map(({ label, hint, ms, swatch }) => (
          <div key={label}>
            <dt className="flex items-center gap-1.5 text-xs text-muted">
              {swatch && <span className={classNames("size-2 rounded-xs", swatch)} />}
              {label}
            </dt>
            <dd className="text-base font-semibold tabular-nums">{formatDuration(ms)}</dd>
            <dd className="text-xs text-muted">{hint}</dd>
          </div>
        ))}
      </dl>
      <ol className="divide-y border-y">
        {entries.map((entry) => (
          <li key={entry.id} className="py-2">
            <Disclosure
              summary={
                <TimelineBar
                  entry={entry}
                  isLast={entry === entries.findLast(({ callId }) => callId === entry.callId)}
                  turn={turn}
                  start={start}
                  total={total}
                />
              }
            >
              <ExchangeView exchange={entry} />
            </Disclosure>
          </li>
        ))}
      </ol>
      <p className="text-xs text-muted">{t.expires(formatRelative(first.expiresAt))}</p>
    </div>
  );
}

function TimelineBar({
  entry,
  isLast,
  turn,
  start,
  total,
}: {
  entry: TraceEntry;
  /** Whether this is the last exchange of its call. */
  isLast: boolean;
  turn: DisplayTurn;
  start: number;
  total: number;
}): ReactNode {
  const call =
    entry.label === "tools/call" || entry.label.startsWith("tasks/")
      ? callsOf(turn).find(({ callId }) => callId === entry.callId)
      : undefined;
  const wasStopped = entry.reason === "exchange_stopped" || entry.reason === "exchange_cancelled";
  // A call that asked for input was sent several times, and its result came with the last.
  const failed = (isFailedExchange(entry) && !wasStopped) || (isLast && call && callStatus(call, turn) === "failed");
  const detail =
    entry.kind === "model"
      ? [entry.callId && t.samplingFor(entry.server ?? ""), entry.finishReason, entry.usage && formatUsage(entry.usage)]
          .filter(Boolean)
          .join(" · ")
      : [entry.server, call?.tool].filter(Boolean).join(" / ");
  const percent = (ms: number): string => `${(100 * ms) / total}%`;
  return (
    <span className="grid flex-1 gap-1.5">
      <span className="flex gap-2">
        <code className="truncate text-ink">{entry.label}</code>
        <span className="flex-1 truncate font-normal">{detail}</span>
        {failed && <span className="shrink-0 text-bad">{t.failed}</span>}
        <span className="shrink-0 tabular-nums">{formatDuration(entry.durationMs)}</span>
      </span>
      <span className="flex h-1.5 rounded-full bg-sunken">
        <span style={{ width: percent(toTimeSpan(entry).start - start) }} />
        <span
          style={{ width: percent(entry.durationMs) }}
          className={classNames(
            "min-w-1 shrink-0 rounded-full",
            failed ? "bg-bad" : entry.kind === "model" ? "bg-accent" : "bg-muted",
          )}
        />
      </span>
    </span>
  );
}
