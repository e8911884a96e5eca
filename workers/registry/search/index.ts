import { and, desc, type SQLWrapper, sql } from "drizzle-orm";
import { z } from "zod";
import { ANONYMOUS, type Principal, type UserPrincipal } from "../../access/principal.ts";
import { isAllowed } from "../../access/sql.ts";
import type { Page } from "../../contract/common.ts";
import type { ServerQuery } from "../../contract/market/servers.ts";
import { readCursor, slicePage, toPage } from "../../platform/pagination.ts";
import { database } from "../../platform/storage/database.ts";
import { isOwnInCategory } from "../listings/categories.ts";
import { isLatestRevision } from "../revisions/revisions.ts";
import { revisions, servers } from "../tables.ts";
import { exactTerm, INEXACT_FACTOR, parseClauses, type SearchClause } from "./clauses.ts";
import { rankServers } from "./ranking.ts";
import { type IndexedClause, lookUpClauses } from "./vocabulary.ts";
import { type SearchableListing, weighTerms } from "./weights.ts";

/** A search's cursor: whether listings had to match all words or any, and how many results came before. */
const SearchCursor = z.object({ need: z.enum(["all", "any"]), offset: z.number().int().min(0) });

/** Finds the ids of the published servers that have every word of `q`, or if none has, of those that have some. */
export async function searchMarket(env: Env, principal: Principal, query: ServerQuery): Promise<Page<string>> {
  const cursor = readCursor(query, SearchCursor);
  const queryClauses = parseClauses(query.q ?? "");
  const clauses = await lookUpClauses(env, queryClauses);
  if (clauses.length === 0) return { items: [], nextCursor: null };

  const offset = cursor?.offset ?? 0;
  const page = async (need: "all" | "any") => {
    const ids = await rankServers(env, { ...query, principal, clauses, need, offset, limit: query.limit + 1 });
    return toPage(ids, query, () => ({ need, offset: offset + query.limit }));
  };
  if (cursor) return page(cursor.need);
  if (clauses.length < queryClauses.length) return page("any");
  const strict = await page("all");
  return strict.items.length > 0 || clauses.length === 1 ? strict : page("any");
}

const MAX_OWN_SERVERS = 1000;

/**
 * Searches an owner's latest revisions as `searchMarket` does the market. Drafts are private and few, so they are
 * scored in memory and never indexed.
 */
export async function searchOwnServers(env: Env, principal: UserPrincipal, query: ServerQuery): Promise<Page<string>> {
  const { name, description, category, tags, starters } = revisions;
  const namesIn = (list: SQLWrapper) => sql`select value ->> 'name' as name from json_each(${list})`;
  const named = sql.join(
    [revisions.tools, revisions.prompts, revisions.resourceTemplates].map(namesIn),
    sql` union all `,
  );
  const toolNames = sql<string>`(select group_concat(named.name, ' ') from (${named}) named)`;
  const rows = await database(env)
    .select({ id: servers.id, slug: servers.slug, name, description, category, tags, starters, toolNames })
    .from(servers)
    .innerJoin(revisions, isLatestRevision)
    .where(and(isAllowed(principal, "server.manage", servers), await isOwnInCategory(env, principal, query.category)))
    .orderBy(desc(query.sort === "popular" ? servers.popularity : servers.createdAt), servers.slug)
    .limit(MAX_OWN_SERVERS);

  const clauses = parseClauses(query.q ?? "");
  const scored = rows.map(({ id, toolNames, ...listing }) => {
    const terms = weighTerms({ ...listing, tools: toolNames?.split(" ").map((name) => ({ name })) ?? [] });
    const scores = clauses.map((clause) => scoreClause(clause, terms));
    return { id, complete: scores.every(Boolean), score: scores.reduce((sum, score) => sum + score, 0) };
  });
  const strict = scored.some(({ complete }) => complete);
  const found = scored.filter(({ complete, score }) => score > 0 && (complete || !strict));
  const ordered = query.sort ? found : found.toSorted((a, b) => b.score - a.score);
  return slicePage(
    ordered.map(({ id }) => id),
    query,
  );
}

function scoreClause(clause: SearchClause, terms: [string, number][]): number {
  const scores = clause.flatMap(({ exact, first, last, factor }) =>
    terms
      .filter(([term]) => term >= first && term <= last)
      .map(([term, weight]) => weight * factor * (term === exact ? 1 : INEXACT_FACTOR)),
  );
  return Math.max(0, ...scores);
}

const MAX_SIMILARITY_TERMS = 100;

/**
 * Finds the ids of the published servers most like `listing`, which may be a draft. `serverId` itself is left out. So are
 * limited servers, since reviewers and other owners read the report that names them.
 */
export async function findSimilarServers(
  env: Env,
  serverId: string,
  listing: SearchableListing,
  limit: number,
): Promise<string[]> {
  // The slug and the name are left out, because they say who made a server and not which calls it would take.
  const terms = weighTerms({ ...listing, slug: "", name: "" }).slice(0, MAX_SIMILARITY_TERMS);
  const known = await lookUpClauses(
    env,
    terms.map(([term]) => [exactTerm(term)]),
  );
  const weights = new Map(terms);
  // A term that only one listing has may belong to this very server. Such terms are the rarest and would crowd out all
  // others, so they are sorted last.
  const isShared = ({ terms }: IndexedClause) => Number(terms.some(({ listings }) => listings > 1));
  const clauses = known
    .map((clause) => ({ ...clause, rarity: clause.rarity * (weights.get(clause.matches[0]?.exact ?? "") ?? 0) }))
    .sort((a, b) => isShared(b) - isShared(a) || b.rarity - a.rarity);
  if (clauses.length === 0) return [];
  const ids = await rankServers(env, { principal: ANONYMOUS, clauses, need: "any", offset: 0, limit: limit + 1 });
  return ids.filter((id) => id !== serverId).slice(0, limit);
}
