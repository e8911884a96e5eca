import { and, eq, inArray, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { database, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { maskRevision } from "../listings/masking.ts";
import type { RevisionRow } from "../revisions/revisions.ts";
import { searchListings, searchPostings, searchTerms } from "./tables.ts";
import { type SearchableListing, weighTerms } from "./weights.ts";

/** Every listing has this term, so its count is the size of the index. */
export const EVERY_LISTING_TERM = "";

/** Indexes a server by the terms of `listing`, in place of those that it had before. */
export function indexListingStatements(env: Env, serverId: string, listing: SearchableListing): Statement[] {
  const db = database(env);
  // One JSON parameter carries all the terms, since a D1 statement takes at most 100 parameters.
  const terms = JSON.stringify([[EVERY_LISTING_TERM, 0], ...weighTerms(listing)]);
  const key = db.select({ key: searchListings.key }).from(searchListings).where(eq(searchListings.serverId, serverId));
  return [
    ...unindexListingsStatements(env, [serverId]),
    db.insert(searchListings).values({ serverId }),
    db.insert(searchPostings).select(sql`select ${key}, value ->> 0, value ->> 1 from json_each(${terms})`),
    db
      .insert(searchTerms)
      .select(sql`select term, 1 from ${searchPostings} where listing = ${key}`)
      .onConflictDoUpdate({ target: searchTerms.term, set: { listings: sql`${searchTerms.listings} + 1` } }),
  ];
}

/** Takes servers out of the index, with the terms that only they had. */
export function unindexListingsStatements(env: Env, serverIds: string[] | SQLWrapper): Statement[] {
  return [
    ...deletePostingsStatements(env, serverIds),
    database(env).delete(searchListings).where(inArray(searchListings.serverId, serverIds)),
  ];
}

/** Takes out of the index the terms that a server has only from the keys in its URL. The first release indexed those. */
export function unindexUrlKeysStatements(env: Env, revision: RevisionRow): Statement[] {
  const termsOf = (listing: RevisionRow) => new Set(weighTerms({ ...listing, slug: "" }).map(([term]) => term));
  const secret = [...termsOf(revision).difference(termsOf(maskRevision(revision)))];
  if (secret.length === 0) return [];
  return deletePostingsStatements(env, [revision.serverId], inArray(searchPostings.term, sqlList(secret)));
}

function deletePostingsStatements(env: Env, serverIds: string[] | SQLWrapper, only?: SQL): Statement[] {
  const db = database(env);
  const keys = db
    .select({ key: searchListings.key })
    .from(searchListings)
    .where(inArray(searchListings.serverId, serverIds));
  const isRemovedPosting = and(inArray(searchPostings.listing, keys), only);
  const terms = inArray(
    searchTerms.term,
    db.select({ term: searchPostings.term }).from(searchPostings).where(isRemovedPosting),
  );
  const removedCount = sql`(select count(*) from ${searchPostings} where ${isRemovedPosting} and ${searchPostings.term} = ${searchTerms.term})`;
  return [
    db
      .update(searchTerms)
      .set({ listings: sql`${searchTerms.listings} - ${removedCount}` })
      .where(terms),
    db.delete(searchTerms).where(and(terms, eq(searchTerms.listings, 0))),
    db.delete(searchPostings).where(isRemovedPosting),
  ];
}
