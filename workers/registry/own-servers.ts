import { and, desc, eq, inArray, type SQL } from "drizzle-orm";
import type { UserPrincipal } from "../access/principal.ts";
import { isOwnedBy } from "../access/sql.ts";
import { database, type Statement } from "../platform/database.ts";
import { recountCategoriesStatements } from "./categories.ts";
import type { ServerWithLatest } from "./listings.ts";
import { logActionStatements } from "./review/log.ts";
import { toRevision } from "./revision-history.ts";
import { buildRevisionRow, loadRevision, type RevisionContent, type ServerRow } from "./revisions.ts";
import { unindexListingsStatements } from "./search/indexing.ts";
import * as tables from "./tables.ts";

const { reviewLog, reviews, revisions, servers, trials } = tables;

/** Every table that refers to a server. */
const CHILD_TABLES = [
  revisions,
  reviews,
  trials,
  tables.clientSecrets,
  tables.health,
  tables.healthChecks,
  tables.toolDays,
];

/** Builds a private draft server at its first revision, with the statements that store it. The caller commits them. */
export async function prepareServer(
  env: Env,
  identity: Pick<ServerRow, "id" | "slug" | "ownerId" | "source">,
  content: RevisionContent,
): Promise<ServerWithLatest & { statements: Statement[] }> {
  const db = database(env);
  const latest = await buildRevisionRow(identity.id, 1, content);
  const server: ServerRow = {
    ...identity,
    status: "draft",
    latestRevision: latest.number,
    approvedRevision: null,
    reviewId: null,
    suspensionNote: null,
    logged: 0,
    category: null,
    popularity: 0,
    createdAt: latest.createdAt,
    publishedAt: null,
    sweptAt: null,
  };
  return { server, latest, statements: [db.insert(servers).values(server), db.insert(revisions).values(latest)] };
}

function deleteMatchingServersStatements(env: Env, where: SQL): Statement[] {
  const db = database(env);
  const ids = db.select({ id: servers.id }).from(servers).where(where);
  const theirCategories = db.select({ name: servers.category }).from(servers).where(where);
  return [
    db.update(servers).set({ status: "draft" }).where(where),
    ...recountCategoriesStatements(env, theirCategories),
    ...unindexListingsStatements(env, ids),
    ...CHILD_TABLES.map((table) => db.delete(table).where(inArray(table.serverId, ids))),
    db.delete(servers).where(where),
  ];
}

/**
 * Deletes a server. A draft that was never submitted for review leaves no trace. Any other server leaves its review log
 * and, if it was ever published, its reserved slug.
 */
export function deleteServerStatements(env: Env, server: ServerRow, owner: UserPrincipal): Statement[] {
  const entry =
    server.logged > 0 ? logActionStatements(env, server, { actor: owner, action: "deleted", revision: null }) : [];
  return [...entry, ...deleteMatchingServersStatements(env, eq(servers.id, server.id))];
}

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
    ...deleteMatchingServersStatements(env, isOwnedBy(servers.ownerId, ownerId)),
  ];
}

/**
 * Yields an account's servers for its export, one at a time, since each may have megabytes of tools. No secret is
 * included.
 */
export async function* exportOwnServers(env: Env, ownerId: string) {
  const db = database(env);
  const own = await db.select().from(servers).where(isOwnedBy(servers.ownerId, ownerId)).orderBy(servers.slug);
  for (const { id, slug, status, latestRevision, approvedRevision, createdAt } of own) {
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
    yield { slug, status, createdAt, latest, approved, reviews: history };
  }
}
