import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readClientSecret } from "../../workers/registry/registration/client-secrets.ts";
import { scratchFolder } from "../support/scratch.ts";
import {
  acrossUpgrade,
  expectWholeAfterUpgrade,
  FOLDER,
  lossesOf,
  MIGRATIONS,
  SPLIT_BINDINGS,
  upgradeFrom,
} from "./upgrade.ts";

// migrations.long.test.ts starts from each of the others.
test.each(MIGRATIONS.slice(0, 2))("a data folder that was filled at %s holds the same after an upgrade", (name) =>
  expectWholeAfterUpgrade(name),
);

test("a client secret that was stored at the first migration still opens", async () => {
  const MADANG_SECRET = "the secret of a data folder from before the upgrade";
  const auth = { type: "oauth", clientId: "id", tokenEndpoint: "https://id.example.com/token" } as const;
  // The sealed value is a literal, so that a change in how secrets are keyed or sealed cannot alter both sides.
  const write = (db) =>
    db
      .prepare(
        `insert into servers (id, slug, status, latest_revision, created_at) values ('sky', 'sky', 'draft', 1, 0);
        insert into client_secrets values
          ('sky', '["id","https://id.example.com/token"]', '3a81f4f5.i51dZZLRLStN435r.Hf323HzG2K0qwpe1oZl3cdtaFSw')`,
      )
      .run();
  const read = (DB) => {
    const env = { DB, MADANG_SECRET, PUBLIC_URL: "http://127.0.0.1", SETUP_TOKEN: "setup" };
    return readClientSecret(env as Env, { serverId: "sky", url: "https://sky.example.com/mcp", auth });
  };
  expect((await acrossUpgrade(FOLDER, 1, write, read)).after).toBe("hush");
});

test("each binding becomes an item, a credential or both, and earlier code can read it but not change it", async () => {
  const challenge = JSON.stringify({ audience: "scope", wwwAuthenticate: 'Bearer realm="it\'s 행"' });
  const plain = { enabled: 1, shelved: 0, approval: "writes", rules: "{}", generation: null, audience: null };
  const keyed = { generation: 1_790_000_000_000, audience: '["https://sky.example.com/mcp","header","x-key"]' };
  const shelved = { ...keyed, enabled: 0, shelved: 1 };
  const rows = [
    { user_id: "ann", slug: "a-open" },
    { user_id: "ann", slug: "b-keyed", ...keyed, enabled: 0, approval: "never", rules: '{"it\'s":"off"}' },
    { user_id: "ann", slug: "c-challenged", challenge },
    { user_id: "ann", slug: "d-shelved", ...shelved },
    { user_id: "ann", slug: "e-shelved-with-rules", ...shelved, rules: '{"save":"allow"}' },
    { user_id: "bob", slug: "b-keyed", ...keyed, generation: 7, approval: "always" },
  ].map((row) => ({ server_id: `id of ${row.slug}`, ...plain, challenge: null, ...row }));
  const write = (db) =>
    db.batch([
      db.prepare(`insert into users (id, name, email, email_verified, role, created_at, updated_at)
        select value, value, value, 0, 'user', 0, 0 from json_each('["ann", "bob", "cho"]')`),
      ...rows.map((row) =>
        db
          .prepare(`insert into bindings (${Object.keys(row)}) values (${Object.keys(row).map(() => "?")})`)
          .bind(...Object.values(row)),
      ),
    ]);
  async function read(db) {
    const select = async (query) => (await db.prepare(`select ${query} order by 1, 2`).all()).results;
    await expect(db.prepare("update bindings set generation = null").run()).rejects.toThrow(/it is a view/);
    return {
      toolboxes: await select("id, owner_id, slug from toolboxes"),
      items: await select("toolbox_id, server_id, slug, enabled, approval, rules from toolbox_items"),
      credentials: await select("holder_id, server_id, generation, scope, challenge from credentials"),
      bindings: await select("* from bindings"),
    };
  }

  const { after } = await acrossUpgrade(FOLDER, MIGRATIONS.indexOf(SPLIT_BINDINGS), write, read);
  const items = rows.filter(({ slug }) => slug !== "d-shelved");
  const credentials = rows.filter(({ slug }) => slug !== "a-open");
  expect(after).toEqual({
    toolboxes: ["ann", "bob", "cho"].map((id) => ({ id, owner_id: id, slug: "default" })),
    items: items.map(({ user_id: toolbox_id, server_id, slug, enabled, approval, rules }) => {
      return { toolbox_id, server_id, slug, enabled, approval, rules };
    }),
    credentials: credentials.map(({ user_id: holder_id, server_id, generation, audience: scope, challenge }) => {
      return { holder_id, server_id, generation, scope, challenge };
    }),
    bindings: items.map((row) => ({ ...row, shelved: 0 })),
  });
});

test("the comparison finds what a migration loses, and passes what it adds", async () => {
  const folder = scratchFolder();
  cpSync(FOLDER, folder, { recursive: true });
  // A parent is rebuilt as drizzle-kit does it. D1 ignores the pragma, so dropping the old table cascades.
  writeFileSync(
    join(folder, "9999_lossy.sql"),
    `pragma foreign_keys = off;
    create table new_users (id text primary key, name, email, email_verified, image, role, daily_tokens, created_at, updated_at);
    insert into new_users (id, name, email, email_verified, image, daily_tokens, created_at, updated_at)
      select id, name, email, email_verified, image, daily_tokens, created_at, updated_at from users;
    drop table users;
    alter table new_users rename to users;
    pragma foreign_keys = on;
    drop table kept_slugs;
    alter table dialogues add column pinned integer;
    create table pins (id text);`,
  );
  const losses = lossesOf(await upgradeFrom(folder, MIGRATIONS.length));
  expect(losses).toEqual(
    expect.arrayContaining([
      ...["api_tokens", "logins", "model_keys", "sessions"].map((table) => `${table} has 0 rows, and had 3`),
      "users.role has changed",
      "kept_slugs is gone",
    ]),
  );
  expect(losses.join()).not.toMatch(/dialogues|pins|users\.name/);
});
