import { eq } from "drizzle-orm";
import { database, type Statement } from "../platform/database.ts";
import { recountCategoriesStatements } from "./categories.ts";
import { isRevision, type RevisionRow, type ServerRow } from "./revisions.ts";
import { indexListingStatements, unindexListingsStatements } from "./search/indexing.ts";
import { keptSlugs, revisions, servers } from "./tables.ts";

/** Publishes `revision`: the market shows it, search finds it, and every user but the owner gets it. */
export function publishStatements(env: Env, server: ServerRow, revision: RevisionRow): Statement[] {
  const db = database(env);
  const { id, slug, ownerId } = server;
  const { number, category } = revision;
  const now = new Date();
  return [
    db
      .update(servers)
      .set({
        status: "published",
        approvedRevision: number,
        category,
        publishedAt: server.publishedAt ?? now,
        suspensionNote: null,
      })
      .where(eq(servers.id, id)),
    db
      .update(revisions)
      .set({ approvedAt: revision.approvedAt ?? now })
      .where(isRevision(id, number)),
    ...(ownerId ? [db.insert(keptSlugs).values({ slug, ownerId }).onConflictDoNothing()] : []),
    ...indexListingStatements(env, id, { ...revision, slug }),
    ...recountCategoriesStatements(env, [server.category ?? [], category ?? []].flat()),
  ];
}

/** Takes a server out of the market. Its owner keeps it, and other users' toolboxes say why it is gone. */
export function delistStatements(env: Env, { id, category }: ServerRow, status: "draft" | "suspended"): Statement[] {
  return [
    database(env).update(servers).set({ status }).where(eq(servers.id, id)),
    ...unindexListingsStatements(env, [id]),
    ...(category ? recountCategoriesStatements(env, [category]) : []),
  ];
}
