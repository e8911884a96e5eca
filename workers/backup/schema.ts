import type { Schema } from "../contract/backup/steps.ts";
import { apiError } from "../platform/errors.ts";
import { retryQuery } from "../platform/storage/database.ts";
import { EXEMPT } from "./coverage.ts";

// This part reads and writes the tables of every other part. It knows them only from D1's own schema.

export interface Table {
  name: string;
  columns: string[];
}

export const SELECT_MIGRATIONS = "select name from d1_migrations order by name";

/** Lists the tables that a backup carries. SQLite's and Cloudflare's own are not among them. */
export async function readTables(env: Env): Promise<Table[]> {
  const select = env.DB.prepare(`
    select name, (select json_group_array(name) from pragma_table_info(own.name)) as columns from sqlite_master own
    where type = 'table' and name not glob 'sqlite_*' and name not glob '_cf_*' order by name`);
  const { results } = await retryQuery(() => select.all<{ name: string; columns: string }>());
  return results
    .filter(({ name }) => !Object.hasOwn(EXEMPT, name))
    .map(({ name, columns }) => ({ name, columns: JSON.parse(columns) }));
}

export async function requireTable(env: Env, name: string): Promise<Table> {
  const table = (await readTables(env)).find((each) => each.name === name);
  if (!table) throw apiError("backup_store_unknown", { name });
  return table;
}

export async function readSchema(env: Env): Promise<Schema> {
  const migrations = await retryQuery(() => env.DB.prepare(SELECT_MIGRATIONS).raw<[string]>());
  const tables = await readTables(env);
  return {
    migrations: migrations.flat(),
    tables: Object.fromEntries(tables.map(({ name, columns }) => [name, columns])),
  };
}
