import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { requireConnection } from "../bindings/connections.ts";
import { forgetOrphans } from "../bindings/erasure.ts";
import { listToolbox } from "../bindings/items.ts";
import { accessOf } from "../bindings/reach.ts";
import { allowTool, putBinding } from "../bindings/toolbox.ts";
import { listOwn } from "../registry/market.ts";
import { WEATHER_KEY } from "../samples/listings.ts";
// Loaded here, so that the time Vite takes to transform it does not count against a handshake.
import "../samples/weather.ts";
import "../mcp/wire/client.ts";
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
