import { sql } from "drizzle-orm";
import { database, retryQuery } from "../../platform/storage/database.ts";
import type { SearchClause } from "./clauses.ts";
import { EVERY_LISTING_TERM } from "./indexing.ts";
import { searchTerms } from "./tables.ts";

/** A clause with what the index knows of it. */
export interface IndexedClause {
  matches: SearchClause;
  /** The terms that it matches, each with the number of listings that have it. */
  terms: { term: string; listings: number }[];
  /** Inverse document frequency: a rare word says more about what is wanted. */
  rarity: number;
}

/** About how many index terms a query's ranges may expand to, shared equally among the ranges. */
const TERMS_PER_QUERY = 200;

/** Looks clauses up in the index. Returns those that some listing matches, the rarest first. */
export async function lookUpClauses(env: Env, clauses: SearchClause[]): Promise<IndexedClause[]> {
  const ranges = [
    { clause: -1, exact: EVERY_LISTING_TERM, first: EVERY_LISTING_TERM, last: EVERY_LISTING_TERM },
    ...clauses.flatMap((matches, clause) => matches.map((match) => ({ clause, ...match }))),
  ];
  const query = sql`
    select value ->> 'clause' as clause, term, listings
    from json_each(${JSON.stringify(ranges)}) cross join ${searchTerms}
    where term in (
      select value ->> 'exact' union
      select * from (
        select term from ${searchTerms} where term between value ->> 'first' and value ->> 'last'
        order by term limit ${Math.ceil(TERMS_PER_QUERY / ranges.length)}
      )
    )`;
  const rows = await retryQuery(() => database(env).all<{ clause: number; term: string; listings: number }>(query));
  const byClause = Map.groupBy(rows, ({ clause }) => clause);
  const total = byClause.get(-1)?.[0]?.listings ?? 0;
  return clauses
    .map((matches, clause) => {
      const terms = byClause.get(clause) ?? [];
      const listings = terms.reduce((sum, term) => sum + term.listings, 0);
      return { matches, terms, rarity: Math.log(1 + total / listings) };
    })
    .filter(({ terms }) => terms.length > 0)
    .sort((a, b) => b.rarity - a.rarity);
}
