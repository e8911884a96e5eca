import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readClientSecret } from "../../workers/registry/client-secrets.ts";
import { ROOT } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";
import { acrossUpgrade, lossesOf, migrationsIn, upgradeFrom } from "./upgrade.ts";

const FOLDER = join(ROOT, "migrations");
const MIGRATIONS = migrationsIn(FOLDER);
const EARLIER = MIGRATIONS.slice(0, -1);

/** The changes that each migration makes on purpose, worded as `lossesOf` reports them. */
const INTENDED: Record<string, string[]> = {};

test.each(EARLIER)("a data folder that was filled at %s holds the same after an upgrade", async (name) => {
  const count = MIGRATIONS.indexOf(name) + 1;
  const intended = MIGRATIONS.slice(count).flatMap((later) => INTENDED[later] ?? []);
  const held = await upgradeFrom(FOLDER, count);
  expect(held.before.users).toHaveLength(3);
  expect(lossesOf(held).filter((loss) => !intended.includes(loss))).toEqual([]);
});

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
