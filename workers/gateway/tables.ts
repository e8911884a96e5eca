import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/**
 * A user's consent to one client. The client's tokens are in KV, which is only eventually consistent, so they are
 * accepted only while this row exists and has not expired.
 */
export const authorizations = sqliteTable(
  "gateway_authorizations",
  {
    id: text("id").primaryKey(),
    /** The consent request that was approved. The first release leaves it null, and used it as `id`. */
    requestId: text("request_id").unique(),
    userId: text("user_id").notNull(),
    name: text("name").notNull(),
    returnsTo: text("returns_to").notNull(),
    /** The handle of the only toolbox that the client may use. */
    toolbox: text("toolbox").notNull().default("default"),
    createdAt: integer("created_at", { mode: "timestamp_ms" }).notNull(),
    expiresAt: integer("expires_at", { mode: "timestamp_ms" }).notNull(),
  },
  (table) => [index("gateway_authorizations_user").on(table.userId)],
);
