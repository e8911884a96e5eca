import { index, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { CatalogServer } from "../../contract/market/catalog.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import { timeColumn } from "../../platform/storage/time-column.ts";

/** How far a sync has come in a source's list. Times are in milliseconds. */
export interface SyncProgress {
  startedAt: number;
  /** The `updated_since` that it asks with, or null if it reads the whole list. */
  since: number | null;
  cursor: string | null;
  pages: number;
  entries: number;
  /** The latest time of change that an entry has given. */
  newest: number | null;
}

/** The other registries that the catalog is copied from. */
export const catalogSources = sqliteTable("catalog_sources", {
  id: text("id").primaryKey(),
  url: text("url").notNull().unique(),
  createdAt: timeColumn("created_at").notNull(),
  triedAt: timeColumn("tried_at"),
  syncedAt: timeColumn("synced_at"),
  fullySyncedAt: timeColumn("fully_synced_at"),
  /** The `updated_since` of the next sync. */
  changesSince: timeColumn("changes_since"),
  /** The sync that is under way, if there is one. */
  progress: text("progress", { mode: "json" }).$type<SyncProgress>(),
  error: text("error", { mode: "json" }).$type<Explanation>(),
});

/** A source's entries. Each has either a `server`, or the reason why it was `skipped`. */
export const catalogEntries = sqliteTable(
  "catalog_entries",
  {
    id: text("id").primaryKey(),
    sourceId: text("source_id")
      .notNull()
      .references(() => catalogSources.id),
    name: text("name").notNull(),
    /** When a sync last read the entry. A sync of the whole list ends by deleting those that it did not read. */
    seenAt: timeColumn("seen_at").notNull(),
    /** The title and the name without its namespace, folded for search. A match here ranks first. */
    foldedTitle: text("folded_title").notNull(),
    /** All the text that a search matches, folded. */
    foldedText: text("folded_text").notNull(),
    skipped: text("skipped", { mode: "json" }).$type<Explanation>(),
    server: text("server", { mode: "json" }).$type<CatalogServer>(),
  },
  (table) => [
    uniqueIndex("catalog_entries_by_name").on(table.name, table.sourceId),
    index("catalog_entries_by_source").on(table.sourceId),
  ],
);
