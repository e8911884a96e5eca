import { and, asc, desc, eq, exists, gt, gte, inArray, lte, notInArray, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import type { Content, DialogueRecord } from "../../contract/chat/records.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import {
  type PreparedQuery,
  placeholder,
  queryTemplate,
  rawPlaceholder,
  sqlList,
  writeTemplate,
} from "../../platform/storage/queries.ts";
import { foldText, truncate } from "../../platform/text.ts";
import { dialogues, records } from "../tables.ts";
import { type DialogueKey, KEY_PLACEHOLDERS, matchesDialogue } from "./dialogue-key.ts";

export interface StoredRecord extends DialogueRecord {
  position: number;
  /** The provider's opaque data for an assistant message, which is sent back to that provider only. */
  replay: string | null;
}

/** The changes in a dialogue's object that have not reached D1 yet. */
export interface UndrainedChanges {
  records: StoredRecord[];
  removedTurns: string[];
}

const SEARCHED_CHARACTERS = 100_000;
/** The approximate size of a record without its content. */
const RECORD_OVERHEAD_BYTES = 300;

const { dialogueId, foldedText, position, id, turnId, role, content, model, usage, createdAt, replay } = records;
const apiColumns = { id, turnId, role, content, model, usage, createdAt };
const storedColumns = { position, ...apiColumns, replay };

export function toApiRecord({ position: _position, replay: _replay, ...record }: StoredRecord): DialogueRecord {
  return record;
}

export function joinTextParts(parts: Content[]): string {
  return parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

function belongsToDialogue(env: Env, key: DialogueKey | typeof KEY_PLACEHOLDERS): SQL | undefined {
  const owned = database(env).select({ id: dialogues.id }).from(dialogues).where(matchesDialogue(key));
  return and(eq(dialogueId, key.dialogueId), exists(owned));
}

function selectRecords(env: Env, where: SQL | undefined) {
  return database(env).select(storedColumns).from(records).where(where).orderBy(asc(position));
}

/**
 * Reads D1's records after a position, without those of turns that are about to be removed. It stops at `limit` records,
 * or with the one that takes their size past `bytes`, and then says that it `isFull`.
 */
export async function readDrainedPage(
  env: Env,
  key: DialogueKey,
  { after, limit, bytes, removedTurns }: { after: number; limit: number; bytes: number; removedTurns: string[] },
): Promise<{ records: StoredRecord[]; isFull: boolean }> {
  const where = and(belongsToDialogue(env, key), gt(position, after), notInArray(turnId, sqlList(removedTurns)));
  const size = sql<number>`octet_length(${content})`;
  const sizes = sql`select ${position}, ${size} as size from ${records} where ${where} order by 1 limit ${limit}`;
  const starts = sql`select position, sum(size) over (order by position) - size as start from (${sizes})`;
  const last = sql`(select max(position) from (${starts}) where start <= ${bytes})`;
  const rows = await retryQuery(() =>
    database(env)
      .select({ record: storedColumns, size })
      .from(records)
      .where(and(where, lte(position, last)))
      .orderBy(position),
  );
  return { records: rows.map((row) => row.record), isFull: rows.reduce((sum, row) => sum + row.size, 0) > bytes };
}

/** Returns the bytes of records in D1 for each of a user's dialogues. `octet_length` does not load what it measures. */
export async function measureDialogues(env: Env, userId: string): Promise<Map<string, number>> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ dialogueId, bytes: sql<number>`sum(octet_length(${content}) + ${RECORD_OVERHEAD_BYTES})` })
      .from(records)
      .innerJoin(dialogues, eq(dialogues.id, dialogueId))
      .where(isOwnedBy(dialogues.userId, userId))
      .groupBy(dialogueId),
  );
  return new Map(rows.map((row) => [row.dialogueId, row.bytes]));
}

