import { isNotNull, type SQL, sql } from "drizzle-orm";
import { countCallsOfTeamTokens, countEntriesOf } from "../audit/reading.ts";
import { dailyEntryLimit } from "../platform/rate-limits.ts";
import { settingsOf } from "../platform/settings.ts";
import { commitBatch, database, retryQuery } from "../platform/storage/database.ts";
import { DAY_MS } from "../platform/time.ts";
import { teams, users } from "./tables.ts";

/**
 * Marks each user and team that has caused all of this UTC day's audit entries, a team by its tokens. A request
 * reads the mark with its principal, and so counts nothing. Every run decides anew, so a raised limit lifts a mark.
 */
export async function markAtAuditLimit(env: Env): Promise<void> {
  if (settingsOf(env).RATE_LIMITS === "off") return;
  const db = database(env);
  const dayStart = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  const mark = (table: typeof users | typeof teams, count: SQL) => [
    db.update(table).set({ auditFullUntil: null }).where(isNotNull(table.auditFullUntil)),
    db
      .update(table)
      .set({ auditFullUntil: dayStart + DAY_MS })
      .where(sql`${count} >= ${dailyEntryLimit(env)}`),
  ];
  await retryQuery(() =>
    commitBatch(env, [
      ...mark(users, countEntriesOf(sql`${users}.id`, dayStart)),
      ...mark(teams, countCallsOfTeamTokens(sql`${teams}.slug`, dayStart)),
    ]),
  );
}
