import { LIMITS } from "../../contract/limits.ts";
import { type Shelf, sortable } from "../../platform/shelf.ts";
import type { StoredRecord, Undrained } from "../records.ts";

// A dialogue's recent records. Those after the drained position are the outbox; the others spare a turn from reading D1.

interface Marks {
  drained: number;
  removedTurns: string[];
  /** Whether D1 has records from before the oldest one here. */
  partial: boolean;
}

export interface History {
  records: StoredRecord[];
  hasOlder: boolean;
}

const PREFIX = "record:";
const BATCH_CHARACTERS = 2_000_000;

const recordKey = (position: number): string => PREFIX + sortable(position);

function marksOf(shelf: Shelf): Marks {
  return shelf.get<Marks>("marks") ?? { drained: 0, removedTurns: [], partial: false };
}

function newestFirst(shelf: Shelf): Iterable<{ value: StoredRecord; size: number }> {
  return shelf.list<StoredRecord>({ prefix: PREFIX, reverse: true });
}

export function newestRecord(shelf: Shelf): StoredRecord | undefined {
  const [newest] = shelf.list<StoredRecord>({ prefix: PREFIX, reverse: true, limit: 1 });
  return newest?.value;
}

export function appendRecord(shelf: Shelf, record: Omit<StoredRecord, "position">): void {
  const position = (newestRecord(shelf)?.position ?? marksOf(shelf).drained) + 1;
  shelf.put(recordKey(position), { ...record, position });
}

/** Empty when the turn's records are no longer kept here. */
export function recordsOfTurn(shelf: Shelf, turnId: string): StoredRecord[] {
  const found: StoredRecord[] = [];
  for (const { value: record } of newestFirst(shelf)) {
    if (record.turnId !== turnId) continue;
    found.unshift(record);
    if (record.role === "user") return found;
  }
  return [];
}

export function removeTurn(shelf: Shelf, turnId: string): void {
  for (const { position } of recordsOfTurn(shelf, turnId)) shelf.delete(recordKey(position));
  const marks = marksOf(shelf);
  shelf.put("marks", { ...marks, removedTurns: [...marks.removedTurns, turnId] });
}

/** The newest whole turns, until they pass `characters` as a model would be sent them. */
export function readHistory(shelf: Shelf, characters: number): History {
  const records: StoredRecord[] = [];
  let size = 0;
  let hasOlder = marksOf(shelf).partial;
  for (const { value: record, size: stored } of newestFirst(shelf)) {
    if (size > characters && records.at(-1)?.role === "user") {
      hasOlder = true;
      break;
    }
    records.push(record);
    size += record.role === "tool" ? Math.min(stored, LIMITS.resultCharactersForModel) : stored;
  }
  return { records: records.reverse(), hasOlder };
}

/** Fills an empty transcript with the newest records of D1. */
export function restoreTranscript(shelf: Shelf, { records, hasOlder }: History): void {
  const newest = records.at(-1);
  if (!newest || newestRecord(shelf)) return;
  const firstWholeTurn = records.findIndex((record) => record.role === "user");
  for (const record of firstWholeTurn < 0 ? [] : records.slice(firstWholeTurn)) {
    shelf.put(recordKey(record.position), record);
  }
  shelf.put("marks", { drained: newest.position, removedTurns: [], partial: hasOlder } satisfies Marks);
}

/** Only once the outbox is empty. */
export function forgetTranscript(shelf: Shelf): void {
  shelf.clear(PREFIX);
}

/** The outbox's records after a position: at most `limit`, and as many as make `characters`. */
export function readOutbox(shelf: Shelf, range: { after?: number; limit: number; characters?: number }): Undrained {
  const { after = 0, limit, characters = BATCH_CHARACTERS } = range;
  const { drained, removedTurns } = marksOf(shelf);
  const records: StoredRecord[] = [];
  let size = 0;
  for (const item of shelf.list<StoredRecord>({
    prefix: PREFIX,
    startAfter: recordKey(Math.max(after, drained)),
    limit,
  })) {
    records.push(item.value);
    size += item.size;
    if (size > characters) break;
  }
  return { records, removedTurns };
}

export function markDrained(shelf: Shelf, batch: Undrained): void {
  const marks = marksOf(shelf);
  shelf.put("marks", {
    ...marks,
    drained: batch.records.at(-1)?.position ?? marks.drained,
    removedTurns: marks.removedTurns.filter((turnId) => !batch.removedTurns.includes(turnId)),
  });
}
