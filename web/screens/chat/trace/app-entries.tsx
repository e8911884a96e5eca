import type { ReactNode } from "react";
import type { TraceEntry } from "../../../../workers/contract/chat/trace.ts";
import { isJsonObject } from "../../../../workers/contract/json.ts";
import { formatRelative } from "../../../i18n/format.ts";
import { tryParseJson } from "../../../json.ts";
import { TextOrJson } from "../../../tools/content.tsx";
import { ExchangeView, isFailedExchange } from "../../../turns/cards/exchanges.tsx";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { t } from "../messages.ts";

/** Lists what a turn's apps did. That may be long after the turn, so it is kept out of the turn's timeline. */
export function AppEntries({ entries }: { entries: TraceEntry[] }): ReactNode {
  if (entries.length === 0) return null;
  return (
    <section aria-label={t.appTrace} className="grid gap-2">
      <h3 className="text-xs font-medium text-muted">{t.appTrace}</h3>
      <ol className="divide-y border-y">
        {entries.map((entry) => (
          <li key={entry.id} className="py-1">
            <Disclosure summary={<Summary entry={entry} />}>
              {entry.kind === "app" ? <AppMessage entry={entry} /> : <ExchangeView exchange={entry} />}
            </Disclosure>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Summary({ entry }: { entry: TraceEntry }): ReactNode {
  const { kind, label, server, outcome, error, startedAt } = entry;
  const hasFailed = kind === "app" ? error !== undefined : isFailedExchange(entry);
  return (
    <>
      <code className="shrink-0 text-ink">{label}</code>
      <span className="mx-1 flex-1 truncate font-normal">{[server, targetOf(entry)].filter(Boolean).join(" / ")}</span>
      {hasFailed && <span className="shrink-0 text-bad">{t.failed}</span>}
      {outcome && <span className="shrink-0 text-ink">{t.appOutcomes[outcome]}</span>}
      <span className="ml-1 shrink-0 font-normal">{formatRelative(startedAt)}</span>
    </>
  );
}

/** The tool, resource or link that an entry is about. */
function targetOf({ kind, request }: TraceEntry): string | undefined {
  const body = tryParseJson(request.body);
  const params = kind === "mcp" && isJsonObject(body) ? body.params : body;
  const target = isJsonObject(params) && (params.name ?? params.uri ?? params.url);
  return typeof target === "string" ? target : undefined;
}

function AppMessage({ entry: { request, error, reason, values } }: { entry: TraceEntry }): ReactNode {
  return (
    <div className="grid gap-2 pb-1.5 text-xs">
      <code className="break-all text-muted">{request.url}</code>
      <TextOrJson text={request.body} />
      {error && <ErrorNotice error={{ message: error, reason, values }} />}
    </div>
  );
}
