import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { userNameOf } from "../../accounts/users.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { LogEntry } from "../../contract/reviews.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { reviewLog } from "../tables.ts";

/** Lists the review log of one server, or without `serverId` that of the whole market. */
export async function listReviewLog(env: Env, query: PageQuery, serverId?: string): Promise<Page<LogEntry>> {
  const before = readCursor(query, z.number());
  const { id, slug, action, revision, note, createdAt } = reviewLog;
  const rows = await retryQuery(() =>
    database(env)
      .select({ id, server: slug, action, actor: userNameOf(reviewLog.actorId), revision, note, createdAt })
      .from(reviewLog)
      .where(
        and(serverId ? eq(reviewLog.serverId, serverId) : undefined, before === undefined ? undefined : lt(id, before)),
      )
      .orderBy(desc(id))
      .limit(query.limit + 1),
  );
  const entries = rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
  return toPage(entries, query, (entry) => entry.id);
}
