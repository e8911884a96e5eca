import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Exchange, TraceEntry } from "../../../workers/contract/chat/trace.ts";
import { getAllPages } from "../../api/pagination.ts";
import { formatDuration } from "../../i18n/format.ts";
import { TextOrJson } from "../../tools/content.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Badge, ErrorNotice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Code } from "../../ui/text/code.tsx";
import { t } from "../messages.ts";
import { RepairList } from "./repairs.tsx";

interface TraceFilter {
  dialogueId: string;
  turnId: string;
  callId?: string;
}

export function useTrace({ dialogueId, turnId, callId }: TraceFilter): UseQueryResult<TraceEntry[]> {
  return useQuery({
    queryKey: ["trace", dialogueId, turnId, callId],
    queryFn: () =>
      getAllPages("GET /dialogues/{id}/trace", { params: { id: dialogueId }, query: { turn: turnId, callId } }),
    // A call's own exchanges are wanted without all that its app did afterwards.
    select: (entries) =>
      entries.filter(({ app }) => !(callId && app)).toSorted((a, b) => a.startedAt.localeCompare(b.startedAt)),
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
}

export function isFailedExchange({ response, error }: Exchange): boolean {
  return !response || response.status >= 400 || error !== undefined;
}

export function CallExchanges(filter: TraceFilter): ReactNode {
  return (
    <QueryView query={useTrace(filter)}>
      {(entries) => (
        <div className="grid gap-1 border-l-2 pl-3">
          {entries.length === 0 && <p className="text-xs text-muted">{t.noExchanges}</p>}
          {entries.map((entry, index) => (
            <Disclosure
              key={entry.id}
              defaultOpen={index === entries.length - 1}
              summary={
                <>
                  <code className="flex-1 truncate text-ink">{entry.label}</code>
                  {formatDuration(entry.durationMs)}
                </>
              }
            >
              <ExchangeView exchange={entry} />
            </Disclosure>
          ))}
        </div>
      )}
    </QueryView>
  );
}

/** Shows an HTTP request and its response, as they were sent. */
export function ExchangeView({ exchange }: { exchange: Exchange }): ReactNode {
  const { request, response, error, reason, values, finishReason } = exchange;
  return (
    <div className="grid gap-3 py-1.5 text-xs">
      {exchange.repairs && (
        <div>
          <Badge tone="warn">{t.repaired}</Badge>
          <RepairList repairs={exchange.repairs} />
        </div>
      )}
      {exchange.system && (
        <Disclosure summary={t.systemPrompt} defaultOpen={exchange.system.some(({ source }) => source === "user")}>
          {exchange.system.map(({ source, server, text }, index) => (
            <div key={index} className="grid gap-1">
              <p className="flex items-center gap-2">
                <Badge tone={source === "user" ? "accent" : "neutral"}>{t.systemSources[source]}</Badge>
                {server && <code>{server}</code>}
              </p>
              <Code text={text} />
            </div>
          ))}
        </Disclosure>
      )}
      <HttpMessage title={t.request} message={request}>
        <code className="break-all text-muted">
          {request.method} {request.url}
        </code>
      </HttpMessage>
      <HttpMessage title={t.response} message={response}>
        <Badge tone={isFailedExchange(exchange) ? "bad" : "neutral"}>{response?.status ?? t.noResponse}</Badge>
        {finishReason && (
          <span className="text-muted">
            {t.finishReason}: <code className="text-ink">{finishReason}</code>
          </span>
        )}
      </HttpMessage>
      {finishReason && <p className="text-muted">{t.assembled}</p>}
      {error && <ErrorNotice error={{ message: error, reason, values }} />}
    </div>
  );
}

interface HttpMessageProps {
  title: string;
  message: Pick<Exchange["request"], "headers" | "body"> | null;
  children: ReactNode;
}

function HttpMessage({ title, message, children }: HttpMessageProps): ReactNode {
  const headers = Object.entries(message?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return (
    <div className="grid gap-1">
      <p className="flex items-baseline gap-2">
        <span className="shrink-0 font-medium">{title}</span> {children}
      </p>
      {headers.length > 0 && (
        <Disclosure summary={t.headers}>
          <Code text={headers.join("\n")} />
        </Disclosure>
      )}
      {message?.body && <TextOrJson text={message.body} />}
    </div>
  );
}
