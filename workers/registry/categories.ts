import { and, count, desc, eq, inArray, type SQLWrapper, sql } from "drizzle-orm";
import { z } from "zod";
import type { Page, PageQuery } from "../contract/common.ts";
import type { Category } from "../contract/servers.ts";
import { database, retryQuery, type Statement } from "../platform/database.ts";
import { readCursor, toPage } from "../platform/pagination.ts";
import { categories, servers } from "./tables.ts";

/**
 * Recounts the published servers of the named categories. In a batch, these statements must follow those that move a
 * server into or out of the categories.
 */
export function recountCategoriesStatements(env: Env, names: string[] | SQLWrapper): Statement[] {
  const db = database(env);
  const counts = db
    .select({ name: servers.category, servers: count().as("servers") })
    .from(servers)
    .where(and(eq(servers.status, "published"), inArray(servers.category, names)))
    .groupBy(servers.category);
  return [db.delete(categories).where(inArray(categories.name, names)), db.insert(categories).select(counts.getSQL())];
}

/** The categories that have a published server, the largest first. */
export async function listCategories(env: Env, query: PageQuery): Promise<Page<Category>> {
  const last = readCursor(query, z.tuple([z.number(), z.string()]));
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(categories)
      .where(last && sql`(${categories.servers}, ${categories.name}) < (${last[0]}, ${last[1]})`)
      .orderBy(desc(categories.servers), desc(categories.name))
      .limit(query.limit + 1),
  );
  return toPage(rows, query, ({ servers, name }) => [servers, name]);
}
