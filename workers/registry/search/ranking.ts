import { type SQL, sql } from "drizzle-orm";
import type { Principal } from "../../access/principal.ts";
import type { ServerQuery } from "../../contract/market/servers.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { marketSpellingOf } from "../listings/categories.ts";
import { servers } from "../tables.ts";
import { isInMarket } from "../visibility.ts";
import { INEXACT_FACTOR } from "./clauses.ts";
import { searchListings, searchPostings } from "./tables.ts";
import type { IndexedClause } from "./vocabulary.ts";

export interface RankingQuery extends Pick<ServerQuery, "category" | "sort"> {
  principal: Principal;
  /** The clauses, the most telling first. Only the first few are scored. */
  clauses: IndexedClause[];
  /** Whether a listing must match every clause, or any one. */
  need: "all" | "any";
  offset: number;
  limit: number;
}

/**
 * These two limits bound the rows that a search reads, however large the market and however common the words. A probe
 * is one look-up of one clause in one candidate listing.
 */
const MAX_CANDIDATES = 1000;
const MAX_PROBES = 4000;

const MAX_SCORED_CLAUSES = 16;

/** Returns the ids of the published servers that match, the best first unless `sort` gives another order. */
export async function rankServers(env: Env, ranking: RankingQuery): Promise<string[]> {
  const { sort, need, offset, limit } = ranking;
  const clauses = ranking.clauses.slice(0, MAX_SCORED_CLAUSES);
  const ranges = clauses.flatMap(({ matches, rarity }, clause) =>
    matches.map(({ exact, first, last, factor }) => [clause, exact, first, last, factor * rarity]),
  );
  // Each cross join fixes the order of two loops, which keeps the planner from walking a common term's postings.
  const query = sql`
    with wanted (clause, exact, low, high, worth) as materialized (
      select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 from json_each(${JSON.stringify(ranges)})
    ),
    candidates (key) as materialized (${selectCandidates({ ...ranking, clauses })}),
    hits as (
      select key, max(weight * worth * iif(term = exact, 1, ${INEXACT_FACTOR})) as score
      from candidates cross join wanted cross join ${searchPostings}
      where listing = key and term between low and high
      group by key, clause
    ),
    scores as (
      select key, sum(score) * count(*) as score from hits
      group by key having count(*) >= ${need === "all" ? clauses.length : 1}
    )
    select ${servers.id} as id
    from scores cross join ${searchListings} using (key) cross join ${servers} on ${servers.id} = server_id
    where ${isListed(ranking)}
    order by ${sort ? sql`${sortKey(sort)} desc,` : undefined} score desc, ${servers.popularity} desc, ${servers.slug}
    limit ${limit} offset ${offset}`;
  const rows = await retryQuery(() => database(env).all<{ id: string }>(query));
  return rows.map(({ id }) => id);
}

/** Selects the listings worth scoring: those in which the query's terms have the highest weights. */
function selectCandidates(ranking: RankingQuery): SQL {
  const { clauses, need, category, sort } = ranking;
  const budget = Math.min(MAX_CANDIDATES, Math.floor(MAX_PROBES / clauses.length));
  // A listing that matches every clause matches the rarest.
  const terms = (need === "all" ? clauses.slice(0, 1) : clauses).flatMap((clause) => clause.terms);
  const counts = terms.map(({ listings }) => listings);
  const listingsPerTerm = fairShare(counts, budget);
  const heaviest = sql`
    select distinct found.value
    from json_each(${JSON.stringify(terms.map(({ term }) => term))}) as source, json_each((
      select json_group_array(listing) from (
        select listing from ${searchPostings} where term = source.value order by weight desc limit ${listingsPerTerm}
      )
    )) as found`;
  if (counts.every((count) => count <= listingsPerTerm) || !(sort || category)) return heaviest;
  // The limit above ignores the sort order and the category, so the first listings in that order and category are
  // added. A term that is common enough to reach the limit is also common among those.
  return sql`${heaviest} union select * from (
    select key from ${servers} cross join ${searchListings} on server_id = ${servers.id}
    where ${isListed(ranking)} order by ${sortKey(sort)} desc limit ${Math.floor(budget / 2)}
  )`;
}

/**
 * Returns the most that can be taken from each count while the sum stays within `budget`. What the small counts leave
 * unused goes to the others.
 */
function fairShare(counts: number[], budget: number): number {
  let remaining = budget;
  for (const [taken, count] of counts.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(remaining / (counts.length - taken));
    if (count > share) return Math.max(share, 1);
    remaining -= count;
  }
  return budget;
}

function isListed({ principal, category }: RankingQuery): SQL {
  return sql`${isInMarket(principal)} ${category ? sql`and ${servers.category} = ${marketSpellingOf(category)}` : undefined}`;
}

function sortKey(sort: RankingQuery["sort"]) {
  return sort === "newest" ? servers.publishedAt : servers.popularity;
}
