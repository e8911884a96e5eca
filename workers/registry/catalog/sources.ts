import { eq, sql } from "drizzle-orm";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { NewSource, Source } from "../../contract/market/catalog.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { checkAddress, normalizeUrl } from "../../platform/outbound/address.ts";
import { addressRulesOf } from "../../platform/settings.ts";
import { database, isUniqueViolation, retryQuery } from "../../platform/storage/database.ts";
import { countEntries, deleteEntriesStatement } from "./entries.ts";
import { catalogSources } from "./tables.ts";

export type SourceRow = typeof catalogSources.$inferSelect;

/** Gives the base of a registry's routes. People also paste the address of the list itself. */
function toRegistryBase(env: Env, typed: string): string {
  const url = checkAddress(normalizeUrl(typed), addressRulesOf(env));
  if (url.search) throw invalidField("url", "source_url_has_query");
  const segments = url.pathname.split("/").filter(Boolean);
  return [url.origin, ...segments].join("/").replace(/\/v0(\.1)?(\/servers)?$/, "");
}

/** Adds a source without contacting it, so that one can be added while it is down. */
export async function addSource(env: Env, actor: Actor, input: NewSource): Promise<Source> {
  const db = database(env);
  const id = crypto.randomUUID();
  const url = toRegistryBase(env, input.url);
  const row = sql`select ${id}, ${url}, ${Date.now()}, null, null, null, null, null, null
    where ${db.$count(catalogSources)} < ${LIMITS.catalogSources}`;
  const [[added]] = await db
    .batch([
      db.insert(catalogSources).select(row).returning(),
      auditStatement(
        env,
        actor,
        { action: "source.added", target: id, detail: new URL(url).host },
        { where: IF_CHANGED },
      ),
    ])
    .catch((error: unknown) => {
      throw isUniqueViolation(error) ? apiError("source_exists") : error;
    });
  if (!added) throw apiError("too_many_sources", { limit: LIMITS.catalogSources });
  return toSource(added);
}

/** Removes a source and its entries. Servers that were registered from them stay. */
export async function removeSource(env: Env, actor: Actor, id: string): Promise<void> {
  const db = database(env);
  const { host } = new URL((await findSourceRow(env, id)).url);
  await db.batch([
    deleteEntriesStatement(env, id),
    db.delete(catalogSources).where(eq(catalogSources.id, id)),
    auditStatement(env, actor, { action: "source.removed", target: id, detail: host }, { where: IF_CHANGED }),
  ]);
}

/** Reads every source, oldest first. */
export function readSourceRows(env: Env): Promise<SourceRow[]> {
  return retryQuery(() => database(env).select().from(catalogSources).orderBy(catalogSources.createdAt));
}

export async function findSourceRow(env: Env, id: string): Promise<SourceRow> {
  const [row] = await retryQuery(() => database(env).select().from(catalogSources).where(eq(catalogSources.id, id)));
  if (!row) throw apiError("source_not_found");
  return row;
}

export async function listSources(env: Env): Promise<Source[]> {
  const [rows, counts] = await Promise.all([readSourceRows(env), countEntries(env)]);
  return rows.map((row) => ({ ...toSource(row), ...counts.get(row.id) }));
}

export async function readSource(env: Env, id: string): Promise<Source> {
  const [row, counts] = await Promise.all([findSourceRow(env, id), countEntries(env, id)]);
  return { ...toSource(row), ...counts.get(id) };
}

function toSource({ id, url, progress, syncedAt, error, createdAt }: SourceRow): Source {
  return {
    id,
    url,
    entries: 0,
    skipped: 0,
    syncing: progress !== null && error === null,
    syncedAt: syncedAt?.toISOString() ?? null,
    error,
    createdAt: createdAt.toISOString(),
  };
}
