import { and, desc, eq, inArray, not, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { type Actor, auditStatement } from "../../audit/entries.ts";
import { isLinkUrl } from "../../contract/link.ts";
import { database, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { transferTo } from "../activity.ts";
import { readAppHtml } from "../apps/pages.ts";
import { deleteServersStatements, transferServersStatements } from "../publication.ts";
import { toRevision } from "../revisions/revision-history.ts";
import { isLatestRevision, loadRevision } from "../revisions/revisions.ts";
import { reviewLog, reviews, revisions, servers, trials } from "../tables.ts";
import { serverExists } from "../visibility.ts";
import { forgetAudienceStatement } from "./limited-categories.ts";
import { maskRevision } from "./masking.ts";

/** Lists the servers that a user or a team owns. */
export async function listServersOf(env: Env, ownerId: string) {
  const rows = await database(env)
    .select({ id: servers.id, slug: servers.slug, status: servers.status, name: revisions.name, url: revisions.url })
    .from(servers)
    .innerJoin(revisions, isLatestRevision)
    .where(isOwnedBy(servers.ownerId, ownerId))
    .orderBy(servers.slug);
  return rows.map(({ url, name, ...server }) => ({
    ...server,
    name: maskRevision({ name, url }).name,
    isLinked: isLinkUrl(url),
  }));
}

export function ownsServers(ownerId: string): SQL {
  return sql`exists (select 1 from ${servers} where ${isOwnedBy(servers.ownerId, ownerId)})`;
}

/** Gives some servers of an account that is being deleted to a new owner. */
export function handOverServersStatements(
  env: Env,
  actor: Actor,
  ownerId: string,
  serverIds: string[],
  newOwnerId: string,
): Statement[] {
  const isHandedOver = and(isOwnedBy(servers.ownerId, ownerId), inArray(servers.id, sqlList(serverIds)));
  return [
    auditStatement(
      env,
      actor,
      { ...transferTo(newOwnerId), server: servers.slug },
      { from: servers, where: isHandedOver },
    ),
    ...transferServersStatements(env, isHandedOver, newOwnerId),
  ];
}

/**
 * Deletes all that the registry holds for an account. The slugs that the account published stay reserved. A server that
 * someone else owns keeps its review log, whoever asked for its reviews.
 */
export function deleteOwnServersStatements(env: Env, actor: Actor, ownerId: string): Statement[] {
  const db = database(env);
  const ownEntries = and(eq(reviewLog.actorId, ownerId), inArray(reviewLog.action, ["requested", "deleted"]));
  const logs = db.select({ id: reviewLog.serverId }).from(reviewLog).where(ownEntries);
  return [
    db.delete(trials).where(isOwnedBy(trials.userId, ownerId)),
    auditStatement(
      env,
      actor,
      { action: "server.deleted", server: servers.slug },
      { from: servers, where: isOwnedBy(servers.ownerId, ownerId) },
    ),
    ...deleteServersStatements(env, isOwnedBy(servers.ownerId, ownerId)),
    forgetAudienceStatement(env, ownerId),
    db.delete(reviewLog).where(and(inArray(reviewLog.serverId, logs), not(serverExists(reviewLog.serverId)))),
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
    const appHtml: Record<string, string | null> = {};
    for (const { hash } of [...(latest?.apps ?? []), ...(approved?.apps ?? [])]) {
      appHtml[hash] ??= await readAppHtml(env, id, hash);
    }
    yield { slug, status, pinnedProtocol, createdAt, latest, approved, appHtml, reviews: history };
  }
}
