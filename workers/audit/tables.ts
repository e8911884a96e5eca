import { sql } from "drizzle-orm";
import { index, integer, type SQLiteColumn, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AuditEntry } from "../contract/activity/audit.ts";
import type { AuditAction } from "../contract/activity/audit-actions.ts";

/** Nearly all entries have this action. */
export const CALL: AuditAction = "tool.called";
/** SQLite uses a partial index only for a query that repeats its condition, with no parameter in it. */
export const IS_NO_CALL = `action <> '${CALL}'`;

/** The audit record. It names things by their slugs and has no foreign keys, because an entry outlives what it is about. */
export const auditEntries = sqliteTable(
  "audit_entries",
  {
    /** The order in which entries reached D1, which webhooks follow. A number is never used again. */
    position: integer("position").primaryKey({ autoIncrement: true }),
    id: text("id").notNull().unique(),
    at: integer("at").notNull(),
    action: text("action").$type<AuditAction>().notNull(),
    actor: text("actor"),
    via: text("via").$type<AuditEntry["via"]>().notNull(),
    outcome: text("outcome").$type<AuditEntry["outcome"]>().notNull(),
    subject: text("subject"),
    detail: text("detail"),
    token: text("token"),
    tokenName: text("token_name"),
    target: text("target"),
    team: text("team"),
    toolbox: text("toolbox"),
    server: text("server"),
    tool: text("tool"),
    credential: text("credential").$type<NonNullable<AuditEntry["credential"]>>(),
    durationMs: integer("duration_ms"),
  },
  // Every combination of the filters has its own index, so a page never reads an entry that it does not show. An index
  // leaves out the entries that lack one of its columns. One without `action` also leaves out the calls, which halves
  // the rows that a call writes. A page of all actions merges it with the index that has `action` too.
  ({ action, actor, server, team, at }) =>
    subsetsOf([team, server, actor, action]).map((columns) => {
      const [first = at, ...rest] = [...columns, at];
      const byColumns = index(indexNameFor(columns)).on(first, ...rest);
      const conditions = columns.filter(({ notNull }) => !notNull).map(({ name }) => `${name} is not null`);
      if (!columns.includes(action)) conditions.push(IS_NO_CALL);
      return conditions.length > 0 ? byColumns.where(sql.raw(conditions.join(" and "))) : byColumns;
    }),
);

/** Names the index for a combination of filters. */
export function indexNameFor(columns: Pick<SQLiteColumn, "name">[]): string {
  return ["audit_entries_by", ...columns.map(({ name }) => name).sort(), "time"].join("_");
}

function subsetsOf<Item>(items: Item[]): Item[][] {
  return Array.from({ length: 2 ** items.length }, (_, bits) => items.filter((_item, bit) => bits & (1 << bit)));
}
