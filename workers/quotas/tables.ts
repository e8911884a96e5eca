import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { StoredKind } from "../contract/storage.ts";

// Triggers on the other parts' tables keep both tables, in the transaction of each write. They are in the migration
// `storage_quotas`. A migration that rebuilds a counted table must first drop the triggers that name it, and create them
// again afterwards.

/** What each dialogue, share, server and toolbox stores. An `account` holds a user's entries in servers' review logs. */
export const storageItems = sqliteTable(
  "storage_items",
  {
    kind: text("kind").$type<StoredKind>().notNull(),
    id: text("id").notNull(),
    /** The id of a user or a team. A sample has no owner. */
    ownerId: text("owner_id"),
    rowBytes: integer("row_bytes").notNull(),
    /** The size of the item's Durable Object, as that last reported it. It is null until the first report. */
    objectBytes: integer("object_bytes"),
    /** When a dialogue's object last reported that it may get ahead of D1. */
    activeAt: integer("active_at").notNull().default(0),
    /** When a dialogue's object last reported that all its records are in D1, and none is left in it. */
    settledAt: integer("settled_at").notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.kind, table.id] }),
    index("storage_items_by_owner").on(table.ownerId, table.kind),
    index("storage_items_unmeasured").on(table.ownerId).where(sql`object_bytes is null`),
  ],
);

/** The sum of each owner's items, so that checking a quota reads one row. */
export const storageTotals = sqliteTable("storage_totals", {
  ownerId: text("owner_id").primaryKey(),
  bytes: integer("bytes").notNull(),
});
