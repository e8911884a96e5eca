import { isNotNull, sql } from "drizzle-orm";
import { countEntriesOf } from "../audit/reading.ts";
import { dailyEntryLimit } from "../platform/rate-limits.ts";
import { settingsOf } from "../platform/settings.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { DAY_MS } from "../platform/time.ts";
import { users } from "./tables.ts";

/**
 * Marks the users who have caused all the audit entries that this UTC day allows. A request reads the mark with its
 * principal, and so counts nothing. Every run decides anew, so that a raised limit lifts a mark.
 */
export async function markUsersAtAuditLimit(env: Env): Promise<void> {
  if (settingsOf(env).RATE_LIMITS === "off") return;
  const db = database(env);
  const dayStart = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  const isAtLimit = sql`${countEntriesOf(sql`${users}.id`, dayStart)} >= ${dailyEntryLimit(env)}`;
  await retryQuery(() =>
    db.batch([
      db.update(users).set({ auditFullUntil: null }).where(isNotNull(users.auditFullUntil)),
      db
        .update(users)
        .set({ auditFullUntil: dayStart + DAY_MS })
        .where(isAtLimit),
    ]),
  );
}
