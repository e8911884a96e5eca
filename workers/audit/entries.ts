import { getTableColumns, isSQLWrapper, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { AuditEntry } from "../contract/activity/audit.ts";
import type { AuditAction } from "../contract/activity/audit-actions.ts";
import { teamOfHandle } from "../contract/toolboxes/toolbox-handles.ts";
import { database, type Statement } from "../platform/storage/database.ts";
import { type PreparedQuery, placeholder, writeTemplate } from "../platform/storage/queries.ts";
import { truncate } from "../platform/text.ts";
import { auditEntries } from "./tables.ts";

// This is the only file that adds to the audit record. Nothing changes an entry, and only expiry.ts deletes one.

/** Who acts, and what proved it. A `Principal` is one. Wherever an actor may be null, null is Madang itself. */
export interface Actor {
  user: { id: string } | null;
  via: { type: "cookie" | "anonymous" } | { type: "token" | "client"; id: string; name: string };
}

/** What happened. `subject` is a user's id. `team` is by default the team that `toolbox` belongs to. */
export type Fact<Text = string> = {
  action: AuditAction;
  /** The default is `web` for a cookie and `api` for a token. */
  via?: AuditEntry["via"];
  /** The default is `ok`. */
  outcome?: AuditEntry["outcome"];
  credential?: AuditEntry["credential"];
  durationMs?: number;
} & { [Field in "subject" | "detail" | "target" | "team" | "toolbox" | "server" | "tool"]?: Text | null };

/** An entry that is yet to be stored. It is plain JSON, so that a Durable Object can keep it until D1 has it. */
export type NewEntry = ReturnType<typeof newEntry<string>>;

/** The most characters of a name that a caller or a model chose. */
const NAME_CHARACTERS = 200;

/** The condition that the batch's previous statement changed a row. */
export const IF_CHANGED = sql`changes() > 0`;

const FIELDS = Object.keys(getTableColumns(auditEntries));

/** Keeps of a principal only what an entry needs, to be stored or sent to a Durable Object. */
export function actorOf({ user, via }: Actor): Actor {
  return { user: user && { id: user.id }, via: "id" in via ? { type: via.type, id: via.id, name: via.name } : via };
}

/** The actor of a request that only a browser makes, such as a sign-in. */
export function inBrowser(userId: string): Actor {
  return { user: { id: userId }, via: { type: "cookie" } };
}

export function newEntry<Text = string>(actor: Actor | null, fact: Fact<Text>) {
  const token = actor && "id" in actor.via ? actor.via : undefined;
  const shorten = (name?: Text | null) => (typeof name === "string" ? truncate(name, NAME_CHARACTERS) : name);
  return {
    ...fact,
    id: crypto.randomUUID(),
    at: Date.now(),
    actor: actor?.user?.id,
    via: fact.via ?? (token ? "api" : actor ? "web" : "system"),
    outcome: fact.outcome ?? "ok",
    token: token?.id,
    tokenName: token?.name,
    team: fact.team ?? (typeof fact.toolbox === "string" ? teamOfHandle(fact.toolbox) : undefined),
    server: shorten(fact.server),
    tool: shorten(fact.tool),
  };
}

/**
 * Builds the statement that records a change. Commit it in the change's own batch. A field of `fact` may be SQL. With
 * `where` the entry is written only if that holds, and with `from` there is one for each row.
 */
export function auditStatement(
  env: Env,
  actor: Actor | null,
  fact: Fact<string | SQLWrapper>,
  { from, where }: { from?: SQLWrapper; where?: SQL } = {},
): Statement {
  const { toolbox } = fact;
  const teamOfToolbox = isSQLWrapper(toolbox)
    ? sql`nullif(substr(${toolbox}, 1, instr(${toolbox}, '.') - 1), '')`
    : null;
  const entry = newEntry(actor, { team: teamOfToolbox, ...fact });
  const values: Record<string, unknown> = from ? { ...entry, id: sql`lower(hex(randomblob(16)))` } : entry;
  return insertStatement(env, (field) => (values[field] == null ? sql`null` : sql`${values[field]}`), { from, where });
}

/** Builds the statement that stores entries which were made earlier. It skips those that are stored already. */
export function storeEntriesStatement(env: Env, entries: NewEntry[], where?: SQL): Statement {
  return insertEntries(env, JSON.stringify(entries), where);
}

const storeEntries = writeTemplate<{ entries: string }>((env) => insertEntries(env, placeholder("entries")));

/** Like `storeEntriesStatement`, for the entries of tool calls, which are too many to build a statement for each. */
export function storeEntriesQuery(env: Env, entries: NewEntry[]): PreparedQuery<void> {
  return storeEntries(env, { entries: JSON.stringify(entries) });
}

function insertEntries(env: Env, json: string | SQLWrapper, where?: SQL) {
  const from = sql`json_each(${json}) entry`;
  return insertStatement(env, (field) => sql.raw(`entry.value ->> '${field}'`), { from, where });
}

function insertStatement(
  env: Env,
  sqlOf: (field: string) => SQL,
  { from, where = sql`true` }: { from?: SQLWrapper; where?: SQL },
) {
  const values = sql.join(FIELDS.map(sqlOf), sql`, `);
  return database(env)
    .insert(auditEntries)
    .select(sql`select ${values} ${from && sql`from ${from}`} where ${where}`)
    .onConflictDoNothing();
}
