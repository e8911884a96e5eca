import { and, desc, eq, inArray, type SQL } from "drizzle-orm";
import type { User } from "../contract/accounts.ts";
import { database, type Statement } from "../platform/database.ts";
import { recounting } from "./categories.ts";
import { revisionOf } from "./history.ts";
import type { Draft } from "./listings.ts";
import { logged } from "./review/log.ts";
import { type Content, loadRevision, newRevision, type ServerRow } from "./revisions.ts";
import { unindexListings } from "./search/indexing.ts";
import * as tables from "./tables.ts";

const { reviewLog, reviews, revisions, servers, trials } = tables;

/** Every table that refers to a server. */
const PARTS = [revisions, reviews, trials, tables.clientSecrets, tables.health, tables.healthChecks, tables.toolDays];

/** A private draft at its first revision, and the writes that store it. */
export async function createServer(
  env: Env,
  identity: Pick<ServerRow, "id" | "slug" | "ownerId">,
  content: Content,
): Promise<Draft & { statements: Statement[] }> {
  const db = database(env);
  const latest = await newRevision(identity.id, 1, content);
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

function deleting(env: Env, chosen: SQL): Statement[] {
  const db = database(env);
  const ids = db.select({ id: servers.id }).from(servers).where(chosen);
  const theirCategories = db.select({ name: servers.category }).from(servers).where(chosen);
  return [
    db.update(servers).set({ status: "draft" }).where(chosen),
    ...recounting(env, theirCategories),
    ...unindexListings(env, ids),
    ...PARTS.map((table) => db.delete(table).where(inArray(table.serverId, ids))),
    db.delete(servers).where(chosen),
  ];
}

/** A draft that no reviewer ever saw leaves no trace. Any other leaves its log and, if it was published, its slug. */
export function deleteServerStatements(env: Env, server: ServerRow, owner: User): Statement[] {
  const entry = server.logged > 0 ? logged(env, server, { by: owner, action: "deleted", revision: null }) : [];
  return [...entry, ...deleting(env, eq(servers.id, server.id))];
}

export async function ownServerIds(env: Env, ownerId: string): Promise<string[]> {
  const rows = await database(env).select({ id: servers.id }).from(servers).where(eq(servers.ownerId, ownerId));
  return rows.map(({ id }) => id);
}

/** All that the registry holds for an account. Its published slugs stay taken. */
export function deleteOwnServersStatements(env: Env, ownerId: string): Statement[] {
  const db = database(env);
  const ownEntries = and(eq(reviewLog.actorId, ownerId), inArray(reviewLog.action, ["requested", "deleted"]));
  const logs = db.select({ id: reviewLog.serverId }).from(reviewLog).where(ownEntries);
  return [
    db.delete(reviewLog).where(inArray(reviewLog.serverId, logs)),
    db.delete(trials).where(eq(trials.userId, ownerId)),
    ...deleting(env, eq(servers.ownerId, ownerId)),
  ];
}

/** An account's servers for its export, one at a time, since each may hold megabytes of tools. It holds no secret. */
export async function* exportOwnServers(env: Env, ownerId: string) {
  const db = database(env);
  const own = await db.select().from(servers).where(eq(servers.ownerId, ownerId)).orderBy(servers.slug);
  for (const { id, slug, status, latestRevision, approvedRevision, createdAt } of own) {
    const read = async (number: number | null) => {
      const row = number && (await loadRevision(env, id, number));
      return row ? revisionOf(env, row) : null;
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
