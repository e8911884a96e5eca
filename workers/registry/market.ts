import { and, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../contract/accounts.ts";
import type { Page } from "../contract/common.ts";
import type { ServerQuery, ServerSummary } from "../contract/servers.ts";
import { retrying } from "../platform/database.ts";
import { readCursor, toPage } from "../platform/pages.ts";
import { listOf } from "../platform/queries.ts";
import { type ListingRow, selectListings, summaryOf } from "./listings.ts";
import { isApprovedRevision, isLatestRevision } from "./revisions.ts";
import { searchMarket, searchOwn } from "./search/index.ts";
import { revisions, servers } from "./tables.ts";

/** Which servers a list holds, the revision that it shows of each, and the date by which it sorts them. */
interface Shelf {
  holds: SQL | undefined;
  shows: SQL | undefined;
  date: "publishedAt" | "createdAt";
}

/** The published servers, at their approved revisions even for their owners. */
export async function listMarket(env: Env, user: User | null, query: ServerQuery): Promise<Page<ServerSummary>> {
  const shelf: Shelf = {
    holds: and(eq(servers.status, "published"), query.category ? eq(servers.category, query.category) : undefined),
    shows: isApprovedRevision,
    date: "publishedAt",
  };
  const page = query.q?.trim()
    ? await pick(env, shelf, await searchMarket(env, query))
    : await browse(env, shelf, { sort: "popular", ...query });
  return { ...page, items: page.items.map((row) => summaryOf(env, row, user)) };
}

export async function listOwn(env: Env, owner: User, query: ServerQuery): Promise<Page<ServerSummary>> {
  const shelf: Shelf = {
    holds: and(eq(servers.ownerId, owner.id), query.category ? eq(revisions.category, query.category) : undefined),
    shows: isLatestRevision,
    date: "createdAt",
  };
  const page = query.q?.trim()
    ? await pick(env, shelf, await searchOwn(env, owner.id, query))
    : await browse(env, shelf, query);
  return { ...page, items: page.items.map((row) => summaryOf(env, row, owner)) };
}

/** Walks an index from the cursor on, so the thousandth page reads as few rows as the first. */
async function browse(env: Env, { holds, shows, date }: Shelf, query: ServerQuery): Promise<Page<ListingRow>> {
  const keys = query.sort === "popular" ? (["popularity", date, "slug"] as const) : ([date, "slug"] as const);
  const columns = keys.map((key) => servers[key]);
  const last = readCursor(query, z.array(z.union([z.number(), z.string()])).length(keys.length));
  const rows = await retrying(() =>
    selectListings(env, shows)
      .where(and(holds, last && sql`${columns} < ${last}`))
      .orderBy(...columns.map((column) => desc(column)))
      .limit(query.limit + 1),
  );
  return toPage(rows, query, ({ server }) => keys.map((key) => server[key]?.valueOf()));
}

/** The rows for a search's ids, in its order. */
async function pick(env: Env, { holds, shows }: Shelf, found: Page<string>): Promise<Page<ListingRow>> {
  if (found.items.length === 0) return { ...found, items: [] };
  const chosen = inArray(servers.id, listOf(found.items));
  // The plus keeps the planner on the ids and off `holds`.
  const rows = await retrying(() => selectListings(env, shows).where(and(chosen, sql`+(${holds})`)));
  const byId = new Map(rows.map((row) => [row.server.id, row]));
  return { ...found, items: found.items.flatMap((id) => byId.get(id) ?? []) };
}
