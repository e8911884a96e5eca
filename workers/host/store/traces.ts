import { z } from "zod";
import type { Page } from "../../contract/common.ts";
import type { TraceQuery } from "../../contract/dialogues.ts";
import type { TraceEntry } from "../../contract/trace.ts";
import { readCursor, toPage } from "../../platform/pages.ts";
import { type Shelf, sortable } from "../../platform/shelf.ts";

export type Traced = Omit<TraceEntry, "id" | "turnId" | "expiresAt">;

const PREFIX = "trace:";
const DAY_MS = 86_400_000;
/** A page ends early once it is this large: one request to a model can be megabytes. */
const PAGE_CHARACTERS = 4_000_000;

/** Returns the function that adds to a turn's trace. */
export function openTrace(shelf: Shelf, turn: { id: string; number: number }, days: number): (traced: Traced) => void {
  let count = 0;
  return (traced) => {
    const startedAt = Date.parse(traced.startedAt);
    const id = `${sortable(turn.number)}-${startedAt}-${sortable(count++)}`;
    const expiresAt = new Date(startedAt + days * DAY_MS).toISOString();
    shelf.put(PREFIX + id, { ...traced, id, turnId: turn.id, expiresAt } satisfies TraceEntry);
  };
}

export function readTrace(shelf: Shelf, turnNumber: number, query: TraceQuery): Page<TraceEntry> {
  const after = readCursor(query, z.string());
  const listing = { prefix: `${PREFIX}${sortable(turnNumber)}-`, startAfter: after && PREFIX + after };
  const now = new Date().toISOString();
  const entries: TraceEntry[] = [];
  let characters = 0;
  for (const { value: entry, size } of shelf.list<TraceEntry>(listing)) {
    if (entry.expiresAt <= now || (query.callId && entry.callId !== query.callId)) continue;
    if (entries.length === query.limit || characters > PAGE_CHARACTERS) {
      return toPage([...entries, entry], { limit: entries.length }, ({ id }) => id);
    }
    entries.push(entry);
    characters += size;
  }
  return { items: entries, nextCursor: null };
}

/** Deletes what has expired, and returns when the oldest entry that is left will. */
export function expireTraces(shelf: Shelf): number | null {
  for (;;) {
    const [oldest] = shelf.list<TraceEntry>({ prefix: PREFIX, limit: 1 });
    if (!oldest) return null;
    const expiresAt = Date.parse(oldest.value.expiresAt);
    if (expiresAt > Date.now()) return expiresAt;
    shelf.delete(oldest.key);
  }
}
