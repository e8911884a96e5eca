import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import type { UserPrincipal } from "../../access/principal.ts";
import { userNameOf } from "../../accounts/users.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { LogAction, LogEntry } from "../../contract/reviews.ts";
import { database, retryQuery, type Statement } from "../../platform/database.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import type { ServerRow } from "../revisions.ts";
import { reviewLog, servers } from "../tables.ts";

interface LoggedAction {
  actor: UserPrincipal;
  action: LogAction;
  revision: number | null;
  note?: string | null;
}

/**
 * Adds an entry to a server's review log, and applies `changes` to the server's row. The entry takes the number after
 * the last one that `server` knew of, so the batch fails if another action was logged since `server` was read.
 */
export function logActionStatements(
  env: Env,
  server: ServerRow,
  { actor, ...entry }: LoggedAction,
  changes: Partial<ServerRow> = {},
): Statement[] {
  const db = database(env);
  const number = server.logged + 1;
  return [
    db.insert(reviewLog).values({
      serverId: server.id,
      number,
      slug: server.slug,
      actorId: actor.user.id,
      createdAt: new Date(),
      ...entry,
    }),
    db
      .update(servers)
      .set({ ...changes, logged: number })
      .where(eq(servers.id, server.id)),
  ];
}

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
