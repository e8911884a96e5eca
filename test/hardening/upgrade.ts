import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect } from "vitest";
import { migrate } from "../../cli/serve/migrate.ts";
import { ROOT } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const ROWS = 3;

export const FOLDER = join(ROOT, "migrations");
export const MIGRATIONS = migrationsIn(FOLDER);
export const SPLIT_BINDINGS = MIGRATIONS.find((name) => name.includes("toolboxes_items_and_credentials"));

/** The changes that each migration makes on purpose, worded as `lossesOf` reports them. */
const INTENDED: Record<string, string[]> = { [SPLIT_BINDINGS]: ["bindings is gone"] };

export type Tables = Record<string, Record<string, unknown>[]>;

function migrationsIn(folder: string) {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".sql"))
    .sort();
}

/**
 * Writes to a new data folder at the schema of the first `count` migrations, closes it, and opens it again with them
 * all, as an upgrade does. Gives what `write` and `read` gave.
 */
export async function acrossUpgrade(folder: string, count: number, write, read) {
  const [dataDir, earlier] = [scratchFolder(), scratchFolder()];
  for (const name of migrationsIn(folder).slice(0, count)) copyFileSync(join(folder, name), join(earlier, name));
  const before = await withMigrated(dataDir, earlier, write);
  return { before, after: await withMigrated(dataDir, folder, read) };
}

/**
 * Fills every table at the schema of the first `count` migrations, and returns the rows before and after an upgrade.
 */
export function upgradeFrom(folder: string, count: number) {
  return acrossUpgrade(folder, count, (db) => fillTables(db).then(() => readTables(db)), readTables);
}

/** Checks that a data folder which was filled at a migration loses only what the later ones drop on purpose. */
export async function expectWholeAfterUpgrade(name: string) {
  const count = MIGRATIONS.indexOf(name) + 1;
  const intended = MIGRATIONS.slice(count).flatMap((later) => INTENDED[later] ?? []);
  const held = await upgradeFrom(FOLDER, count);
  expect(held.before.users).toHaveLength(ROWS);
  expect(lossesOf(held).filter((loss) => !intended.includes(loss))).toEqual([]);
}

/** Describes each thing that `before` holds and `after` does not. New tables and columns are no loss. */
export function lossesOf({ before, after }: { before: Tables; after: Tables }): string[] {
  return Object.entries(before).flatMap(([table, rows]) => {
    const now = after[table];
    if (!now) return `${table} is gone`;
    if (now.length !== rows.length) return `${table} has ${now.length} rows, and had ${rows.length}`;
    const columns = Object.keys(rows[0]);
    const valuesOf = (rows, names) => String(rows.map((row) => JSON.stringify(names.map((name) => row[name]))).sort());
    const differs = (...names) => valuesOf(rows, names) !== valuesOf(now, names);
    const changed = columns.filter((column) => differs(column)).map((column) => `${table}.${column} has changed`);
    return changed.length === 0 && differs(...columns) ? `${table} has values in other rows` : changed;
  });
}

async function withMigrated(dataDir: string, folder: string, use) {
  const options = { cf: false, modules: true, script: "", d1Databases: ["DB"], resourcePersistencePath: dataDir };
  const miniflare = new Miniflare(convertV4MiniflareOptions(options));
  try {
    const db = await miniflare.getD1Database("DB");
    await migrate(db, folder);
    return await use(db);
  } finally {
    await miniflare.dispose();
  }
}

/** Runs a query for each of Madang's tables, and returns the rows by the table's name. */
async function queryEachTable(db, query: (table: string) => string): Promise<Tables> {
  const ours = "type = 'table' and name not glob 'sqlite_*' and name not glob '_cf_*' and name <> 'd1_migrations'";
  const names = (await db.prepare(`select name from sqlite_master where ${ours}`).raw()).flat();
  const answers = await db.batch(names.map((name) => db.prepare(query(name))));
  return Object.fromEntries(names.map((name, index) => [name, answers[index].results]));
}

function readTables(db) {
  return queryEachTable(db, (table) => `select * from "${table}"`);
}

/**
 * Fills every table with rows whose values all differ, except that a foreign key repeats its parent's value. The last
 * row has null in every nullable column.
 */
async function fillTables(db) {
  const columns = await queryEachTable(db, (table) => `pragma table_info("${table}")`);
  const references = await queryEachTable(db, (table) => `pragma foreign_key_list("${table}")`);

  function valueAt(table, column, row) {
    const { type, notnull, pk, cid } = columns[table].find(({ name }) => name === column);
    if (row === ROWS && !notnull && !pk) return null;
    const parent = references[table].find(({ from }) => from === column);
    if (parent) return valueAt(parent.table, parent.to, row);
    // Text values are valid JSON, because any text column may be one that a migration parses.
    return /int|real/i.test(type) ? cid * 10 + row : JSON.stringify({ [`${table}.${column}`]: `it's 행 ${row}` });
  }

  const inserts = Object.entries(columns).flatMap(([table, own]) =>
    Array.from({ length: ROWS }, (_, index) =>
      db
        .prepare(`insert into "${table}" values (${own.map(() => "?")})`)
        .bind(...own.map(({ name }) => valueAt(table, name, index + 1))),
    ),
  );
  await db.batch([db.prepare("pragma defer_foreign_keys = on"), ...inserts]);
}
