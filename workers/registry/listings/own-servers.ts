import { and, desc, eq, inArray } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { database, type Statement } from "../../platform/storage/database.ts";
import { deleteServersStatements } from "../publication.ts";
import { toRevision } from "../revisions/revision-history.ts";
import { loadRevision } from "../revisions/revisions.ts";
import { reviewLog, reviews, servers, trials } from "../tables.ts";

export async function listOwnServerIds(env: Env, ownerId: string): Promise<string[]> {
  const rows = await database(env).select({ id: servers.id }).from(servers).where(isOwnedBy(servers.ownerId, ownerId));
  return rows.map(({ id }) => id);
}

/** Deletes all that the registry holds for an account. The slugs that the account published stay reserved. */
export function deleteOwnServersStatements(env: Env, ownerId: string): Statement[] {
  const db = database(env);
  const ownEntries = and(eq(reviewLog.actorId, ownerId), inArray(reviewLog.action, ["requested", "deleted"]));
  const logs = db.select({ id: reviewLog.serverId }).from(reviewLog).where(ownEntries);
  return [
    db.delete(reviewLog).where(inArray(reviewLog.serverId, logs)),
    db.delete(trials).where(isOwnedBy(trials.userId, ownerId)),
    ...deleteServersStatements(env, isOwnedBy(servers.ownerId, ownerId)),
  ];
}

/**
 * Yields an account's servers for its export, one at a time, since each may have megabytes of tools. No secret is
 * included.
 */
export async function* exportOwnServers(env: Env, ownerId: string) {
  const db = database(env);
  const own = await db.select().from(servers).where(isOwnedBy(servers.ownerId, ownerId)).orderBy(servers.slug);
  for (const { id, slug, status, latestRevision, approvedRevision, pinnedProtocol, createdAt } of own) {
    const read = async (number: number | null) => {
      const row = number && (await loadRevision(env, id, number));
      return row ? toRevision(env, row) : null;
    };
    const [latest, approved, history] = await Promise.all([
      read(latestRevision),
      read(approvedRevision),
      db
        .select({
          revision: reviews.revision,
          status: reviews.status,
          note: reviews.note,
          createdAt: reviews.createdAt,
        })
        .from(reviews)
        .where(eq(reviews.serverId, id))
        .orderBy(desc(reviews.createdAt)),
    ]);
    yield { slug, status, pinnedProtocol, createdAt, latest, approved, reviews: history };
  }
}
