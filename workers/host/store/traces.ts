import { z } from "zod";
import type { TraceQuery } from "../../contract/chat/dialogues.ts";
import type { TraceEntry } from "../../contract/chat/trace.ts";
import type { Page } from "../../contract/common.ts";
import { maskUrl } from "../../contract/credentials/url-keys.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { createMask, secretsInUrl } from "../../platform/secrets/mask.ts";
import { type JsonStore, sortableKey } from "../../platform/storage/json-store.ts";
import { DAY_MS } from "../../platform/time.ts";
import { deleteAllChunks, expireChunks, joinChunks, storeChunks } from "./trace-chunks.ts";

export type NewTraceEntry = Omit<TraceEntry, "id" | "turnId" | "expiresAt">;

/** A long request to a model is stored without its body and its system prompt, and with the hashes of their chunks. */
interface StoredEntry extends TraceEntry {
  chunks?: { body: string[]; system?: string[] };
}

/** A shorter request is stored whole, since sharing its chunks would save little and write more rows. */
const CHUNKED_CHARACTERS = 8192;

const PREFIX = "trace:";
/** A page ends early once it is this large, because one request to a model can be megabytes. */
const PAGE_CHARACTERS = 4_000_000;

/** How much of what one app did is kept. An app may poll for hours, so its oldest entries give way. */
const KEPT_OF_APP = { entries: 200, characters: 16_000_000 };

interface TracedTurn {
  id: string;
  number: number;
}

/** This tells apart the entries that began in the same millisecond. A turn and its apps add to one trace. */
let serial = 0;

/** Returns the function that adds to a turn's trace. */
export function openTrace(store: JsonStore, turn: TracedTurn, days: number): (entry: NewTraceEntry) => void {
  return (entry) => void putEntry(store, turn, days, entry);
}

/** Adds to a turn's trace what the app of one of its calls did, which may be long after the turn. */
export function traceApp(store: JsonStore, turn: TracedTurn, days: number, entry: NewTraceEntry): void {
  const indexKey = `app-trace:${entry.callId}`;
  const size = entry.request.body.length + (entry.response?.body.length ?? 0);
  const kept = [
    ...(store.get<[key: string, size: number][]>(indexKey) ?? []),
    [putEntry(store, turn, days, entry), size] as const,
  ];
  let characters = 0;
  const lastDropped = kept.findLastIndex(([, each], index) => {
    const isFull = kept.length - index > KEPT_OF_APP.entries || characters > KEPT_OF_APP.characters;
    characters += each;
    return isFull;
  });
  for (const [key] of kept.splice(0, lastDropped + 1)) store.delete(key);
  store.put(indexKey, kept);
}

/** Stores an entry, and returns its key. */
function putEntry(store: JsonStore, turn: TracedTurn, days: number, entry: NewTraceEntry): string {
  const startedAt = Date.parse(entry.startedAt);
  const id = `${sortableKey(turn.number)}-${startedAt}-${sortableKey(serial++)}`;
  const expiresAt = new Date(startedAt + days * DAY_MS).toISOString();
  store.add(PREFIX + id, toStoredEntry(store, { ...entry, id, turnId: turn.id, expiresAt }));
  return PREFIX + id;
}

function toStoredEntry(store: JsonStore, entry: TraceEntry): StoredEntry {
  const { kind, request, system, expiresAt } = entry;
  if (kind !== "model" || request.body.length < CHUNKED_CHARACTERS) return entry;
  const chunks = {
    body: storeChunks(store, expiresAt, request.body),
    system: system && storeChunks(store, expiresAt, JSON.stringify(system)),
  };
  return { ...entry, request: { ...request, body: "" }, system: undefined, chunks };
}

function fromStoredEntry(store: JsonStore, { chunks, ...entry }: StoredEntry): TraceEntry {
  if (!chunks) return entry;
  return {
    ...entry,
    request: { ...entry.request, body: joinChunks(store, entry.expiresAt, chunks.body) },
    ...(chunks.system && { system: JSON.parse(joinChunks(store, entry.expiresAt, chunks.system)) }),
  };
}

export function readTrace(store: JsonStore, turnNumber: number, query: TraceQuery): Page<TraceEntry> {
  const after = readCursor(query, z.string());
  const listing = { prefix: `${PREFIX}${sortableKey(turnNumber)}-`, startAfter: after && PREFIX + after };
  const now = new Date().toISOString();
  const entries: TraceEntry[] = [];
  let characters = 0;
  for (const { value: entry, size } of store.list<StoredEntry>(listing)) {
    if (entry.expiresAt <= now || (query.callId && entry.callId !== query.callId)) continue;
    if (entries.length === query.limit || characters > PAGE_CHARACTERS) {
      return toPage(maskUrlKeys([...entries, entry]), { limit: entries.length }, ({ id }) => id);
    }
    const whole = fromStoredEntry(store, entry);
    entries.push(whole);
    characters += size + (entry.chunks ? whole.request.body.length : 0);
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
  const next = expireEntries(store);
  if (next === null) deleteAllChunks(store);
  else expireChunks(store);
  return next;
}

function expireEntries(store: JsonStore): number | null {
  let next: number | null = null;
  for (let startAfter: string | undefined; ; ) {
    const [oldest] = store.list<TraceEntry>({ prefix: PREFIX, startAfter, limit: 1 });
    if (!oldest) return next;
    const expiresAt = Date.parse(oldest.value.expiresAt);
    if (expiresAt <= Date.now()) {
      store.delete(oldest.key);
      continue;
    }
    next = Math.min(next ?? expiresAt, expiresAt);
    if (!oldest.value.app) return next;
    // An app's entry may be newer than the turns that follow its own, so the search goes on with the next turn.
    startAfter = oldest.key.replace(/-.*/, "~");
  }
}
