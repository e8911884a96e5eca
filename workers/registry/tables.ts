import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { JsonObject } from "../contract/common.ts";
import type { Auth } from "../contract/credentials/auth.ts";
import type { Finding } from "../contract/market/findings.ts";
import type { PinnedProtocol } from "../contract/market/inspections.ts";
import type { LogAction, ReviewStatus } from "../contract/market/reviews.ts";
import type { ServerStatus } from "../contract/market/servers.ts";
import type { App } from "../contract/protocol/apps.ts";
import type { Tool } from "../contract/protocol/mcp.ts";
import type { PromptDefinition, TemplateDefinition } from "../contract/protocol/resources.ts";
import type { Protocol } from "../mcp/types.ts";
import { jsonColumn } from "../platform/storage/json-column.ts";
import { timeColumn } from "../platform/storage/time-column.ts";

export const servers = sqliteTable(
  "servers",
  {
    id: text("id").primaryKey(),
    slug: text("slug").notNull().unique(),
    /** The id of a user or a team. A sample has no owner. */
    ownerId: text("owner_id"),
    status: text("status").$type<ServerStatus>().notNull(),
    latestRevision: integer("latest_revision").notNull(),
    /** The revision that was last approved. It stays set after unpublishing, as the next review is compared with it. */
    approvedRevision: integer("approved_revision"),
    /** The newest review. Unpublishing clears it. */
    reviewId: text("review_id"),
    suspensionNote: text("suspension_note"),
    /** How many entries the review log has for this server. */
    lastLogNumber: integer("logged").notNull().default(0),
    /** The approved revision's category as `categories` spells it, so that one index serves a market page. */
    category: text("category"),
    /** The number of tool calls in the days for which usage is kept. */
    popularity: integer("popularity").notNull().default(0),
    createdAt: timeColumn("created_at").notNull(),
    /** When the server was first published. */
    publishedAt: timeColumn("published_at"),
    /** When the health sweep last began a check of the server. */
    sweptAt: timeColumn("swept_at"),
    /**
     * Where the server came from: with Madang's code, from a URL that its owner typed, or from another registry's
     * catalog. The first release leaves it null, also after the migration, and `updateSamples` fills it in.
     */
    source: text("source", { enum: ["sample", "registered", "catalog"] }),
    /** The owner's choice of protocol version. It holds for every revision, and is part of none. */
    pinnedProtocol: text("pinned_protocol").$type<PinnedProtocol>(),
    /** When the draft was last refreshed, or is about to be, because the server announced a change. */
    relistedAt: timeColumn("relisted_at"),
    /** Whether the server is only for its owner and the teams in `serverTeams`. It stays set if those are all deleted. */
    limited: integer("limited", { mode: "boolean" }).notNull().default(false),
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

/**
 * A column that refers to a server. The foreign key refuses a write that lost a race with the server's deletion. It
 * does not cascade.
 */
export const serverIdColumn = () =>
  text("server_id")
    .notNull()
    .references(() => servers.id);

/** The teams that each limited server is limited to. */
export const serverTeams = sqliteTable(
  "server_teams",
  { serverId: serverIdColumn(), teamId: text("team_id").notNull() },
  (table) => [
    primaryKey({ columns: [table.serverId, table.teamId] }),
    index("server_teams_by_team").on(table.teamId, table.serverId),
  ],
);

export const revisions = sqliteTable(
  "revisions",
  {
    serverId: serverIdColumn(),
    number: integer("number").notNull(),
    hash: text("hash").notNull(),
    /** The hash of what the server itself can change: its instructions, tools, prompts, templates and apps. */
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
    /** The protocol that `url` was last seen to speak. It is not part of the snapshot or its hash. */
    protocol: text("protocol", { mode: "json" }).$type<Protocol>(),
    createdAt: timeColumn("created_at").notNull(),
    approvedAt: timeColumn("approved_at"),
    /** The most severe few findings. Lists show these, because they never load the tools to check them. */
    findings: text("findings", { mode: "json" }).$type<Finding[]>().notNull(),
    /** The findings about entries that had to be left out of the snapshot. They are not part of the hash. */
    omissions: text("omissions", { mode: "json" }).$type<Finding[]>().notNull().default([]),
    // The large columns come last, so that SQLite reads the others without loading them.
    instructions: text("instructions"),
    tools: jsonColumn("tools").$type<Tool[]>().notNull(),
    /**
     * The client capabilities that were declared when the server was listed. It is checked and called with the same.
     * Null marks a listing by the first release, which declared only elicitation and read only tools.
     */
    capabilities: text("capabilities", { mode: "json" }).$type<JsonObject>(),
    apps: jsonColumn("apps").$type<App[]>().notNull().default([]),
    prompts: jsonColumn("prompts").$type<PromptDefinition[]>().notNull().default([]),
    resourceTemplates: jsonColumn("resource_templates").$type<TemplateDefinition[]>().notNull().default([]),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.number] }), index("revisions_by_url").on(table.url)],
);

