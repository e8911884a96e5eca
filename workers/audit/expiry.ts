import { inArray, lt } from "drizzle-orm";
import { settingsOf } from "../platform/settings.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { auditEntries } from "./tables.ts";

/** D1 runs one query at a time, so each step is short. A run every 15 minutes deletes up to 4.8 million entries a day. */
const ENTRIES_PER_STEP = 1000;
const STEPS_PER_RUN = 50;

/** Deletes the entries that are older than `AUDIT_DAYS`, oldest first. */
export async function expireEntries(env: Env): Promise<void> {
  const db = database(env);
  const { at, position } = auditEntries;
  const isExpired = lt(at, Date.now() - settingsOf(env).AUDIT_DAYS * 86_400_000);
  const oldest = db.select({ position }).from(auditEntries).where(isExpired).orderBy(at).limit(ENTRIES_PER_STEP);
  for (let step = 0; step < STEPS_PER_RUN; step++) {
    const { meta } = await retryQuery(() => db.delete(auditEntries).where(inArray(position, oldest)));
    if (meta.changes < ENTRIES_PER_STEP) return;
  }
}