/** Reads all the records that D1 has for each of these dialogues. */
export async function readDrainedRecords(
  env: Env,
  userId: string,
  ids: string[],
): Promise<Map<string, DialogueRecord[]>> {
  const found = new Map<string, DialogueRecord[]>(ids.map((each) => [each, []]));
  if (ids.length === 0) return found;
  const rows = await retryQuery(() =>
    database(env)
      .select({ dialogueId, record: apiColumns })
      .from(records)
      .innerJoin(dialogues, eq(dialogues.id, dialogueId))
      .where(and(isOwnedBy(dialogues.userId, userId), inArray(dialogueId, sqlList(ids))))
      .orderBy(dialogueId, position),
  );
  for (const row of rows) found.get(row.dialogueId)?.push(row.record);
  return found;
}

export function readTurnRecords(env: Env, key: DialogueKey, turn: string): Promise<StoredRecord[]> {
  return retryQuery(() => selectRecords(env, and(belongsToDialogue(env, key), eq(turnId, turn))));
}

/** Finds the record that holds a call. Any other record that has its id comes later, so that one is the first. */
export async function findCallRecord(env: Env, key: DialogueKey, callId: string): Promise<StoredRecord | undefined> {
  const hasId = sql`instr(${content}, ${`"callId":${JSON.stringify(callId)}`})`;
  const [record] = await retryQuery(() => selectRecords(env, and(belongsToDialogue(env, key), hasId)).limit(1));
  return record;
}

const selectNewest = queryTemplate((env) => {
  const size = sql`length(${content})`;
  const sized = database(env)
    .select({ position, newer: sql`sum(${size}) over (order by ${desc(position)}) - ${size}`.as("newer") })
    .from(records)
    .where(eq(dialogueId, KEY_PLACEHOLDERS.dialogueId))
    .as("sized");
  const oldest = sql`(select min(${sized.position}) from ${sized} where ${sized.newer} < ${placeholder("characters")})`;
  return selectRecords(env, and(belongsToDialogue(env, KEY_PLACEHOLDERS), gte(position, oldest)));
});

/** Selects the newest records, up to and including the one that takes their total size past `characters`. */
export function newestRecordsQuery(env: Env, key: DialogueKey, characters: number): PreparedQuery<StoredRecord[]> {
  return selectNewest(env, { ...key, characters }, (rows) => rows);
}

/** Builds a condition on `dialogues`: a message of the user or the model contains `folded`. */
export function hasMessageContaining(env: Env, folded: string): SQL {
  const matches = and(eq(dialogueId, dialogues.id), sql`instr(${foldedText}, ${folded})`);
  return exists(database(env).select({ position }).from(records).where(matches));
}

const deleteTurn = writeTemplate<{ dialogueId: string; turnId: string }>((env) =>
  database(env)
    .delete(records)
    .where(and(eq(dialogueId, KEY_PLACEHOLDERS.dialogueId), eq(turnId, placeholder("turnId")))),
);

const insertRecord = writeTemplate((env) =>
  database(env)
    .insert(records)
    .values({
      dialogueId: KEY_PLACEHOLDERS.dialogueId,
      position: placeholder("position"),
      id: placeholder("id"),
      turnId: placeholder("turnId"),
      role: placeholder("role"),
      content: placeholder("content"),
      model: placeholder("model"),
      usage: rawPlaceholder("usage"),
      createdAt: placeholder("createdAt"),
      replay: placeholder("replay"),
      foldedText: placeholder("foldedText"),
    })
    .onConflictDoNothing(),
);

export function drainQueries(env: Env, key: DialogueKey, undrained: UndrainedChanges): PreparedQuery<void>[] {
  const removals = undrained.removedTurns.map((turn) => deleteTurn(env, { ...key, turnId: turn }));
  const inserts = undrained.records.map((record) =>
    insertRecord(env, {
      ...key,
      ...record,
      usage: record.usage && JSON.stringify(record.usage),
      foldedText: truncate(foldText(joinTextParts(record.content)), SEARCHED_CHARACTERS),
    }),
  );
  return [...removals, ...inserts];
}

export function deleteRecordsStatement(env: Env, dialogueIds: string[]): Statement {
  return database(env)
    .delete(records)
    .where(inArray(dialogueId, sqlList(dialogueIds)));
}

export const deleteRecordsAfterQuery = writeTemplate<{ dialogueId: string; after: number }>((env) =>
  database(env)
    .delete(records)
    .where(and(eq(dialogueId, KEY_PLACEHOLDERS.dialogueId), gt(position, placeholder("after")))),
);
