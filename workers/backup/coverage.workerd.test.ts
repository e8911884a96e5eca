import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { EXEMPT, STORES } from "./coverage.ts";
import { readRows } from "./rows.ts";
import { readTables } from "./schema.ts";

const select = async (sql: string, ...values) =>
  (
    await env.DB.prepare(sql)
      .bind(...values)
      .raw()
  ).flat();

/** The bindings that keep data: anything but D1 that can list its keys, or find an object by name. */
const storeBindings = Object.keys(env).filter((name) =>
  ["KvNamespace", "DurableObjectNamespace", "R2Bucket"].includes(env[name]?.constructor.name),
);
const allTables = () =>
  select("select name from sqlite_master where type = 'table' and name not glob 'sqlite_*' and name not glob '_cf_*'");

test("every KV namespace and Durable Object is in the backup, or exempt", () => {
  expect(storeBindings).toEqual(expect.arrayContaining(["KV", "DIALOGUE"]));
  const unlisted = storeBindings.filter((name) => name in STORES === name in EXEMPT);
  expect(unlisted, "Add each to either STORES or EXEMPT in workers/backup/coverage.ts").toEqual([]);
});

test("every table is in the backup, or exempt", async () => {
  const carried = (await readTables(env)).map(({ name }) => name);
  expect(carried).toContain("users");
  expect((await allTables()).filter((name) => carried.includes(name) === name in EXEMPT)).toEqual([]);
});

test("every exemption names a table or a store, and gives a reason", async () => {
  const existing = [...storeBindings, ...(await allTables())];
  expect(Object.keys({ ...EXEMPT, ...STORES }).filter((name) => !existing.includes(name))).toEqual([]);
  for (const reason of Object.values(EXEMPT)) expect(reason).toMatch(/^\w+( \S+){4,}\.$/);
});

test("every table in the backup has a shape that it can carry", async () => {
  const tables = await readTables(env);
  const parents = new Map();
  for (const table of tables) {
    const { name } = table;
    await expect(readRows(env, table, 0), `${name} needs a rowid`).resolves.toMatchObject({ table: name });
    const keys = await select("select name from pragma_table_info(?) where pk", name);
    expect(keys, `${name} needs a primary key, so that a row which is sent twice is stored once`).not.toEqual([]);
    const types = await select("select distinct lower(type) from pragma_table_info(?)", name);
    expect(["text", "integer", "real"], `The types of ${name}`).toEqual(expect.arrayContaining(types));
    parents.set(name, await select('select "table" from pragma_foreign_key_list(?)', name));
  }

  // Tables are restored one after the other, so none may refer to an exempt one, or in a circle.
  function checkReferences(name: string, trail: string[]) {
    expect(parents.has(name) && !trail.includes(name), [...trail, name].join(" → ")).toBe(true);
    for (const parent of parents.get(name)) checkReferences(parent, [...trail, name]);
  }
  for (const { name } of tables) checkReferences(name, []);
  for (const { owner } of Object.values(STORES)) if (owner) expect(parents.keys()).toContain(owner.table);
});
