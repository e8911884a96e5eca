import { and, eq, isNull, type SQLWrapper, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import type { StoredKind } from "../contract/storage.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import {
  type PreparedQuery,
  placeholder,
  rawPlaceholder,
  sqlList,
  writeTemplate,
} from "../platform/storage/queries.ts";
import { storageItems } from "./tables.ts";

// No trigger sees into a Durable Object, so the object of each dialogue and of each server's tests reports on itself.

export interface ItemRef {
  kind: StoredKind;
  id: string;
}

export interface ObjectReport {
  bytes: number;
  /** Whether a dialogue's object holds no record, and so will send `markActiveQuery` before it stores another. */
  isSettled?: boolean;
}

/**
 * A dialogue counts as settled only if it was reported so at least this long after its last activity. A report that was
 * made while a turn was starting therefore does not count, in whichever order the two writes arrive.
 */
const SETTLING_MS = 600_000;

const { kind, id, ownerId, objectBytes, activeAt, settledAt } = storageItems;

function isItem(item: { kind: SQLWrapper | StoredKind; id: SQLWrapper | string }) {
  return and(eq(kind, item.kind), eq(id, item.id));
}

const reportAs = (state: "activeAt" | "settledAt") =>
  writeTemplate<ItemRef & { bytes: number; now: number }>((env) =>
    database(env)
      .update(storageItems)
      .set({ objectBytes: rawPlaceholder("bytes"), [state]: rawPlaceholder("now") })
      .where(isItem({ kind: placeholder("kind"), id: placeholder("id") })),
  );
const [reportActive, reportSettled] = [reportAs("activeAt"), reportAs("settledAt")];

export function reportObjectQuery(env: Env, item: ItemRef, { bytes, isSettled }: ObjectReport): PreparedQuery<void> {
  return (isSettled ? reportSettled : reportActive)(env, { ...item, bytes, now: Date.now() });
}

const markActive = writeTemplate((env) =>
  database(env)
    .update(storageItems)
    .set({ activeAt: rawPlaceholder("now") })
    .where(and(isItem({ kind: "dialogue", id: placeholder("dialogueId") }), isOwnedBy(ownerId, placeholder("userId")))),
);

/** Notes that a dialogue's object, which may have been reported as settled, is about to store records again. */
export function markActiveQuery(env: Env, key: { userId: string; dialogueId: string }): PreparedQuery<void> {
  return markActive(env, { ...key, now: Date.now() });
}

/** Picks the dialogues whose objects are known to hold no record that D1 lacks. */
export async function findSettledDialogues(env: Env, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const where = and(
    eq(kind, "dialogue"),
    sql`${id} in ${sqlList(ids)}`,
    sql`${settledAt} > ${activeAt} + ${SETTLING_MS}`,
  );
  const rows = await retryQuery(() => database(env).select({ id }).from(storageItems).where(where));
  return new Set(rows.map((row) => row.id));
}

/** Lists some items whose objects have never reported: of one owner, or of anyone. */
export function listUnmeasured(env: Env, limit: number, owner?: string): Promise<ItemRef[]> {
  const where = and(isNull(objectBytes), owner === undefined ? undefined : isOwnedBy(ownerId, owner));
  return retryQuery(() => database(env).select({ kind, id }).from(storageItems).where(where).limit(limit));
}

/** Stores what was measured of the items that `listUnmeasured` gave, except where the object has reported meanwhile. */
export async function storeFirstReports(env: Env, reports: (ItemRef & ObjectReport)[]): Promise<void> {
  if (reports.length === 0) return;
  const field = (name: keyof (typeof reports)[number]) => sql.raw(`report.value ->> '${name}'`);
  await retryQuery(() =>
    database(env)
      .update(storageItems)
      .set({ objectBytes: field("bytes"), settledAt: sql`iif(${field("isSettled")}, ${Date.now()}, 0)` })
      .from(sql`json_each(${JSON.stringify(reports)}) report`)
      .where(and(isItem({ kind: field("kind"), id: field("id") }), isNull(objectBytes))),
  );
}
