import { and, desc, eq, lt, ne } from "drizzle-orm";
import { z } from "zod";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { userNameOf } from "../../accounts/users.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { EarlierEntry, LogAction, LogEntry } from "../../contract/market/reviews.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import type { ServerRow } from "../revisions/revisions.ts";
import { reviewLog, servers } from "../tables.ts";

const { id, slug, action, revision, note, createdAt } = reviewLog;
const entryColumns = { id, server: slug, action, actor: userNameOf(reviewLog.actorId), revision, note, createdAt };

/** Lists the review log of one server, or without `serverId` that of the whole market. */
export async function listReviewLog(env: Env, query: PageQuery, serverId?: string): Promise<Page<LogEntry>> {
  const before = readCursor(query, z.number());
  const rows = await retryQuery(() =>
    database(env)
      .select(entryColumns)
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

/** Lists what was decided and done about a server before a review was asked for, newest first. */
export async function listEarlierEntries(
  env: Env,
  review: { serverId: string; createdAt: Date },
  readerId: string,
): Promise<EarlierEntry[]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ ...entryColumns, mine: isOwnedBy(reviewLog.actorId, readerId).mapWith(Boolean) })
      .from(reviewLog)
      .where(and(eq(reviewLog.serverId, review.serverId), ne(action, "requested"), lt(createdAt, review.createdAt)))
      .orderBy(desc(reviewLog.number))
      .limit(LIMITS.pageItems),
  );
  return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
}

/**
 * Adds an entry to a server's review log, and applies `changes` to the server's row. The entry takes the number after
 * the last one that `server` knew of, so the batch fails if another action was logged since `server` was read.
 */
export function logStatements(
  env: Env,
  { server, actor }: { server: ServerRow; actor: UserPrincipal },
  entry: { action: LogAction; revision: number | null; note?: string | null },
  changes: Partial<ServerRow> = {},
): Statement[] {
  const db = database(env);
  const number = server.lastLogNumber + 1;
  const row = { serverId: server.id, number, slug: server.slug, actorId: actor.user.id, createdAt: new Date() };
  return [
    db.insert(reviewLog).values({ ...row, ...entry }),
    db
      .update(servers)
      .set({ ...changes, lastLogNumber: number })
      .where(eq(servers.id, server.id)),
  ];
}
