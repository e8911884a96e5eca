import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { placeholders, quoteName, quoteNames } from "../../workers/contract/backup/sql.ts";
import type { Cell, Schema, Sequences, StoreEntry } from "../../workers/contract/backup/steps.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import { ROOT } from "../paths.ts";
import type { Frame } from "./file.ts";

const MIGRATIONS = join(ROOT, "migrations");

/** The entries of the stores. A value comes last, so that SQLite reads the other columns without passing over it. */
const ENTRIES_SCHEMA = `
  create table stores.entries (store, name, key, owner_table, owner_rowid, value, unique (store, name, key));
  create index stores.entries_by_owner on entries (owner_table, owner_rowid)`;

export interface StagedEntry {
  name: string;
  entry: StoreEntry;
}

/**
 * A backup, replayed into a temporary SQLite database. There it is checked whole and upgraded by Madang's own migrations
 * before any of it is sent. SQLite unlinks the database's files at once, so they end with the process however that ends.
 */
export class StagedBackup {
  readonly #db = new DatabaseSync("", { enableForeignKeyConstraints: false });
  readonly #target: Schema;
  #source: Schema = { migrations: [], tables: {} };
  createdAt = "";

  /** `target` is the schema of the Madang that is to be restored. */
  constructor(target: Schema) {
    this.#target = target;
    this.#db.exec(`attach '' as stores; pragma journal_mode = off; ${ENTRIES_SCHEMA}`);
  }

  /** Applies the file's next frame. A later frame replaces what an earlier one held. */
  apply(frame: Frame): void {
    if (frame.type === "start") this.#start(frame);
    else if (frame.type === "end") this.#end(frame.sequences);
    else if (frame.type === "rows") this.#inTransaction(() => this.#applyRows(frame));
    else this.#inTransaction(() => this.#applyObjects(frame));
  }

  /** Lists the target's tables, each after those that it refers to. */
  tablesInOrder(): string[] {
    const parentsOf = this.#db.prepare('select "table" from pragma_foreign_key_list(?)');
    const [ordered, seen] = [new Set<string>(), new Set<string>()];
    const add = (table: string): void => {
      if (seen.has(table)) return;
      seen.add(table);
      for (const parent of parentsOf.all(table)) add(String(parent.table));
      ordered.add(table);
    };
    for (const table of Object.keys(this.#target.tables)) add(table);
    return [...ordered];
  }

  *rowsOf(table: string, columns: string[]): Iterable<Cell[]> {
    // Node's SQLite cuts a text off at its first NUL, which JSON escapes.
    const select = this.#db.prepare(
      `select json_array(${quoteNames(columns)}) as cells from main.${quoteName(table)} order by rowid`,
    );
    for (const { cells } of select.iterate()) yield JSON.parse(String(cells));
  }

  *entriesOf(store: string): Iterable<StagedEntry> {
    const select = this.#db.prepare("select name, key, value from stores.entries where store = ? order by name, key");
    for (const { name, key, value } of select.iterate(store)) {
      yield { name: String(name), entry: { key: String(key), value: JSON.parse(String(value)) } };
    }
  }

  stores(): string[] {
    const rows = this.#db.prepare("select distinct store from stores.entries").all();
    return rows.map(({ store }) => String(store));
  }

  sequences(): Sequences {
    const rows = this.#db.prepare("select name, seq from main.sqlite_sequence").all();
    return Object.fromEntries(rows.map(({ name, seq }) => [String(name), Number(seq)]));
  }

  countRows(table: string): number {
    return Number(this.#db.prepare(`select count(*) as count from main.${quoteName(table)}`).get()?.count);
  }

  countEntries(): number {
    return Number(this.#db.prepare("select count(*) as count from stores.entries").get()?.count);
  }

  #start({ createdAt, migrations, tables }: Extract<Frame, { type: "start" }>): void {
    const missing = migrations.find((name) => !this.#target.migrations.includes(name));
    if (missing) {
      throw new CliError(`The backup is from a newer Madang, which had the migration ${missing}. Upgrade this one.`);
    }
    const known = readdirSync(MIGRATIONS);
    const unknown = this.#target.migrations.find((name) => !known.includes(name));
    if (unknown) throw new CliError(`Madang has the migration ${unknown}, and this command does not. Use a newer one.`);

    [this.createdAt, this.#source] = [createdAt, { migrations, tables }];
    for (const name of migrations) this.#migrate(name);
    // A migration may have inserted rows, which the backup has too unless they were deleted.
    for (const table of Object.keys(tables)) this.#db.exec(`delete from main.${quoteName(table)}`);
  }

  #applyRows({ table, rows, deleted }: Extract<Frame, { type: "rows" }>): void {
    const columns = this.#source.tables[table] ?? [];
    const name = `main.${quoteName(table)}`;
    const remove = this.#db.prepare(`delete from ${name} where rowid = ?`);
    // A row that this one displaces by a unique index has changed since it was read, so a later frame has it.
    const put = this.#db.prepare(
      `insert or replace into ${name} (rowid, ${quoteNames(columns)}) values (${placeholders(columns.length + 1)})`,
    );
    const dropObjects = this.#db.prepare("delete from stores.entries where owner_table = ? and owner_rowid = ?");
    for (const rowid of deleted) remove.run(rowid);
    for (const row of rows) put.run(...row);
    for (const rowid of [...deleted, ...rows.map(([rowid]) => rowid)]) dropObjects.run(table, rowid);
  }

  #applyObjects({ objects }: Extract<Frame, { type: "objects" }>): void {
    const put = this.#db.prepare("insert or replace into stores.entries values (?, ?, ?, ?, ?, ?)");
    for (const { store, name, owner, entries } of objects) {
      // A part of a long value may end in half a surrogate pair, which only JSON's escapes keep.
      for (const { key, value } of entries) {
        put.run(store, name, key, owner?.table ?? null, owner?.rowid ?? null, JSON.stringify(value));
      }
    }
  }

  #end(sequences: Sequences): void {
    this.#db.exec("delete from main.sqlite_sequence");
    const put = this.#db.prepare("insert into main.sqlite_sequence values (?, ?)");
    for (const [table, highest] of Object.entries(sequences)) put.run(table, BigInt(highest));

    // D1 runs a migration with foreign keys on, and in a transaction, in which they cannot be turned off.
    this.#db.exec("pragma foreign_keys = on");
    for (const name of this.#target.migrations) if (!this.#source.migrations.includes(name)) this.#migrate(name);
    const broken = this.#db.prepare("pragma main.foreign_key_check").get();
    if (broken) throw new CliError(`The backup has a row of ${broken.table} without its row of ${broken.parent}.`);
  }

  #migrate(name: string): void {
    try {
      this.#inTransaction(() => this.#db.exec(readFileSync(join(MIGRATIONS, name), "utf8")));
    } catch (error) {
      throw new CliError(`The migration ${name} failed on the backup: ${rootCauseMessage(error)}`);
    }
  }

  /** A failure ends the restore, so nothing is ever rolled back. */
  #inTransaction(work: () => void): void {
    this.#db.exec("begin");
    work();
    this.#db.exec("commit");
  }
}
