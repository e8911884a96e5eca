import { and, desc, eq, inArray, isNull, notExists, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { ANONYMOUS, type Principal, type UserPrincipal } from "../../access/principal.ts";
import { isAllowed } from "../../access/sql.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { categoryKey } from "../../contract/market/categories.ts";
import type { Category } from "../../contract/market/servers.ts";
import { slicePage } from "../../platform/pagination.ts";
import { commitBatch, database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { isLatestRevision, type ServerRow } from "../revisions/revisions.ts";
import { categories, revisions, servers } from "../tables.ts";
import { isInMarket } from "../visibility.ts";
import { selectLimitedCategories } from "./limited-categories.ts";

/** The categories that have a server in the principal's market, the largest first. */
export async function listCategories(env: Env, principal: Principal, query: PageQuery): Promise<Page<Category>> {
  const db = database(env);
  const [open, audiences] = await retryQuery(() =>
    db.batch([db.select().from(categories), selectLimitedCategories(env, principal)]),
  );
  const limited = new Map(audiences.flatMap(({ byServer }) => Object.entries(byServer)));
  const limitedByName = Map.groupBy(limited.values(), (name) => name);
  const counted = open
    .map(({ name, servers }) => ({ name, servers: servers + (limitedByName.get(name)?.length ?? 0) }))
    .filter(({ servers }) => servers > 0)
    .sort((a, b) => b.servers - a.servers || (a.name < b.name ? 1 : -1));
  return slicePage(counted, query);
}

/** The market's spelling of a category, which is the one that `servers.category` holds. */
export function marketSpellingOf(category: string): SQL {
  const known = sql`select known.name from ${categories} known where known.key = ${categoryKey(category)}`;
  return sql`coalesce((${known}), ${category})`;
}

/** The condition that the query's `revisions` row, the latest of one of the principal's servers, is in a category. */
export async function isOwnInCategory(
  env: Env,
  principal: UserPrincipal,
  category: string | undefined,
): Promise<SQL | undefined> {
  if (!category) return undefined;
  const rows = await retryQuery(() =>
    database(env)
      .selectDistinct({ name: revisions.category })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(isAllowed(principal, "server.manage", servers)),
  );
  const spellings = rows.flatMap(({ name }) =>
    name !== null && categoryKey(name) === categoryKey(category) ? name : [],
  );
  return inArray(revisions.category, sqlList(spellings));
}

/** Moves a server that has just been published from the category that it had into `category`. */
export function categorizeStatements(env: Env, server: ServerRow, category: string | null): Statement[] {
  const db = database(env);
  const setCategory = (name: SQL | null) => db.update(servers).set({ category: name }).where(eq(servers.id, server.id));
  // The server leaves first, so that a category which has no other server takes its new spelling.
  const leave = [setCategory(null), ...(server.category ? recountCategoriesStatements(env, [server.category]) : [])];
  if (!category) return leave;
  return [
    ...leave,
    db
      .insert(categories)
      .values({ name: category, servers: 0, key: categoryKey(category) })
      .onConflictDoNothing(),
    setCategory(marketSpellingOf(category)),
    ...recountCategoriesStatements(env, sql`(select ${marketSpellingOf(category)})`),
  ];
}

/** Recounts the open servers of the named categories, and deletes those that have no published server, open or limited. */
export function recountCategoriesStatements(env: Env, names: string[] | SQLWrapper): Statement[] {
  const db = database(env);
  const isNamed = inArray(categories.name, names);
  const isInCategory = eq(servers.category, categories.name);
  const published = db
    .select({ id: servers.id })
    .from(servers)
    .where(and(eq(servers.status, "published"), isInCategory));
  return [
    db
      .update(categories)
      .set({ servers: db.$count(servers, and(isInMarket(ANONYMOUS), isInCategory)) })
      .where(isNamed),
    db.delete(categories).where(and(isNamed, notExists(published))),
  ];
}

/**
 * Gives keys to the categories that the first release stored, and merges those with the same key under the spelling
 * that has the most servers. A migration cannot, because SQLite knows letter case only in ASCII. No revision changes.
 */
export async function mergeCategories(env: Env): Promise<void> {
  const db = database(env);
  if ((await db.$count(categories, isNull(categories.key))) === 0) return;
  const rows = await db.select().from(categories).orderBy(desc(categories.servers), categories.name);
  const groups = [...Map.groupBy(rows, ({ name }) => categoryKey(name))]
    .filter(([, spellings]) => spellings.some(({ key }) => key === null))
    .map(([key, spellings]) => ({ key, names: spellings.map(({ name }) => name) }));
  const renames = groups.flatMap(({ names: [kept, ...merged] }) => merged.map((name) => [name, kept]));
  const keys = groups.map(({ key, names: [kept] }) => [kept, key]);
  const tableOf = (pairs: unknown[]) => sql`json_each(${JSON.stringify(pairs)}) pair`;
  const [from, to] = [sql`pair.value ->> 0`, sql`pair.value ->> 1`];
  await commitBatch(env, [
    db
      .update(servers)
      .set({ category: to })
      .from(tableOf(renames))
      .where(and(eq(servers.status, "published"), eq(servers.category, from))),
    ...recountCategoriesStatements(env, sqlList(groups.flatMap(({ names }) => names))),
    db.update(categories).set({ key: to }).from(tableOf(keys)).where(eq(categories.name, from)),
  ]);
}
