import { and, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Principal, UserPrincipal } from "../../access/principal.ts";
import { isAllowed, isOwnedBy } from "../../access/sql.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { ServerQuery, ServerSummary } from "../../contract/market/servers.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { retryQuery } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { isApprovedRevision, isLatestRevision } from "../revisions/revisions.ts";
import { searchMarket, searchOwnServers } from "../search/index.ts";
import { servers } from "../tables.ts";
import { isAllowedRevision, isInMarket } from "../visibility.ts";
import { isOwnInCategory, marketSpellingOf } from "./categories.ts";
import { type ListingRow, selectListings, toServerSummary } from "./listings.ts";

/** Which servers a list has, which revision it shows of each, and the date by which it sorts them. */
interface MarketFilter {
  where: SQL | undefined;
  revisionJoin: SQL | undefined;
  dateColumn: "publishedAt" | "createdAt";
}

/** Lists the published servers that exist for the principal. Each is at its approved revision, even for its owner. */
export async function listMarket(env: Env, principal: Principal, query: ServerQuery): Promise<Page<ServerSummary>> {
  const filter: MarketFilter = {
    where: and(
      isInMarket(principal),
      query.category ? eq(servers.category, marketSpellingOf(query.category)) : undefined,
    ),
    revisionJoin: isApprovedRevision,
    dateColumn: "publishedAt",
  };
  const page = query.q?.trim()
    ? await loadSearchResults(env, filter, await searchMarket(env, principal, query))
    : await browse(env, filter, { sort: "popular", ...query });
  return { ...page, items: page.items.map((row) => toServerSummary(env, row, principal)) };
}

export async function listOwnServers(
  env: Env,
  principal: UserPrincipal,
  query: ServerQuery,
): Promise<Page<ServerSummary>> {
  const filter: MarketFilter = {
    where: and(isAllowed(principal, "server.manage", servers), await isOwnInCategory(env, principal, query.category)),
    revisionJoin: isLatestRevision,
    dateColumn: "createdAt",
  };
  const page = query.q?.trim()
    ? await loadSearchResults(env, filter, await searchOwnServers(env, principal, query))
    : await browse(env, filter, query);
  return { ...page, items: page.items.map((row) => toServerSummary(env, row, principal)) };
}

/** Lists a team's servers, the newest first. Each is at the revision that its listing shows to the principal. */
export async function listTeamServers(
  env: Env,
  principal: UserPrincipal,
  teamId: string,
  query: PageQuery,
): Promise<Page<ServerSummary>> {
  const filter: MarketFilter = {
    where: isOwnedBy(servers.ownerId, teamId),
    revisionJoin: isAllowedRevision(principal, "server.readListing"),
    dateColumn: "createdAt",
  };
  const page = await browse(env, filter, query);
  return { ...page, items: page.items.map((row) => toServerSummary(env, row, principal)) };
}

/** Reads a page by walking an index from the cursor on, so the thousandth page reads as few rows as the first. */
async function browse(
  env: Env,
  { where, revisionJoin, dateColumn }: MarketFilter,
  query: ServerQuery,
): Promise<Page<ListingRow>> {
  const keys =
    query.sort === "popular" ? (["popularity", dateColumn, "slug"] as const) : ([dateColumn, "slug"] as const);
  const columns = keys.map((key) => servers[key]);
  const last = readCursor(query, z.array(z.union([z.number(), z.string()])).length(keys.length));
  const rows = await retryQuery(() =>
    selectListings(env, revisionJoin)
      .where(and(where, last && sql`${columns} < ${last}`))
      .orderBy(...columns.map((column) => desc(column)))
      .limit(query.limit + 1),
  );
  return toPage(rows, query, ({ server }) => keys.map((key) => server[key]?.valueOf()));
}

/** Loads the listings for the ids that a search found, in the search's order. */
async function loadSearchResults(
  env: Env,
  { where, revisionJoin }: MarketFilter,
  found: Page<string>,
): Promise<Page<ListingRow>> {
  if (found.items.length === 0) return { ...found, items: [] };
  const isFound = inArray(servers.id, sqlList(found.items));
  // The unary plus makes SQLite's planner look up the ids, and not use an index for `where`.
  const rows = await retryQuery(() => selectListings(env, revisionJoin).where(and(isFound, sql`+(${where})`)));
  const byId = new Map(rows.map((row) => [row.server.id, row]));
  return { ...found, items: found.items.flatMap((id) => byId.get(id) ?? []) };
}
