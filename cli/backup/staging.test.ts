import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { ROOT } from "../paths.ts";
import { openBackupFile } from "./file.ts";
import { StagedBackup } from "./staging.ts";

const MIGRATIONS = readdirSync(join(ROOT, "migrations")).filter((name) => name.endsWith(".sql"));

function schemaAfter(migrations: string[]) {
  const db = new DatabaseSync(":memory:");
  for (const name of migrations) db.exec(readFileSync(join(ROOT, "migrations", name), "utf8"));
  const names = (sql: string) =>
    db
      .prepare(sql)
      .all()
      .map(({ name }) => name);
  const tables = names("select name from sqlite_master where type = 'table' and name not glob 'sqlite_*'");
  const columnsOf = (table) => [table, names(`select name from pragma_table_info('${table}')`)];
  return { migrations, tables: Object.fromEntries(tables.map(columnsOf)) };
}

const [FIRST, TODAY] = [schemaAfter(MIGRATIONS.slice(0, 2)), schemaAfter(MIGRATIONS)];

function stage(frames, { source = FIRST, target = TODAY } = {}) {
  const staged = new StagedBackup(target);
  for (const frame of [{ type: "start", createdAt: "", ...source }, ...frames, { type: "end", sequences: {} }]) {
    staged.apply(frame);
  }
  return staged;
}

const rows = (table, changed, deleted = []) => ({ type: "rows", table, rows: changed, deleted });
const user = (rowid, id, email = `${id}@example.com`) => [rowid, id, id, email, 0, null, "user", null, 1, 1];

// The file was written when the format was new, with the tables of the first release. Never make it again.
test("a file of format 1 is read, and passes through every later migration", async () => {
  const file = await openBackupFile(join(ROOT, "test/fixtures/format-1.backup"), ["format 1"]);
  const staged = new StagedBackup(TODAY);
  for await (const [frame] of file.frames()) staged.apply(frame);
  await file.close();
  expect([...staged.rowsOf("users", ["name", "active"])]).toEqual([["미나", 1]]);
  expect([...staged.rowsOf("toolbox_items", ["toolbox_id", "slug"])]).toEqual([["u", "notes"]]);
  expect([...staged.rowsOf("credentials", ["holder_id", "generation"])]).toEqual([["u", 7]]);
  expect([...staged.entriesOf("GRANT")]).toEqual([{ name: "u:s", entry: { key: "credential", value: "null" } }]);
  expect(staged.sequences()).toMatchObject({ review_log: 9 });
});

test("later frames replace earlier ones, also where two rows have swapped a unique value", () => {
  const staged = stage([
    rows("users", [user(1, "a", "x"), user(2, "b", "y"), user(3, "c")]),
    rows("users", [user(1, "a", "y")], [3]),
    rows("users", [user(2, "b", "x")]),
  ]);
  expect([...staged.rowsOf("users", ["id", "email"])].join(" ")).toBe("a,y b,x");
});

test("a text keeps every character, and stays a text", () => {
  const texts = ["a\0b", "007", '{"a": 1.10}', "날씨 😀\r\n"];
  const staged = stage([
    rows(
      "users",
      texts.map((text, index) => user(index, text)),
    ),
  ]);
  expect([...staged.rowsOf("users", ["name"])].flat()).toEqual(texts);
});

test("an object is dropped when its row changes, so only its latest reading is restored", () => {
  const object = (name, rowid, key) => ({
    type: "objects",
    objects: [{ store: "S", name, owner: { table: "users", rowid }, entries: [{ key, value: 1 }] }],
  });
  const staged = stage([
    rows("users", [user(1, "a"), user(2, "b")]),
    ...[object("a", 1, "old"), object("b", 2, "old")],
    rows("users", [user(1, "a")], [2]),
    object("a", 1, "new"),
  ]);
  expect([...staged.entriesOf("S")]).toEqual([{ name: "a", entry: { key: "new", value: 1 } }]);
});

test("a backup that the Madang or the command is too old for is refused, as is one with a broken reference", () => {
  expect(() => stage([], { source: TODAY, target: FIRST })).toThrow(`newer Madang, which had the migration 0002`);
  const later = { ...TODAY, migrations: [...MIGRATIONS, "9999_later.sql"] };
  expect(() => stage([], { target: later })).toThrow("9999_later.sql, and this command does not");
  const orphan = rows("api_tokens", [[1, "t", "nobody", "name", "start", "hash", 1]]);
  expect(() => stage([orphan])).toThrow("a row of api_tokens without its row of users");
});
