import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { requireConnection } from "../bindings/connections.ts";
import { forgetOrphans } from "../bindings/erasure.ts";
import { listToolbox } from "../bindings/items.ts";
import { accessOf } from "../bindings/reach.ts";
import { allowTool, putBinding } from "../bindings/toolbox.ts";
import { createDialogue } from "../host/dialogues.ts";
import { listOwn } from "../registry/market.ts";
import { WEATHER_KEY } from "../samples/listings.ts";
// Loaded here, so that the time Vite takes to transform it does not count against a handshake.
import "../samples/weather.ts";
import "../mcp/wire/client.ts";
import { deleteAccount, exportAccount } from "./accounts.ts";
import { deleteServer, registerServer } from "./servers.ts";

const owner = { id: "owner", role: "user" };
const input = {
  url: `${env.PUBLIC_URL}/samples/weather/mcp`,
  credentials: { [WEATHER_KEY.header]: WEATHER_KEY.value },
};

test("a registration whose key cannot be kept leaves nothing behind", async () => {
  const GRANT = { getByName: () => ({ save: () => Promise.reject(new Error("The object is down")) }) };
  await expect(registerServer({ ...env, GRANT }, owner, input)).rejects.toThrow("The object is down");
  expect([(await listOwn(env, owner, { limit: 50 })).items, await listToolbox(env, owner.id)]).toEqual([[], []]);

  expect(await registerServer(env, owner, input)).toBe("weather");
  expect(await listToolbox(env, owner.id)).toMatchObject([{ server: "weather", auth: "ready" }]);
});

const run = (sql, ...values) =>
  env.DB.prepare(sql)
    .bind(...values)
    .all();

describe("deleting a server", () => {
  const publish = async (slug) => {
    await registerServer(env, owner, { ...input, slug });
    await run("update servers set status = 'published', approved_revision = 1 where slug = ?", slug);
  };
  const keysOf = async (userId) => (await env.KV.list({ prefix: `credential:${userId}:` })).keys;

  test("calls a bounded number of Grants, and the sweeps call the rest", async () => {
    await publish("popular");
    await run(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 1100)
      insert into bindings (user_id, server_id, slug, enabled, approval, rules, generation)
      select 'fan-' || i, id, slug, 1, 'writes', '{}', 1 from n, servers where slug = 'popular'`);
    const erased = [];
    const counting = { ...env, GRANT: { getByName: () => ({ erase: async ({ userId }) => erased.push(userId) }) } };
    const countErased = async () => {
      const users = erased.splice(0);
      await run(
        "update bindings set generation = null where slug = 'popular' and user_id in (select value from json_each(?))",
        JSON.stringify(users),
      );
      return users.length;
    };

    await deleteServer(counting, "popular", owner);
    expect(await countErased(), "with the owner's").toBe(501);
    for (const expected of [500, 100, 0]) {
      await forgetOrphans(counting);
      expect(await countErased()).toBe(expected);
    }
  });

  test.each([
    ["swept", () => forgetOrphans(env)],
    ["added", (slug) => putBinding(env, slug, slug, {})],
    ["allowed", async (slug) => allowTool(env, slug, (await requireConnection(env, slug, slug)).serverId, "tool")],
  ])("ends the use of a credential that it could not erase, which goes when its slug is %s", async (slug, later) => {
    const userId = slug;
    await publish(slug);
    await putBinding(env, userId, slug, { credentials: input.credentials });
    const running = await requireConnection(env, userId, slug);
    const down = { erase: () => Promise.reject(new Error("The object is down")) };
    const GRANT = { getByName: (name) => (name.startsWith(userId) ? down : env.GRANT.getByName(name)) };
    await deleteServer({ ...env, GRANT }, slug, owner);
    expect([await accessOf(env, running), await keysOf(userId)]).toEqual([{ kind: "missing" }, [expect.anything()]]);

    await publish(slug);
    await later(slug);
    expect(await keysOf(userId)).toEqual([]);
  });
});

describe("an account of 250 dialogues, whose oldest is used while the pages are turned,", () => {
  /** The objects are stand-ins, so that the use falls exactly after the first page has been read. */
  async function busyAccount() {
    const userId = crypto.randomUUID();
    await run(
      "insert into users (id, name, email, email_verified, role, created_at, updated_at) values (?1, '', ?1, 0, 'user', 0, 0)",
      userId,
    );
    await run(
      `with recursive n(i) as (select 100 union all select i + 1 from n where i < 349)
        insert into dialogues (id, user_id, model, status, created_at, updated_at)
        select ?1 || i, ?1, 'offline', 'idle', 'day ' || i, 'day ' || i from n`,
      userId,
    );
    const reached = new Set();
    async function reach(id) {
      if (reached.add(id).size === 1)
        await run("update dialogues set updated_at = 'today' where id = ? || '100'", userId);
      return { records: [], removedTurns: [] };
    }
    const DIALOGUE = { getByName: (id) => ({ empty: () => reach(id), undrained: () => reach(id) }) };
    const left = async () => (await run("select id from dialogues where user_id = ?", userId)).results;
    return { userId, reached, left, busyEnv: { ...env, DIALOGUE } };
  }

  test("is exported whole", async () => {
    const { userId, reached, busyEnv } = await busyAccount();
    const { dialogues } = JSON.parse((await Array.fromAsync(exportAccount(busyEnv, userId))).join(""));
    expect([dialogues.length, reached.size]).toEqual([250, 250]);
  });

  test("is deleted whole", async () => {
    const { userId, reached, left, busyEnv } = await busyAccount();
    await deleteAccount(busyEnv, userId);
    expect([await left(), reached.size]).toEqual([[], 250]);
  });

  test("is deleted with far fewer D1 statements than dialogues, since an invocation has 1,000", async () => {
    const { userId, busyEnv } = await busyAccount();
    const prepare = vi.fn((sql) => env.DB.prepare(sql));
    await deleteAccount({ ...busyEnv, DB: { prepare, batch: (statements) => env.DB.batch(statements) } }, userId);
    expect(prepare.mock.calls.length).toBeLessThan(60);
  });

  test("is deleted with a dialogue that is begun at the last moment", async () => {
    const { userId, left, busyEnv } = await busyAccount();
    const LEDGER = { getByName: () => ({ forget: () => createDialogue(env, userId, {}) }) };
    await deleteAccount({ ...busyEnv, LEDGER }, userId);
    expect(await left()).toEqual([]);
  });
});
