import { and, eq, inArray, lt, sql } from "drizzle-orm";
import { settingsOf } from "../platform/settings.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { DAY_MS } from "../platform/time.ts";
import { auditEntries, CALL, IS_NO_CALL } from "./tables.ts";

/** D1 runs one query at a time, so each step is short. A run every 15 minutes deletes up to 4.8 million entries a day. */
const ENTRIES_PER_STEP = 1000;
const STEPS_PER_RUN = 50;

/** Deletes the entries that are older than `AUDIT_DAYS`. */
export async function expireEntries(env: Env): Promise<void> {
  const db = database(env);
  const { action, at, position } = auditEntries;
  const isExpired = lt(at, Date.now() - settingsOf(env).AUDIT_DAYS * DAY_MS);
  let steps = 0;
  // Calls and the other entries each have their own index by time. The others are few, and so go first.
  for (const isOfKind of [sql.raw(IS_NO_CALL), eq(action, CALL)]) {
    const expired = db.select({ position }).from(auditEntries).where(and(isOfKind, isExpired));
    const oldest = expired.orderBy(at).limit(ENTRIES_PER_STEP);
    while (steps < STEPS_PER_RUN) {
      const { meta } = await retryQuery(() => db.delete(auditEntries).where(inArray(position, oldest)));
      if (meta.changes < ENTRIES_PER_STEP) break;
      steps++;
    }
  }
}
