import { and, count, eq, inArray, isNotNull, lt, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { CatalogEntry, CatalogQuery, CatalogServer, SkippedEntry } from "../../contract/market/catalog.ts";
import { sha256 } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { foldText } from "../../platform/text.ts";
import type { RegistryItem } from "./server-json.ts";
import { catalogEntries, catalogSources } from "./tables.ts";

const MAX_SEARCH_WORDS = 10;
/** D1 takes a value of 2 MB at most, and one statement's rows are one value. A character has up to three bytes. */
const STATEMENT_CHARACTERS = 600_000;

const { id, sourceId, name, seenAt, foldedTitle, foldedText, skipped, server } = catalogEntries;

/** Builds the statements that bring a source's entries in line with a page of its list. They can be run twice. */
export async function applyItemsStatements(env: Env, source: string, items: RegistryItem[]): Promise<Statement[]> {
  const latest = [...new Map(items.filter(({ isLatest }) => isLatest).map((item) => [item.name, item])).values()];
  const kept = latest.filter((item) => item.server ?? item.skipped);
  const gone = latest.filter((item) => !(item.server ?? item.skipped));
  // A registry may stop calling a version the latest when it deletes it.
  const goneVersions = items.filter(({ isLatest, isDeleted }) => isDeleted && !isLatest);
  const rows = await Promise.all(kept.map((item) => toRowJson(source, item)));
  return [
    ...(gone.length + goneVersions.length > 0 ? [deleteItemsStatement(env, source, gone, goneVersions)] : []),
    ...splitBySize(rows).map((some) => upsertStatement(env, source, some)),
  ];
}

async function toRowJson(source: string, item: RegistryItem): Promise<string> {
  const { title, description, url } = item.server ?? {};
  return JSON.stringify({
    // The id outlasts a new version, and a deletion that is taken back.
    id: (await sha256(`${source} ${item.name}`)).slice(0, 32),
    name: item.name,
    title: foldText([title, item.name.split("/").at(-1)].join(" ")),
    text: foldText([title, item.name, description, url].join(" ")),
    skipped: item.skipped,
    server: item.server,
  });
}

function splitBySize(rows: string[]): string[][] {
  let characters = 0;
  const groups = Map.groupBy(rows, (row) => {
    characters += row.length;
    return Math.floor(characters / STATEMENT_CHARACTERS);
  });
  return [...groups.values()];
}

function upsertStatement(env: Env, source: string, rows: string[]): Statement {
  const fromRows = sql`select value ->> 'id', ${source}, value ->> 'name', ${Date.now()}, value ->> 'title',
    value ->> 'text', value ->> 'skipped', value ->> 'server' from json_each(${`[${rows.join()}]`}) where true`;
  return database(env)
    .insert(catalogEntries)
    .select(fromRows)
    .onConflictDoUpdate({
      target: id,
      set: {
        seenAt: sql`excluded.seen_at`,
        foldedTitle: sql`excluded.folded_title`,
        foldedText: sql`excluded.folded_text`,
        skipped: sql`excluded.skipped`,
        server: sql`excluded.server`,
      },
    });
}

/** Deletes the entries of `servers`, and those of `versions` if that is the version which is stored. */
function deleteItemsStatement(env: Env, source: string, servers: RegistryItem[], versions: RegistryItem[]): Statement {
  const namesOf = (items: RegistryItem[]) => sqlList(items.map((item) => item.name));
  const isStoredVersion = inArray(
    sql`${name} || ' ' || (${server} ->> 'version')`,
    sqlList(versions.map((item) => `${item.name} ${item.version}`)),
  );
  const isGone = or(inArray(name, namesOf(servers)), isStoredVersion);
  // The unary plus keeps SQLite's planner on the index of names, and off that of the source's every entry.
  return database(env)
    .delete(catalogEntries)
    .where(and(inArray(name, namesOf([...servers, ...versions])), sql`+${sourceId} = ${source}`, isGone));
}

/** Deletes a source's entries, or only those that no sync has read since a time. */
export function deleteEntriesStatement(env: Env, source: string, unseenSince?: Date): Statement {
  return database(env)
    .delete(catalogEntries)
    .where(and(eq(sourceId, source), unseenSince && lt(seenAt, unseenSince)));
}

/** Counts the entries of each source that has any. */
export async function countEntries(
  env: Env,
  source?: string,
): Promise<Map<string, { entries: number; skipped: number }>> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ sourceId, entries: count(server), skipped: count(skipped) })
      .from(catalogEntries)
      .where(source === undefined ? undefined : eq(sourceId, source))
      .groupBy(sourceId),
  );
  return new Map(rows.map(({ sourceId, ...counts }) => [sourceId, counts]));
}

/** Lists the entries that have every word of `q`, by name. Those with all the words in their title come first. */
export async function searchCatalog(env: Env, query: CatalogQuery): Promise<Page<CatalogEntry>> {
  const words = (foldText(query.q ?? "").match(/\S+/g) ?? []).slice(0, MAX_SEARCH_WORDS);
  const hasWords = (column: SQL) => and(...words.map((word) => sql`instr(${column}, ${word})`));
  const rank = sql<number>`(not ${hasWords(sql`${foldedTitle}`) ?? sql`true`})`;
  const after = readCursor(query, z.tuple([z.number(), z.string(), z.string()]));
  // Without words the rank is left out, so that a page is read from the index of names.
  const order = words.length > 0 ? [rank, name, sourceId] : [name, sourceId];
  const position = after?.slice(-order.length).map((value) => sql`${value}`);
  const isAfter = position && sql`(${sql.join(order, sql`, `)}) > (${sql.join(position, sql`, `)})`;
  const rows = await retryQuery(() =>
    database(env)
      .select({ id, server, name, sourceId, rank, source: catalogSources.url })
      .from(catalogEntries)
      .crossJoin(catalogSources)
      .where(and(eq(catalogSources.id, sourceId), isNotNull(server), hasWords(sql`${foldedText}`), isAfter))
      .orderBy(...order)
      .limit(query.limit + 1),
  );
  const { items, nextCursor } = toPage(rows, query, (row) => [row.rank, row.name, row.sourceId]);
  return { items: items.flatMap((row) => toEntry(row) ?? []), nextCursor };
}

export async function findCatalogEntry(env: Env, entryId: string): Promise<CatalogEntry> {
  const [row] = await retryQuery(() =>
    database(env)
      .select({ id, server, source: catalogSources.url })
      .from(catalogEntries)
      .innerJoin(catalogSources, eq(catalogSources.id, sourceId))
      .where(eq(id, entryId)),
  );
  const entry = row && toEntry(row);
  if (!entry) throw apiError("catalog_entry_not_found");
  return entry;
}

function toEntry(row: { id: string; source: string; server: CatalogServer | null }): CatalogEntry | null {
  return row.server && { id: row.id, ...row.server, source: row.source };
}

export async function listSkippedEntries(env: Env, source: string, query: PageQuery): Promise<Page<SkippedEntry>> {
  const after = readCursor(query, z.string()) ?? "";
  const rows = await retryQuery(() =>
    database(env)
      .select({ name, skipped })
      .from(catalogEntries)
      .where(and(eq(sourceId, source), isNotNull(skipped), sql`${name} > ${after}`))
      .orderBy(name)
      .limit(query.limit + 1),
  );
  const entries = rows.flatMap((row) => (row.skipped ? { name: row.name, explanation: row.skipped } : []));
  return toPage(entries, query, (entry) => entry.name);
}
