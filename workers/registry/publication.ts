import { eq, inArray, or, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { assertOwnerExistsStatement, teamSlugOf } from "../accounts/teams/owners.ts";
import { database, type Statement } from "../platform/storage/database.ts";
import { health, healthChecks, toolDays } from "./health/tables.ts";
import { categorizeStatements, recountCategoriesStatements } from "./listings/categories.ts";
import { withLimitedCategories } from "./listings/limited-categories.ts";
import { maskRevision } from "./listings/masking.ts";
import { isRevision, type RevisionRow, type ServerRow } from "./revisions/revisions.ts";
import { indexListingStatements, unindexListingsStatements } from "./search/indexing.ts";
import { appPages, clientSecrets, keptSlugs, reviews, revisions, servers, serverTeams, trials } from "./tables.ts";

// These functions move servers into and out of the market, and keep the search index and the categories in step. They
// check nothing: transitions.ts decides when each is due.

/** Every table that refers to a server. */
const CHILD_TABLES = [revisions, appPages, serverTeams, reviews, trials, clientSecrets, health, healthChecks, toolDays];

/** Publishes `revision`: the market shows it, search finds it, and every user but the owner gets it. */
export function publishStatements(env: Env, server: ServerRow, revision: RevisionRow): Statement[] {
  const db = database(env);
  const { id, slug, ownerId } = server;
  const { number, category } = revision;
  const now = new Date();
  return withLimitedCategories(env, eq(servers.id, id), [
    db
      .update(servers)
      .set({
        status: "published",
        approvedRevision: number,
        publishedAt: server.publishedAt ?? now,
        suspensionNote: null,
      })
      .where(eq(servers.id, id)),
    db
      .update(revisions)
      .set({ approvedAt: revision.approvedAt ?? now })
      .where(isRevision(id, number)),
    ...(ownerId ? [db.insert(keptSlugs).values({ slug, ownerId }).onConflictDoNothing()] : []),
    ...indexListingStatements(env, id, { ...maskRevision(revision), slug }),
    ...categorizeStatements(env, server, category),
  ]);
}

/** Takes a server out of the market. Its owner keeps it, and other users' toolboxes say why it is gone. */
export function delistStatements(env: Env, { id, category }: ServerRow, status: "draft" | "suspended"): Statement[] {
  return withLimitedCategories(env, eq(servers.id, id), [
    database(env).update(servers).set({ status }).where(eq(servers.id, id)),
    ...unindexListingsStatements(env, [id]),
    ...(category ? recountCategoriesStatements(env, [category]) : []),
  ]);
}

/** Limits a server to some teams, or with null opens it to everyone. A team that has been deleted is left out. */
export function limitStatements(env: Env, serverId: string, teamIds: string[] | null): Statement[] {
  const db = database(env);
  const isServer = eq(servers.id, serverId);
  const rows = sql`select ${serverId}, team.value from json_each(${JSON.stringify(teamIds ?? [])}) team
    where ${teamSlugOf(sql`team.value`)} is not null`;
  return withLimitedCategories(env, isServer, [
    db
      .update(servers)
      .set({ limited: teamIds !== null })
      .where(isServer),
    db.delete(serverTeams).where(eq(serverTeams.serverId, serverId)),
    db.insert(serverTeams).select(rows),
    ...recountCategoriesStatements(env, db.select({ name: servers.category }).from(servers).where(isServer)),
  ]);
}

/**
 * Gives the servers that `where` picks to another owner, with the right to their slugs. Their ids stay, and so do the
 * toolbox items, rules and credentials of their users.
 */
export function transferServersStatements(env: Env, where: SQL | undefined, ownerId: string): Statement[] {
  const db = database(env);
  const slugs = db.select({ slug: servers.slug }).from(servers).where(where);
  return [
    assertOwnerExistsStatement(env, ownerId),
    db.update(keptSlugs).set({ ownerId }).where(inArray(keptSlugs.slug, slugs)),
    ...withLimitedCategories(env, or(where, isOwnedBy(servers.ownerId, ownerId)), [
      db.update(servers).set({ ownerId }).where(where),
    ]),
  ];
}

/** Deletes the servers that `where` picks, with every row that refers to them. */
export function deleteServersStatements(env: Env, where: SQL): Statement[] {
  const db = database(env);
  const ids = db.select({ id: servers.id }).from(servers).where(where);
  const theirCategories = db.select({ name: servers.category }).from(servers).where(where);
  return [
    ...withLimitedCategories(env, where, [db.update(servers).set({ status: "draft" }).where(where)]),
    ...recountCategoriesStatements(env, theirCategories),
    ...unindexListingsStatements(env, ids),
    ...CHILD_TABLES.map((table) => db.delete(table).where(inArray(table.serverId, ids))),
    db.delete(servers).where(where),
  ];
}
