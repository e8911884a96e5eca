import { and, getTableColumns, gt, max, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { AuditEntry, AuditFilter, AuditQuery } from "../contract/activity/audit.ts";
import type { Page } from "../contract/common.ts";
import { readCursor, toPage } from "../platform/pagination.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { auditEntries, CALL, IS_NO_CALL, indexNameFor } from "./tables.ts";

type Row = typeof auditEntries.$inferSelect;

/** Finds the addresses of users by their ids. The accounts part supplies it, as it imports this part. */
type FindEmails = (env: Env, userIds: string[]) => Promise<Map<string, string>>;

/**
 * The entries that someone may read: all, or their own and those of some teams. A team's `since` is when it was made,
 * because a deleted team may have had the same slug.
 */
export type ReadableEntries = "all" | { actor: string; teams: { slug: string; since: number }[] };

/** The values to search for. Without an `action`, the search is for every entry that is not a call's. */
type Columns = Record<"action" | "actor" | "server" | "team", string | SQL | undefined>;

/** The table's columns under the names of a `Row`'s fields. */
const FIELDS = sql.raw(
  Object.entries(getTableColumns(auditEntries))
    .map(([field, { name }]) => `"${name}" as "${field}"`)
    .join(", "),
);

/** An entry's time and position, by which entries are ordered. */
const Place = z.tuple([z.number(), z.number()]);

/** Reads one page, newest first. It reads a few rows for each entry that it shows, however many entries there are. */
export async function readEntries(
  env: Env,
  readable: ReadableEntries,
  query: AuditQuery,
  findEmails: FindEmails,
): Promise<Page<AuditEntry>> {
  const until = query.until ? Date.parse(query.until) : Number.MAX_SAFE_INTEGER;
  const cursor = readCursor(query, Place);
  const before: z.infer<typeof Place> = cursor && cursor[0] < until ? cursor : [until, 0];
  const searches = searchesFor(readable, query, sql`(${before[0]}, ${before[1]})`, query.limit + 1);
  const found = await Promise.all(searches.map((search) => retryQuery(() => database(env).all<Row>(search))));
  const rows = [...new Map(found.flat().map((row) => [row.position, row])).values()];
  rows.sort((a, b) => b.at - a.at || b.position - a.position);
  const { items, nextCursor } = toPage(rows, query, ({ at, position }) => [at, position]);
  return { items: await toEntries(env, items, findEmails), nextCursor };
}

/** Builds the queries whose results together hold the newest `limit` entries. */
function searchesFor(readable: ReadableEntries, filter: AuditFilter, before: SQL, limit: number): SQL[] {
  const { action, actor, server, team } = filter;
  const since = filter.since ? Date.parse(filter.since) : 0;
  const actions = action ? [action] : [CALL, undefined];
  const searches = (columns: Omit<Columns, "action">) =>
    actions.map((action) => sql`select ${FIELDS} ${newestWith({ action, ...columns }, since, before)} limit ${limit}`);
  if (readable === "all") return searches({ actor, server, team });

  const own = searches({ actor: readable.actor, server, team });
  const teams = readable.teams.filter(({ slug }) => (team ?? slug) === slug);
  if (actor === readable.actor || (actor === undefined && teams.length === 0)) return own;
  const starts = Object.fromEntries(teams.map((one) => [one.slug, Math.max(one.since, since)]));
  const nextOf = (action: Columns["action"], slug: SQL, start: SQL, place: SQL) =>
    sql`(select position ${newestWith({ action, actor, server, team: slug }, start, place)} limit 1)`;
  const heads = actions.map((action) => nextOf(action, sql`owned.key`, sql`owned.value`, before));
  const nextWith = (action?: string) =>
    nextOf(action, sql`queue.team`, sql`queue.start`, sql`(queue.at, queue.position)`);
  const next = action ? nextWith(action) : sql`iif(queue.action = ${CALL}, ${nextWith(CALL)}, ${nextWith()})`;
  // An ordered recursive query is a priority queue. This one holds each team's newest call and newest other entry, and
  // replaces the one that it gives out with the next of its kind. A query for each team would read a whole page of each.
  const ofTeams = sql`with recursive queue as (
    select head.at as time, head.position as place, owned.value as start, head.* from json_each(${JSON.stringify(starts)}) owned
      cross join ${auditEntries} head on head.position in ${heads}
    union all
    select next.at, next.position, queue.start, next.* from queue cross join ${auditEntries} next on next.position = ${next}
    order by 1 desc, 2 desc limit ${limit}
  ) select ${FIELDS} from queue`;
  return actor === undefined ? [...own, ofTeams] : [ofTeams];
}

/** The clauses that walk back through the entries with these values, on the index made for just these columns. */
function newestWith(columns: Columns, since: number | SQL, before: SQL): SQL {
  const given = Object.entries(columns).flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
  const matches = given.map(({ name, value }) => sql`${sql.identifier(name)} = ${value}`);
  if (columns.action === undefined) matches.push(sql.raw(IS_NO_CALL));
  return sql`from ${auditEntries} indexed by ${sql.identifier(indexNameFor(given))}
    where ${and(...matches, sql`at >= ${since}`, sql`(at, position) < ${before}`)} order by at desc, position desc`;
}

/** The position of the entry that reached D1 last, or 0 if there is none. */
export async function newestPosition(env: Env): Promise<number> {
  const newest = await retryQuery(() =>
    database(env)
      .select({ position: max(auditEntries.position) })
      .from(auditEntries)
      .get(),
  );
  return newest?.position ?? 0;
}

/** Reads the entries that reached D1 after a position, in that order, and gives the position to go on from. */
export async function readEntriesAfter(
  env: Env,
  position: number,
  limit: number,
  findEmails: FindEmails,
): Promise<{ entries: AuditEntry[]; position: number }> {
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(auditEntries)
      .where(gt(auditEntries.position, position))
      .orderBy(auditEntries.position)
      .limit(limit),
  );
  return { entries: await toEntries(env, rows, findEmails), position: rows.at(-1)?.position ?? position };
}

async function toEntries(env: Env, rows: Row[], findEmails: FindEmails): Promise<AuditEntry[]> {
  const userIds = new Set(rows.flatMap(({ actor, subject }) => [actor, subject]).filter((id) => id !== null));
  const emails = userIds.size > 0 ? await findEmails(env, [...userIds]) : undefined;
  const personOf = (id: string) => ({ id, email: emails?.get(id) ?? null });
  return rows.map(({ position: _position, id, at, action, actor, via, outcome, subject, ...optional }) => ({
    id,
    at: new Date(at).toISOString(),
    action,
    actor: actor === null ? null : personOf(actor),
    via,
    outcome,
    ...(subject !== null && { subject: personOf(subject) }),
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value !== null)),
  }));
}

/** As SQL, how many entries a user has caused since a time. It reads only those, from two indexes. */
export function countEntriesOf(actor: SQL, since: number): SQL {
  const counts = [sql`action = ${CALL}`, sql.raw(IS_NO_CALL)].map(
    (isOfKind) => sql`(select count(*) from ${auditEntries} where ${isOfKind} and actor = ${actor} and at >= ${since})`,
  );
  return sql.join(counts, sql` + `);
}

/** As SQL, how many calls the tokens of the team with this slug have made since a time. */
export function countCallsOfTeamTokens(team: SQL, since: number): SQL {
  return sql`(select count(*) from ${auditEntries}
    where action = ${CALL} and team = ${team} and at >= ${since} and actor is null)`;
}
