import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import type { Page } from "../../contract/common.ts";
import type { ServerQuery } from "../../contract/servers.ts";
import { database } from "../../platform/database.ts";
import { readCursor, slicePage, toPage } from "../../platform/pages.ts";
import { isLatestRevision } from "../revisions.ts";
import { revisions, servers } from "../tables.ts";
import { type Clause, clausesOf, INEXACT_SHARE, only } from "./clauses.ts";
import { rank } from "./ranking.ts";
import { type KnownClause, lookUp } from "./vocabulary.ts";
import { type Searchable, weighTerms } from "./weights.ts";

const Position = z.object({ need: z.enum(["all", "any"]), offset: z.number().int().min(0) });

/** The ids of the published servers that have every word of `q`, or if none has, of those that have some. */
export async function searchMarket(env: Env, query: ServerQuery): Promise<Page<string>> {
  const position = readCursor(query, Position);
  const asked = clausesOf(query.q ?? "");
  const clauses = await lookUp(env, asked);
  if (clauses.length === 0) return { items: [], nextCursor: null };

  const offset = position?.offset ?? 0;
  const page = async (need: "all" | "any") => {
    const ids = await rank(env, { ...query, clauses, need, offset, limit: query.limit + 1 });
    return toPage(ids, query, () => ({ need, offset: offset + query.limit }));
  };
  if (position) return page(position.need);
  if (clauses.length < asked.length) return page("any");
  const strict = await page("all");
  return strict.items.length > 0 || clauses.length === 1 ? strict : page("any");
}

const MOST_OWN_SERVERS = 1000;

/** The same over an owner's latest revisions. Drafts are private and few, so they are read and never indexed. */
export async function searchOwn(env: Env, ownerId: string, query: ServerQuery): Promise<Page<string>> {
  const { name, description, category, tags, starters } = revisions;
  const toolNames = sql<string>`(select group_concat(value ->> 'name', ' ') from json_each(${revisions.tools}))`;
  const rows = await database(env)
    .select({ id: servers.id, slug: servers.slug, name, description, category, tags, starters, toolNames })
    .from(servers)
    .innerJoin(revisions, isLatestRevision)
    .where(and(eq(servers.ownerId, ownerId), query.category ? eq(category, query.category) : undefined))
    .orderBy(desc(query.sort === "popular" ? servers.popularity : servers.createdAt), servers.slug)
    .limit(MOST_OWN_SERVERS);

  const clauses = clausesOf(query.q ?? "");
  const scored = rows.map(({ id, toolNames, ...listing }) => {
    const terms = weighTerms({ ...listing, tools: toolNames?.split(" ").map((name) => ({ name })) ?? [] });
    const scores = clauses.map((clause) => scoreOf(clause, terms));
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

function scoreOf(clause: Clause, terms: [string, number][]): number {
  const scores = clause.flatMap(({ exact, first, last, share }) =>
    terms
      .filter(([term]) => term >= first && term <= last)
      .map(([term, weight]) => weight * share * (term === exact ? 1 : INEXACT_SHARE)),
  );
  return Math.max(0, ...scores);
}

const LIKENESS_TERMS = 100;

/** The ids of the published servers most like `listing`, which may be a draft, leaving out its own. */
export async function similarServers(
  env: Env,
  serverId: string,
  listing: Searchable,
  limit: number,
): Promise<string[]> {
  // Without the slug and the name, which say who made a server and not which calls it would take.
  const terms = weighTerms({ ...listing, slug: "", name: "" }).slice(0, LIKENESS_TERMS);
  const known = await lookUp(
    env,
    terms.map(([term]) => [only(term)]),
  );
  const weights = new Map(terms);
  // A term that one listing has may be this one's own. Such terms are the rarest, and would crowd out all others.
  const isShared = ({ terms }: KnownClause) => Number(terms.some(({ listings }) => listings > 1));
  const clauses = known
    .map((clause) => ({ ...clause, rarity: clause.rarity * (weights.get(clause.matches[0]?.exact ?? "") ?? 0) }))
    .sort((a, b) => isShared(b) - isShared(a) || b.rarity - a.rarity);
  if (clauses.length === 0) return [];
  const ids = await rank(env, { clauses, need: "any", offset: 0, limit: limit + 1 });
  return ids.filter((id) => id !== serverId).slice(0, limit);
}
