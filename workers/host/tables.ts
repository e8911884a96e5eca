import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { DialogueStatus } from "../contract/chat/dialogues.ts";
import type { Content, DialogueRecord, Usage } from "../contract/chat/records.ts";
import { jsonColumn } from "../platform/storage/json-column.ts";

export const dialogues = sqliteTable(
  "dialogues",
  {
    id: text("id").primaryKey(),
    userId: text("user_id").notNull(),
    title: text("title"),
    foldedTitle: text("folded_title"),
    model: text("model").notNull(),
    servers: text("servers", { mode: "json" }).$type<string[]>(),
    instructions: text("instructions"),
    /** The handle of the dialogue's toolbox. It stays when that toolbox is deleted. */
    toolbox: text("toolbox").notNull().default("default"),
    /** The comparison that the dialogue was made for. A comparison has no row of its own. */
    comparisonId: text("comparison_id"),
    /** The status at the object's last drain. The object itself has the current one. */
    status: text("status").$type<DialogueStatus>().notNull(),
    createdAt: text("created_at").notNull(),
    updatedAt: text("updated_at").notNull(),
  },
  (table) => [
    index("dialogues_by_user").on(table.userId, table.updatedAt, table.id),
    index("dialogues_by_last_use").on(table.updatedAt),
  ],
);

export const records = sqliteTable(
  "records",
  {
    dialogueId: text("dialogue_id").notNull(),
    /**
     * The position increases with each record of a dialogue and is never reused, so writing a record twice is harmless.
     */
    position: integer("position").notNull(),
    id: text("id").notNull(),
    turnId: text("turn_id").notNull(),
    role: text("role").$type<DialogueRecord["role"]>().notNull(),
    model: text("model"),
    usage: text("usage", { mode: "json" }).$type<Usage>(),
    createdAt: text("created_at").notNull(),
    /** The record's text, folded for search. */
    foldedText: text("folded_text").notNull(),
    content: jsonColumn("content").$type<Content[]>().notNull(),
    replay: text("replay"),
  },
  (table) => [primaryKey({ columns: [table.dialogueId, table.position] })],
);

/**
 * A snapshot of a dialogue. Only a dialogue's last turn can ever be replaced, so only that one is copied, into
 * `shareRecords`. The earlier ones are read from `records`.
 */
export const shares = sqliteTable(
  "shares",
  {
    id: text("id").primaryKey(),
    userId: text("user_id").notNull(),
    dialogueId: text("dialogue_id")
      .notNull()
      .references(() => dialogues.id, { onDelete: "cascade" }),
    title: text("title"),
    access: text("access").$type<"members" | "public">().notNull(),
    /** The position of the first record of the turn that was the last one. */
    copiedFrom: integer("copied_from").notNull(),
    createdAt: text("created_at").notNull(),
  },
  (table) => [
    index("shares_by_user").on(table.userId, table.createdAt),
    index("shares_by_dialogue").on(table.dialogueId),
  ],
);

export const shareRecords = sqliteTable(
  "share_records",
  {
    shareId: text("share_id")
      .notNull()
      .references(() => shares.id, { onDelete: "cascade" }),
    position: integer("position").notNull(),
    id: text("id").notNull(),
    turnId: text("turn_id").notNull(),
    role: text("role").$type<DialogueRecord["role"]>().notNull(),
    content: jsonColumn("content").$type<Content[]>().notNull(),
    model: text("model"),
    usage: text("usage", { mode: "json" }).$type<Usage>(),
    createdAt: text("created_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.shareId, table.position] })],
);
