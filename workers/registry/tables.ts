import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Auth } from "../contract/auth.ts";
import type { Finding } from "../contract/findings.ts";
import type { Tool } from "../contract/mcp.ts";
import type { LogAction, ReviewStatus } from "../contract/reviews.ts";
import type { ServerStatus } from "../contract/servers.ts";
import type { Protocol } from "../mcp/types.ts";

const time = (name: string) => integer(name, { mode: "timestamp_ms" });

export const servers = sqliteTable(
  "servers",
  {
    id: text("id").primaryKey(),
    slug: text("slug").notNull().unique(),
    /** Null for a sample. */
    ownerId: text("owner_id"),
    status: text("status").$type<ServerStatus>().notNull(),
    latestRevision: integer("latest_revision").notNull(),
    /** Outlives publication: the next review is compared with it. */
    approvedRevision: integer("approved_revision"),
    /** The newest review. Unpublishing forgets it. */
    reviewId: text("review_id"),
    suspensionNote: text("suspension_note"),
    /** How many entries the log has for this server. */
    logged: integer("logged").notNull().default(0),
    /** The approved revision's, copied here so that one index serves a market page. */
    category: text("category"),
    /** Tool calls within the time for which figures are kept. */
    popularity: integer("popularity").notNull().default(0),
    createdAt: time("created_at").notNull(),
    /** The first publication. */
    publishedAt: time("published_at"),
    sweptAt: time("swept_at"),
  },
  (table) => [
    index("servers_by_owner").on(table.ownerId, table.createdAt, table.slug),
    index("servers_by_popularity").on(table.status, table.popularity, table.publishedAt, table.slug),
    index("servers_by_date").on(table.status, table.publishedAt, table.slug),
    index("servers_by_category_popularity").on(
      table.status,
      table.category,
      table.popularity,
      table.publishedAt,
      table.slug,
    ),
    index("servers_by_category_date").on(table.status, table.category, table.publishedAt, table.slug),
    index("servers_by_sweep").on(table.status, table.sweptAt),
  ],
);

/** The reference refuses a write that lost a race with the server's deletion. It does not cascade. */
const serverId = () =>
  text("server_id")
    .notNull()
    .references(() => servers.id);

export const revisions = sqliteTable(
  "revisions",
  {
    serverId: serverId(),
    number: integer("number").notNull(),
    hash: text("hash").notNull(),
    /** Of the instructions and tools alone: what the server itself can change. */
    offerHash: text("offer_hash").notNull(),
    url: text("url").notNull(),
    auth: text("auth", { mode: "json" }).$type<Auth>().notNull(),
    name: text("name").notNull(),
    description: text("description").notNull(),
    category: text("category"),
    tags: text("tags", { mode: "json" }).$type<string[]>().notNull(),
    starters: text("starters", { mode: "json" }).$type<string[]>().notNull(),
    iconUrl: text("icon_url"),
    toolCount: integer("tool_count").notNull(),
    /** What `url` was last seen to speak. It is a memo beside the snapshot, outside the hash. */
    protocol: text("protocol", { mode: "json" }).$type<Protocol>(),
    createdAt: time("created_at").notNull(),
    approvedAt: time("approved_at"),
    /** The gravest few, for lists, which never load the tools. */
    findings: text("findings", { mode: "json" }).$type<Finding[]>().notNull(),
    /** What was wrong with the entries that had to be left out of `tools`. Outside the hash. */
    omissions: text("omissions", { mode: "json" }).$type<Finding[]>().notNull().default([]),
    // The large columns come last, so that SQLite reads the others without loading them.
    instructions: text("instructions"),
    tools: text("tools", { mode: "json" }).$type<Tool[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.number] }), index("revisions_by_url").on(table.url)],
);

/** Slugs that were ever published. They outlive the server and the account, so that nobody inherits their trust. */
export const keptSlugs = sqliteTable("kept_slugs", {
  slug: text("slug").primaryKey(),
  ownerId: text("owner_id").notNull(),
});

