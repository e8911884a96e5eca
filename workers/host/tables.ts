import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { DialogueStatus } from "../contract/dialogues.ts";
import type { Content, DialogueRecord, Usage } from "../contract/records.ts";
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
