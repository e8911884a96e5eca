import { integer, sqliteTable } from "drizzle-orm/sqlite-core";

/** This table has one row from the start of a restore until its end, and none otherwise. */
export const unfinishedRestore = sqliteTable("unfinished_restore", {
  startedAt: integer("started_at").primaryKey(),
});
