import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { timeColumn } from "../../platform/storage/time-column.ts";
import { serverIdColumn } from "../tables.ts";
import type { Histogram } from "./histogram.ts";

/** The last contact with each URL of a server: the owner's draft may be down while the published one is up. */
export const health = sqliteTable(
  "health",
  {
    serverId: serverIdColumn(),
    url: text("url").notNull(),
    online: integer("online", { mode: "boolean" }).notNull(),
    checkedAt: timeColumn("checked_at").notNull(),
    /** The hash of the offer that was last seen. The server has drifted from any revision with another hash. */
    fullOfferHash: text("full_offer_hash"),
    /** The same for revisions without `capabilities`: the hash of the tools and instructions, listed as they were. */
    offerHash: text("offer_hash"),
  },
  (table) => [primaryKey({ columns: [table.serverId, table.url] })],
);

export const healthChecks = sqliteTable(
  "health_checks",
  {
    serverId: serverIdColumn(),
    checkedAt: timeColumn("checked_at").notNull(),
    /** The latency is null when the server was offline. */
    latencyMs: integer("latency_ms"),
    problem: text("problem"),
  },
  (table) => [
    primaryKey({ columns: [table.serverId, table.checkedAt] }),
    index("health_checks_by_time").on(table.checkedAt),
  ],
);

/** The usage of each tool on each day. */
export const toolDays = sqliteTable(
  "tool_days",
  {
    serverId: serverIdColumn(),
    /** The day as YYYY-MM-DD, in UTC. */
    day: text("day").notNull(),
    tool: text("tool").notNull(),
    calls: integer("calls").notNull(),
    errors: integer("errors").notNull(),
    invalidArguments: integer("invalid_arguments").notNull(),
    resultBytes: integer("result_bytes").notNull(),
    maxResultBytes: integer("max_result_bytes").notNull(),
    /** The number of calls in each latency bucket. */
    latencies: text("latencies", { mode: "json" }).$type<Histogram>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.serverId, table.day, table.tool] }),
    index("tool_days_by_day").on(table.day),
  ],
);
