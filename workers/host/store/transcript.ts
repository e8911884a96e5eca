import { LIMITS } from "../../contract/limits.ts";
import { type JsonStore, sortableKey } from "../../platform/storage/json-store.ts";
import type { StoredRecord, UndrainedChanges } from "../database/records.ts";

// The transcript is the object's copy of a dialogue's recent records. Those after the drained position are the outbox.
// The others are a cache that spares a turn from reading D1.

/** The transcript's bookkeeping, stored under the key "marks". */
interface TranscriptState {
  /** The position of the newest record that has reached D1. */
  drained: number;
  /** The ids of replaced turns whose records must still be deleted from D1. */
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
/** No earlier turn is read once the records take this much memory, however little of them a model is sent. */
const HISTORY_CHARACTERS = 8_000_000;

const recordKey = (position: number): string => PREFIX + sortableKey(position);

function readState(store: JsonStore): TranscriptState {
  return store.get<TranscriptState>("marks") ?? { drained: 0, removedTurns: [], partial: false };
}

function newestFirst(store: JsonStore): Iterable<{ value: StoredRecord; size: number }> {
  return store.list<StoredRecord>({ prefix: PREFIX, reverse: true });
}

export function newestRecord(store: JsonStore): StoredRecord | undefined {
  const [newest] = store.list<StoredRecord>({ prefix: PREFIX, reverse: true, limit: 1 });
  return newest?.value;
}

/** Finds the newest record that matches, among those that the transcript still has. */
export function findRecord(store: JsonStore, matches: (record: StoredRecord) => boolean): StoredRecord | undefined {
  for (const { value: record } of newestFirst(store)) if (matches(record)) return record;
  return undefined;
}

/** The position for the next record. It is none that a removed turn had, if it is read before that turn is removed. */
export function nextPosition(store: JsonStore): number {
  return (newestRecord(store)?.position ?? readState(store).drained) + 1;
}

/** Appends a record, and removes the turn that it replaces, if any. */
export function appendRecord(store: JsonStore, record: StoredRecord, replacedTurnId?: string): void {
  store.add(recordKey(record.position), record);
  if (replacedTurnId) removeTurn(store, replacedTurnId);
}

/** Returns a turn's records, or an empty list if the transcript no longer has them. */
export function recordsOfTurn(store: JsonStore, turnId: string): StoredRecord[] {
  const found: StoredRecord[] = [];
  for (const { value: record } of newestFirst(store)) {
    if (record.turnId !== turnId) continue;
    found.unshift(record);
    if (record.role === "user") return found;
  }
  return [];
}

function removeTurn(store: JsonStore, turnId: string): void {
  for (const { position } of recordsOfTurn(store, turnId)) store.delete(recordKey(position));
  const state = readState(store);
  store.put("marks", { ...state, removedTurns: [...state.removedTurns, turnId] });
}

/** Reads the newest whole turns until they pass `characters`. A tool result counts only as much as a model is sent. */
export function readHistory(store: JsonStore, characters: number): History {
  const records: StoredRecord[] = [];
  let size = 0;
  let storedSize = 0;
  let hasOlder = readState(store).partial;
  for (const { value: record, size: stored } of newestFirst(store)) {
    if ((size > characters || storedSize > HISTORY_CHARACTERS) && records.at(-1)?.role === "user") {
      hasOlder = true;
      break;
    }
    records.push(record);
    storedSize += stored;
    size += record.role === "tool" ? Math.min(stored, LIMITS.resultCharactersForModel) : stored;
  }
  return { records: records.reverse(), hasOlder };
}

/** Fills an empty transcript with the newest records of D1. */
export function restoreTranscript(store: JsonStore, { records, hasOlder }: History): void {
  const newest = records.at(-1);
  if (!newest || newestRecord(store)) return;
  const firstWholeTurn = records.findIndex((record) => record.role === "user");
  for (const record of firstWholeTurn < 0 ? [] : records.slice(firstWholeTurn)) {
    store.put(recordKey(record.position), record);
  }
  store.put("marks", { drained: newest.position, removedTurns: [], partial: hasOlder } satisfies TranscriptState);
}

/** Deletes the transcript's records, unless one of them has not reached D1. */
export function clearTranscriptIfDrained(store: JsonStore): void {
  if (isOutboxEmpty(store)) store.clear(PREFIX);
}

export function isOutboxEmpty(store: JsonStore): boolean {
  return readOutbox(store, { limit: 1 }).records.length === 0;
}

export interface OutboxPage extends UndrainedChanges {
  /** Whether the reading stopped for its size, and so may have left records out. */
  isFull: boolean;
}

/** Reads the outbox's records after a position. It stops at `limit` records, or once their size passes `characters`. */
export function readOutbox(
  store: JsonStore,
  range: { after?: number; limit: number; characters?: number },
): OutboxPage {
  const { after = 0, limit, characters = BATCH_CHARACTERS } = range;
  const { drained, removedTurns } = readState(store);
  const records: StoredRecord[] = [];
  let size = 0;
  for (const item of store.list<StoredRecord>({
    prefix: PREFIX,
    startAfter: recordKey(Math.max(after, drained)),
    limit,
  })) {
    records.push(item.value);
    size += item.size;
    if (size > characters) break;
  }
  return { records, removedTurns, isFull: size > characters };
}

export function markDrained(store: JsonStore, batch: UndrainedChanges): void {
  const state = readState(store);
  store.put("marks", {
    ...state,
    drained: batch.records.at(-1)?.position ?? state.drained,
    removedTurns: state.removedTurns.filter((turnId) => !batch.removedTurns.includes(turnId)),
  });
}

/** All of a dialogue's records after the position `after`, and the turns that have yet to be removed from D1. */
export interface TranscriptTail extends UndrainedChanges {
  after: number;
}

/** Reads the records that have not reached D1, and those that were made since a time. */
export function readTranscriptTail(store: JsonStore, since: number): TranscriptTail {
  const { drained, removedTurns } = readState(store);
  const records: StoredRecord[] = [];
  let after = drained;
  for (const { value: record } of newestFirst(store)) {
    const isInTail = record.position > drained || Date.parse(record.createdAt) >= since;
    after = isInTail ? record.position - 1 : record.position;
    if (!isInTail) break;
    records.unshift(record);
  }
  return { after, records, removedTurns };
}

/** Makes a tail the whole transcript, with all of its records in the outbox. */
export function replaceTranscript(store: JsonStore, { after, records, removedTurns }: TranscriptTail): void {
  store.clear(PREFIX);
  for (const record of records) store.put(recordKey(record.position), record);
  store.put("marks", { drained: after, removedTurns, partial: true } satisfies TranscriptState);
}
