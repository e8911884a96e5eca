import { index, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Expectation } from "../contract/market/evals.ts";
import { jsonColumn } from "../platform/storage/json-column.ts";
import { timeColumn } from "../platform/storage/time-column.ts";

export const testCases = sqliteTable(
  "test_cases",
  {
    id: text("id").primaryKey(),
    serverId: text("server_id").notNull(),
    ownerId: text("owner_id").notNull(),
    prompt: text("prompt").notNull(),
    expected: jsonColumn("expected").$type<Expectation>().notNull(),
    createdAt: timeColumn("created_at").notNull(),
  },
  (table) => [
    uniqueIndex("test_cases_by_prompt").on(table.serverId, table.prompt),
    index("test_cases_by_owner").on(table.ownerId),
  ],
);
