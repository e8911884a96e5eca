import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** One run of `madang backup` or `madang restore`. It begins as a challenge that nobody has answered. */
export const backupSessions = sqliteTable("backup_sessions", {
  challenge: text("challenge").primaryKey(),
  /** This is null until the session has begun a backup or a restore. */
  purpose: text("purpose").$type<"backup" | "restore">(),
  /** The number of the latest step. Each step must have a higher one, so none can be replayed. */
  step: integer("step").notNull(),
  expiresAt: integer("expires_at").notNull(),
});

/** The rows that have been written since a backup began. Triggers fill this table, and exist only while one runs. */
export const backupChanges = sqliteTable("backup_changes", {
  position: integer("position").primaryKey(),
  tableName: text("table_name").notNull(),
  rowId: integer("row_id").notNull(),
});
