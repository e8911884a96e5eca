import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { JsonObject } from "../contract/common.ts";
import type { Approval, ApprovalStatus } from "../contract/toolboxes/approvals.ts";
import { jsonColumn } from "../platform/storage/json-column.ts";
import { timeColumn } from "../platform/storage/time-column.ts";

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
    createdAt: timeColumn("created_at").notNull(),
    expiresAt: timeColumn("expires_at").notNull(),
  },
  (table) => [index("gateway_authorizations_user").on(table.userId)],
);

/** The calls that need a person's approval, from their first attempt until they expire. */
export const approvals = sqliteTable(
  "gateway_approvals",
  {
    id: text("id").primaryKey(),
    /** A hash of all that the approval holds for. Of the rows with one hash, all but one at most are `used`. */
    callHash: text("call_hash").notNull(),
    status: text("status").$type<Exclude<ApprovalStatus, "expired">>().notNull(),
    /** The user who holds the token or client and decides, or the team whose owners do. */
    ownerId: text("owner_id").notNull(),
    /** The id of the API token, or of the client's authorization. */
    bearerId: text("bearer_id").notNull(),
    client: text("client").notNull(),
    clientType: text("client_type").$type<Approval["clientType"]>().notNull(),
    toolboxId: text("toolbox_id").notNull(),
    toolbox: text("toolbox").notNull(),
    server: text("server").notNull(),
    tool: text("tool").notNull(),
    isRepeat: integer("is_repeat", { mode: "boolean" }).notNull(),
    createdAt: timeColumn("created_at").notNull(),
    expiresAt: timeColumn("expires_at").notNull(),
    /** It is last, so that SQLite reads the other columns without passing over it. */
    arguments: jsonColumn("arguments").$type<JsonObject>().notNull(),
  },
  (table) => [index("gateway_approvals_call").on(table.callHash), index("gateway_approvals_owner").on(table.ownerId)],
);
