import { desc, sql } from "drizzle-orm";
import { z } from "zod";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Category } from "../../contract/servers.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { categories } from "../tables.ts";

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
