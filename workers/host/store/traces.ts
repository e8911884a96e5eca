import { z } from "zod";
import type { Page } from "../../contract/common.ts";
import type { TraceQuery } from "../../contract/dialogues.ts";
import type { TraceEntry } from "../../contract/trace.ts";
import { maskUrl } from "../../contract/url-keys.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { createMask, secretsInUrl } from "../../platform/secrets/mask.ts";
import { type JsonStore, sortableKey } from "../../platform/storage/json-store.ts";

export type NewTraceEntry = Omit<TraceEntry, "id" | "turnId" | "expiresAt">;

const PREFIX = "trace:";
const DAY_MS = 86_400_000;
/** A page ends early once it is this large, because one request to a model can be megabytes. */
const PAGE_CHARACTERS = 4_000_000;

/** Returns the function that adds to a turn's trace. */
export function openTrace(
  store: JsonStore,
  turn: { id: string; number: number },
  days: number,
): (entry: NewTraceEntry) => void {
  let count = 0;
  return (entry) => {
    const startedAt = Date.parse(entry.startedAt);
    const id = `${sortableKey(turn.number)}-${startedAt}-${sortableKey(count++)}`;
    const expiresAt = new Date(startedAt + days * DAY_MS).toISOString();
    store.put(PREFIX + id, { ...entry, id, turnId: turn.id, expiresAt } satisfies TraceEntry);
  };
}

export function readTrace(store: JsonStore, turnNumber: number, query: TraceQuery): Page<TraceEntry> {
  const after = readCursor(query, z.string());
  const listing = { prefix: `${PREFIX}${sortableKey(turnNumber)}-`, startAfter: after && PREFIX + after };
  const now = new Date().toISOString();
  const entries: TraceEntry[] = [];
  let characters = 0;
  for (const { value: entry, size } of store.list<TraceEntry>(listing)) {
    if (entry.expiresAt <= now || (query.callId && entry.callId !== query.callId)) continue;
    if (entries.length === query.limit || characters > PAGE_CHARACTERS) {
      return toPage(maskUrlKeys([...entries, entry]), { limit: entries.length }, ({ id }) => id);
    }
    entries.push(entry);
    characters += size;
  }
  return { items: maskUrlKeys(entries), nextCursor: null };
}

/**
 * Masks the keys in the URLs of the servers that were contacted, in all the entries. This is done as a trace is read,
 * because the first release stored those keys.
 */
function maskUrlKeys(entries: TraceEntry[]): TraceEntry[] {
  const urls = new Set(entries.flatMap(({ kind, request }) => (kind === "mcp" ? request.url : [])));
  const mask = createMask([...urls].flatMap((url) => secretsInUrl(url, { withGuesses: true })));
  const maskMessage = <Message extends { headers: Record<string, string>; body: string }>(
    message: Message,
  ): Message => ({
    ...message,
    headers: Object.fromEntries(Object.entries(message.headers).map(([name, value]) => [name, mask(value)])),
    body: mask(message.body),
  });
  return entries.map(({ request, response, ...entry }) => ({
    ...entry,
    request: { ...maskMessage(request), url: entry.kind === "mcp" ? maskUrl(request) : request.url },
    response: response && maskMessage(response),
  }));
}

/** Deletes expired entries, and returns when the oldest remaining entry expires, or null if none remains. */
export function expireTraces(store: JsonStore): number | null {
  for (;;) {
    const [oldest] = store.list<TraceEntry>({ prefix: PREFIX, limit: 1 });
    if (!oldest) return null;
    const expiresAt = Date.parse(oldest.value.expiresAt);
    if (expiresAt > Date.now()) return expiresAt;
    store.delete(oldest.key);
  }
}
