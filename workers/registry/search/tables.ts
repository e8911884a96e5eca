import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/**
 * The servers in the search index, each with a small key that stands for it in its many postings. The index is made of
 * plain tables, so that the database can be exported.
 */
export const searchListings = sqliteTable("search_listings", {
  key: integer("key").primaryKey(),
  serverId: text("server_id").notNull().unique(),
});

/** The inverted index: the weight of each term in each listing. `listing` is a key of `searchListings`. */
export const searchPostings = sqliteTable(
  "search_postings",
  { listing: integer("listing").notNull(), term: text("term").notNull(), weight: integer("weight").notNull() },
  (table) => [
    primaryKey({ columns: [table.listing, table.term] }),
    index("search_postings_by_weight").on(table.term, table.weight, table.listing),
  ],
);

export const searchTerms = sqliteTable("search_terms", {
  term: text("term").primaryKey(),
  /** How many listings have the term. */
  listings: integer("listings").notNull(),
});