/** The HTML of a server's apps, in chunks that fit a row. Revisions name it by its hash, and so share it. */
export const appPages = sqliteTable(
  "app_pages",
  {
    serverId: serverIdColumn(),
    hash: text("hash").notNull(),
    position: integer("position").notNull(),
    text: text("text").notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.hash, table.position] })],
);

/** Slugs that were ever published. They outlive the server and the account, so that nobody inherits their trust. */
export const keptSlugs = sqliteTable("kept_slugs", {
  slug: text("slug").primaryKey(),
  ownerId: text("owner_id").notNull(),
});

/**
 * The categories that have a published server. `servers` counts those that are open to everyone, so that the market need
 * not count them for each visitor.
 */
export const categories = sqliteTable("categories", {
  /** The spelling of the server that was published in the category first. */
  name: text("name").primaryKey(),
  servers: integer("servers").notNull(),
  /** The name's `categoryKey`. The first release leaves it null, and `mergeCategories` fills it in. */
  key: text("key").unique(),
});

/**
 * The limited, published servers that each user or team owns or was given. These are sets and not counts, because a
 * server that a person has through two of their teams must count once.
 */
export const limitedCategories = sqliteTable("limited_categories", {
  /** The id of a user or a team. */
  audienceId: text("audience_id").primaryKey(),
  /** Each server's category, by the server's id. */
  byServer: text("by_server", { mode: "json" }).$type<Record<string, string>>().notNull(),
});

/** This table has one row, which names the deploy and the SAMPLES setting that the samples were last published for. */
export const sampleStamp = sqliteTable("sample_stamp", { stamp: text("stamp").primaryKey() });

/**
 * A server has one sealed secret for each OAuth client in use, since the owner's draft may name another client than the
 * approved revision does.
 */
export const clientSecrets = sqliteTable(
  "client_secrets",
  {
    serverId: serverIdColumn(),
    /**
     * The client id and token endpoint that the secret is for, as `recipientOf` gives them. It is no OAuth audience.
     */
    audience: text("audience").notNull(),
    sealed: text("sealed").notNull(),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.audience] })],
);

export const reviews = sqliteTable(
  "reviews",
  {
    id: text("id").primaryKey(),
    serverId: serverIdColumn(),
    revision: integer("revision").notNull(),
    /** The revision that was approved when the review was asked for. */
    baseRevision: integer("base_revision"),
    status: text("status").$type<ReviewStatus>().notNull(),
    note: text("note"),
    createdAt: timeColumn("created_at").notNull(),
    closedAt: timeColumn("closed_at"),
  },
  (table) => [
    index("reviews_by_server").on(table.serverId),
    index("reviews_by_status").on(table.status, table.createdAt, table.id),
  ],
);

/** The reviewers who are trying a pending revision. The rows are deleted when its review closes. */
export const trials = sqliteTable(
  "trials",
  { serverId: serverIdColumn(), userId: text("user_id").notNull(), revision: integer("revision").notNull() },
  (table) => [primaryKey({ columns: [table.serverId, table.userId] })],
);

/** The log of who reviewed, published, suspended or deleted which server. It outlives a deleted server. */
export const reviewLog = sqliteTable(
  "review_log",
  {
    id: integer("id").primaryKey({ autoIncrement: true }),
    serverId: text("server_id").notNull(),
    /** The entry's number, from 1 for each server. Of two changes made from one state, only one can take the next. */
    number: integer("number").notNull(),
    slug: text("slug").notNull(),
    actorId: text("actor_id").notNull(),
    action: text("action").$type<LogAction>().notNull(),
    revision: integer("revision"),
    note: text("note"),
    createdAt: timeColumn("created_at").notNull(),
  },
  (table) => [uniqueIndex("review_log_by_server").on(table.serverId, table.number)],
);