/** How many published servers each category has, so that the market need not count them for each visitor. */
export const categories = sqliteTable(
  "categories",
  { name: text("name").primaryKey(), servers: integer("servers").notNull() },
  (table) => [index("categories_by_size").on(table.servers, table.name)],
);

/** One row, which names the deploy and the setting that the samples were last published for. */
export const sampleStamp = sqliteTable("sample_stamp", { stamp: text("stamp").primaryKey() });

/** One for each OAuth client in use: the owner's draft may name another than the approved revision does. */
export const clientSecrets = sqliteTable(
  "client_secrets",
  {
    serverId: serverId(),
    /** The client and token endpoint that the secret is for. */
    audience: text("audience").notNull(),
    sealed: text("sealed").notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.audience] })],
);

export const reviews = sqliteTable(
  "reviews",
  {
    id: text("id").primaryKey(),
    serverId: serverId(),
    revision: integer("revision").notNull(),
    /** The revision that was approved when the review was asked for. */
    baseRevision: integer("base_revision"),
    status: text("status").$type<ReviewStatus>().notNull(),
    note: text("note"),
    createdAt: time("created_at").notNull(),
    closedAt: time("closed_at"),
  },
  (table) => [
    index("reviews_by_server").on(table.serverId),
    index("reviews_by_status").on(table.status, table.createdAt, table.id),
  ],
);

/** Reviewers who are trying a pending revision. The rows go when its review closes. */
export const trials = sqliteTable(
  "trials",
  { serverId: serverId(), userId: text("user_id").notNull(), revision: integer("revision").notNull() },
  (table) => [primaryKey({ columns: [table.serverId, table.userId] })],
);

/** Who did what. It outlives a deleted server. */
export const reviewLog = sqliteTable(
  "review_log",
  {
    id: integer("id").primaryKey({ autoIncrement: true }),
    serverId: text("server_id").notNull(),
    /** Counts from 1 for each server. Of two changes made from the same state, only one can take the next number. */
    number: integer("number").notNull(),
    slug: text("slug").notNull(),
    actorId: text("actor_id").notNull(),
    action: text("action").$type<LogAction>().notNull(),
    revision: integer("revision"),
    note: text("note"),
    createdAt: time("created_at").notNull(),
  },
  (table) => [uniqueIndex("review_log_by_server").on(table.serverId, table.number)],
);

/** The last contact with each URL of a server: the owner's draft may be down while the published one is up. */
export const health = sqliteTable(
  "health",
  {
    serverId: serverId(),
    url: text("url").notNull(),
    online: integer("online", { mode: "boolean" }).notNull(),
    checkedAt: time("checked_at").notNull(),
    /** What the server last offered. It has drifted from each revision with another `offerHash`. */
    offerHash: text("offer_hash"),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.url] })],
);

export const healthChecks = sqliteTable(
  "health_checks",
  {
    serverId: serverId(),
    checkedAt: time("checked_at").notNull(),
    /** Null when the server was offline. */
    latencyMs: integer("latency_ms"),
    problem: text("problem"),
  },
  (table) => [
    primaryKey({ columns: [table.serverId, table.checkedAt] }),
    index("health_checks_by_time").on(table.checkedAt),
  ],
);

export const toolDays = sqliteTable(
  "tool_days",
  {
    serverId: serverId(),
    /** YYYY-MM-DD, in UTC. */
    day: text("day").notNull(),
    tool: text("tool").notNull(),
    calls: integer("calls").notNull(),
    errors: integer("errors").notNull(),
    invalidArguments: integer("invalid_arguments").notNull(),
    resultBytes: integer("result_bytes").notNull(),
    maxResultBytes: integer("max_result_bytes").notNull(),
    /** Calls by latency bucket. */
    latencies: text("latencies", { mode: "json" }).$type<Record<string, number>>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.serverId, table.day, table.tool] }),
    index("tool_days_by_day").on(table.day),
  ],
);

/** The search index is plain tables, which can be exported. A small key stands for a server in its many postings. */
export const searchListings = sqliteTable("search_listings", {
  key: integer("key").primaryKey(),
  serverId: text("server_id").notNull().unique(),
});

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
