import { globSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { deserialize, serialize } from "node:v8";

/** A data folder as JSON, by each file's path in it. A database is kept as its rows, which need far less room. */
export type Archive = Record<string, { text: string } | Database>;

interface Database {
  schema: string[];
  /** Each table's rows. An integer is `{integer}`, as text, and a blob is `{base64}`. */
  tables: Record<string, unknown[][]>;
}

/** What a database needs from these files is read through the database itself. */
const NOT_DATA = /^lock$|\.sqlite-(wal|shm)$/;
/** The table in which workerd keeps the keys of a Durable Object. Its values are in V8's serialization format. */
const OBJECT_STORAGE = "_cf_KV";

/** Reads the data folder of a Madang that has stopped. */
export function pack(dataDir: string): Archive {
  const paths = globSync("**", { cwd: dataDir })
    .filter((path) => !NOT_DATA.test(path) && statSync(join(dataDir, path)).isFile())
    .sort();
  const read = (file: string) => (file.endsWith(".sqlite") ? readDatabase(file) : { text: readText(file) });
  const files = paths.map((path) => [path, read(join(dataDir, path))]);
  // An object that was asked something and stored nothing leaves a database with no table.
  return Object.fromEntries(files.filter(([, content]) => content.schema?.length !== 0));
}

/** Writes the data folder again. Every stored value, and the text of every file, passes through `change`. */
export function unpack(archive: Archive, dataDir: string, change: <Value>(value: Value) => Value) {
  for (const [path, content] of Object.entries(archive)) {
    const file = join(dataDir, path);
    mkdirSync(dirname(file), { recursive: true });
    if ("text" in content) writeFileSync(file, change(content.text));
    else writeDatabase(file, content, change);
  }
}

/** The tables of D1 that hold no row. */
export function emptyTablesOf(archive: Archive) {
  return Object.values(archive)
    .flatMap((content) => ("tables" in content && content.tables.d1_migrations ? Object.entries(content.tables) : []))
    .flatMap(([name, rows]) => (rows.length === 0 ? name : []));
}

function readText(file: string) {
  return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
}

function readDatabase(file: string): Database {
  const db = new DatabaseSync(file);
  const entries = db.prepare("select type, name, sql from sqlite_master where sql not null order by rowid").all();
  function rowsOf(table: string) {
    const select = db.prepare(`select * from "${table}"`);
    select.setReturnArrays(true);
    select.setReadBigInts(true);
    return select.all().map((row) => row.map(encode));
  }
  // SQLite makes and fills its own tables.
  const ours = entries.filter(({ name }) => !name.startsWith("sqlite_"));
  const tables = ours.filter(({ type }) => type === "table").map(({ name }) => [name, rowsOf(name)]);
  db.close();
  return { schema: ours.map(({ sql }) => sql), tables: Object.fromEntries(tables) };
}

function encode(value: unknown) {
  if (typeof value === "bigint") return { integer: String(value) };
  return value instanceof Uint8Array ? { base64: Buffer.from(value).toString("base64") } : value;
}

function writeDatabase(file: string, { schema, tables }: Database, change) {
  const db = new DatabaseSync(file, { enableForeignKeyConstraints: false });
  db.exec(`pragma synchronous = off; begin; ${schema.join(";\n")}`);
  for (const [table, rows] of Object.entries(tables)) {
    function decode(value) {
      if (value?.integer) return change(BigInt(value.integer));
      if (value?.base64 === undefined) return change(value);
      const bytes = Buffer.from(value.base64, "base64");
      return table === OBJECT_STORAGE ? serialize(change(deserialize(bytes))) : bytes;
    }
    for (const row of rows) db.prepare(`insert into "${table}" values (${row.map(() => "?")})`).run(...row.map(decode));
  }
  db.exec("commit");
  db.close();
}
