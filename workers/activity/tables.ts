import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AuditAction } from "../contract/activity/audit-actions.ts";
import { timeColumn } from "../platform/storage/time-column.ts";

/** A webhook's settings. Its place in the audit record and its deliveries are in its `WebhookObject`. */
export const webhooks = sqliteTable("webhooks", {
  id: text("id").primaryKey(),
  /** The URL as it is shown, with its keys masked. */
  url: text("url").notNull(),
  /** The whole URL and the signing secret. */
  sealed: text("sealed").notNull(),
  /** Null sends every action. */
  actions: text("actions", { mode: "json" }).$type<AuditAction[]>(),
  format: text("format").$type<"standard" | "slack">().notNull(),
  createdAt: timeColumn("created_at").notNull(),
  /** The admin who added it, or null once they have been deleted. */
  createdBy: text("created_by"),
});
