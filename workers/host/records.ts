import { and, asc, desc, eq, exists, gt, gte, inArray, notInArray, type SQL, sql } from "drizzle-orm";
import type { Content, DialogueRecord } from "../contract/records.ts";
import { database, retrying, type Statement } from "../platform/database.ts";
import { listOf, type Query, slot, template } from "../platform/queries.ts";
import { cut, fold } from "../platform/text.ts";
import { type DialogueKey, isDialogue, KEY_SLOTS } from "./key.ts";
import { dialogues, records } from "./tables.ts";

export interface StoredRecord extends DialogueRecord {
  position: number;
  replay: string | null;
}

/** What a dialogue's object knows and D1 does not yet. */
export interface Undrained {
  records: StoredRecord[];
  removedTurns: string[];
}

const SEARCHED_CHARACTERS = 100_000;
/** About what a record has besides its content. */
const RECORD_BYTES = 300;

const { dialogueId, foldedText, position, id, turnId, role, content, model, usage, createdAt, replay } = records;
const shownColumns = { id, turnId, role, content, model, usage, createdAt };
const storedColumns = { position, ...shownColumns, replay };

export function toRecord({ position: _position, replay: _replay, ...record }: StoredRecord): DialogueRecord {
  return record;
}

export function textOf(parts: Content[]): string {
  return parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

function belongsTo(env: Env, key: DialogueKey | typeof KEY_SLOTS): SQL | undefined {
  const owned = database(env).select({ id: dialogues.id }).from(dialogues).where(isDialogue(key));
  return and(eq(dialogueId, key.dialogueId), exists(owned));
}

function select(env: Env, where: SQL | undefined) {
  return database(env).select(storedColumns).from(records).where(where).orderBy(asc(position));
}

/**
 * Up to `limit` records after a position. `undrained` must have been read first: then a record that drains
 * meanwhile is seen twice, which is mended here, and never not at all.
 */
export async function readRecords(
  env: Env,
  key: DialogueKey,
  range: { after: number; limit: number; undrained: Undrained },
): Promise<StoredRecord[]> {
  const { after, limit, undrained } = range;
  const where = and(belongsTo(env, key), gt(position, after), notInArray(turnId, listOf(undrained.removedTurns)));
  const drained = await retrying(() => select(env, where).limit(limit));
  const newest = drained.at(-1)?.position ?? after;
  return [...drained, ...undrained.records.filter((record) => record.position > newest)].slice(0, limit);
}

/** The bytes of records that D1 has for each of a user's dialogues. `octet_length` does not read what it measures. */
export async function measureDialogues(env: Env, userId: string): Promise<Map<string, number>> {
  const rows = await retrying(() =>
    database(env)
      .select({ dialogueId, bytes: sql<number>`sum(octet_length(${content}) + ${RECORD_BYTES})` })
      .from(records)
      .innerJoin(dialogues, eq(dialogues.id, dialogueId))
      .where(eq(dialogues.userId, userId))
      .groupBy(dialogueId),
  );
  return new Map(rows.map((row) => [row.dialogueId, row.bytes]));
}

/** All the records that D1 has for each of these dialogues. */
export async function readDrained(env: Env, userId: string, ids: string[]): Promise<Map<string, DialogueRecord[]>> {
  const found = new Map<string, DialogueRecord[]>(ids.map((each) => [each, []]));
  if (ids.length === 0) return found;
  const rows = await retrying(() =>
    database(env)
      .select({ dialogueId, record: shownColumns })
      .from(records)
      .innerJoin(dialogues, eq(dialogues.id, dialogueId))
      .where(and(eq(dialogues.userId, userId), inArray(dialogueId, listOf(ids))))
      .orderBy(dialogueId, position),
  );
  for (const row of rows) found.get(row.dialogueId)?.push(row.record);
  return found;
}

export function readTurn(env: Env, key: DialogueKey, turn: string): Promise<StoredRecord[]> {
  return retrying(() => select(env, and(belongsTo(env, key), eq(turnId, turn))));
}

const selectNewest = template((env) => {
  const size = sql`length(${content})`;
  const sized = database(env)
    .select({ position, newer: sql`sum(${size}) over (order by ${desc(position)}) - ${size}`.as("newer") })
    .from(records)
    .where(eq(dialogueId, KEY_SLOTS.dialogueId))
    .as("sized");
  const oldest = sql`(select min(${sized.position}) from ${sized} where ${sized.newer} < ${slot("characters")})`;
  return select(env, and(belongsTo(env, KEY_SLOTS), gte(position, oldest)));
});

/** The newest records, up to and including the one with which their size passes `characters`. */
export function newestRecordsQuery(env: Env, key: DialogueKey, characters: number): Query<StoredRecord[]> {
  return selectNewest(env, { ...key, characters }, (rows) => rows);
}

/** True of a row of `dialogues` in which the user or the model said `folded`. */
export function mentions(env: Env, folded: string): SQL {
  const said = and(eq(dialogueId, dialogues.id), sql`instr(${foldedText}, ${folded})`);
  return exists(database(env).select({ position }).from(records).where(said));
}

export function writeStatements(env: Env, key: DialogueKey, undrained: Undrained): Statement[] {
  const db = database(env);
  const removals = undrained.removedTurns.map((turn) =>
    db.delete(records).where(and(eq(dialogueId, key.dialogueId), eq(turnId, turn))),
  );
  const inserts = undrained.records.map((record) => {
    const searched = cut(fold(textOf(record.content)), SEARCHED_CHARACTERS);
    return db
      .insert(records)
      .values({ ...record, dialogueId: key.dialogueId, foldedText: searched })
      .onConflictDoNothing();
  });
  return [...removals, ...inserts];
}

export function deleteRecordsStatement(env: Env, dialogueIds: string[]): Statement {
  return database(env)
    .delete(records)
    .where(inArray(dialogueId, listOf(dialogueIds)));
}
