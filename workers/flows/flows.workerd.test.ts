import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rawHandler } from "../../test/fixtures/mcp-raw.ts";
import { replaceBindings } from "../../test/support/faults.ts";
import { signedIn } from "../../test/support/principals.ts";
import { storeUser } from "../../test/support/stored-users.ts";
import { requireConnection } from "../bindings/connections.ts";
import { eraseOrphanedCredentials } from "../bindings/credentials/erasure.ts";
import { lookUpCredential } from "../bindings/endpoint.ts";
import { allowTool, putItem } from "../bindings/toolbox/changes.ts";
import { listToolbox } from "../bindings/toolbox/items.ts";
import { defaultToolboxOf } from "../bindings/toolbox/toolboxes.ts";
import { createDialogue } from "../host/database/dialogues.ts";
import { listOwnServers } from "../registry/listings/market.ts";
import { WEATHER_KEY } from "../samples/listings.ts";
// These are loaded here, so that the time Vite takes to transform them does not count against a handshake.
import "../samples/weather.ts";
import "../mcp/wire/client.ts";
import { deleteAccount, exportAccount } from "./accounts.ts";
import { deleteServer, registerServer } from "./servers.ts";

const owner = await storeUser("owner");
const input = {
  url: `${env.PUBLIC_URL}/samples/weather/mcp`,
  credentials: { [WEATHER_KEY.header]: WEATHER_KEY.value },
};

test("a registration whose key cannot be kept leaves nothing behind", async () => {
  const GRANT = { getByName: () => ({ save: () => Promise.reject(new Error("The object is down")) }) };
  await expect(registerServer({ ...env, GRANT }, owner, input)).rejects.toThrow("The object is down");
  expect([
    (await listOwnServers(env, owner, { limit: 50 })).items,
    await listToolbox(env, defaultToolboxOf(owner.user.id)),
  ]).toEqual([[], []]);

  expect(await registerServer(env, owner, input)).toBe("weather");
  expect(await listToolbox(env, defaultToolboxOf(owner.user.id))).toMatchObject([{ server: "weather", auth: "ready" }]);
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

  test("calls a bounded number of credential objects, and the sweeps call the rest", async () => {
    await publish("popular");
    await run(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 1100)
      insert into credentials (holder_id, server_id, generation)
      select 'fan-' || i, id, 1 from n, servers where slug = 'popular'`);
    const erased = [];
    async function erase({ userId, serverId }) {
      erased.push(userId);
      await run("update credentials set generation = null where holder_id = ? and server_id = ?", userId, serverId);
    }
    const counting = { ...env, GRANT: { getByName: () => ({ erase }) } };
    const countErased = () => erased.splice(0).length;

    await deleteServer(counting, "popular", owner);
    expect(countErased(), "with the owner's").toBe(501);
    for (const expected of [500, 100, 0]) {
      await eraseOrphanedCredentials(counting);
      expect(countErased()).toBe(expected);
    }
  });

  test.each([
    ["swept", () => eraseOrphanedCredentials(env)],
    ["added", (slug) => putItem(env, null, defaultToolboxOf(slug), slug, {})],
    [
      "allowed",
      async (slug) => allowTool(env, null, await requireConnection(env, defaultToolboxOf(slug), slug), "tool"),
    ],
  ])("ends the use of a credential that it could not erase, which goes when its slug is %s", async (slug, later) => {
    const userId = slug;
    await storeUser(userId);
    await publish(slug);
    await putItem(env, null, defaultToolboxOf(userId), slug, { credentials: input.credentials });
    const running = await requireConnection(env, defaultToolboxOf(userId), slug);
    const down = { erase: () => Promise.reject(new Error("The object is down")) };
    const GRANT = { getByName: (name) => (name.startsWith(userId) ? down : env.GRANT.getByName(name)) };
    await deleteServer({ ...env, GRANT }, slug, owner);
    expect([await lookUpCredential(env, running), await keysOf(userId)]).toEqual([
      { kind: "missing" },
      [expect.anything()],
    ]);

    await publish(slug);
    await later(slug);
    expect(await keysOf(userId)).toEqual([]);
  });

  test("leaves no credential behind for a user who then registers its slug", async () => {
    const nextOwner = await storeUser("heir");
    await publish("freed");
    await putItem(env, null, defaultToolboxOf(nextOwner.user.id), "freed", { credentials: input.credentials });
    const down = { erase: () => Promise.reject(new Error("The object is down")) };
    const GRANT = { getByName: (name) => (name.startsWith(nextOwner.user.id) ? down : env.GRANT.getByName(name)) };
    await deleteServer({ ...env, GRANT }, "freed", owner);
    expect(await keysOf(nextOwner.user.id)).toHaveLength(1);

    const auth = { type: "header", headers: [{ name: WEATHER_KEY.header, description: "" }] };
    await registerServer(env, nextOwner, { url: input.url, slug: "freed", auth });
    expect(await keysOf(nextOwner.user.id)).toEqual([]);
  });
});

test("a turn that begins while its dialogue drains to be deleted is stopped", async () => {
  const [called, answer, writable] = Array.from({ length: 3 }, () => Promise.withResolvers());
  function run() {
    called.resolve();
    return answer.promise;
  }
  const mcp = rawHandler({ name: "slow", tools: [{ name: "wait", inputSchema: { type: "object" }, run }] });
  vi.stubGlobal("fetch", (input, init) => mcp(new Request(input, init)));
  onTestFinished(vi.unstubAllGlobals);
  const server = await registerServer(env, owner, { url: "https://slow.test/mcp" });
  const key = { userId: owner.user.id, dialogueId: (await createDialogue(env, owner.user.id, { servers: [] })).id };
  async function batch(statements) {
    if (statements.some(({ statement }) => !statement.startsWith("select"))) await writable.promise;
    return env.DB.batch(statements);
  }
  replaceBindings({ DB: { prepare: (sql) => env.DB.prepare(sql), batch } });

  const { last } = await runInDurableObject(env.DIALOGUE.getByName(key.dialogueId), async (object) => {
    await object.start(key, { id: "undrained", text: "Hello" });
    await object.summary("undrained");
    const emptied = object.empty();
    await object.start(key, { id: "late", call: { server, tool: "wait", arguments: {} } });
    const ended = object.summary("late");
    await called.promise;
    writable.resolve();
    await emptied;
    answer.resolve({ content: [] });
    return ended;
  });
  expect(last).toMatchObject({ turnId: "late", reason: "stopped" });
});

describe("an account of 250 dialogues, whose oldest is used while it is being paged through,", () => {
  /** The Durable Objects are fakes, so that the oldest dialogue is used exactly after the first page has been read. */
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
    const contacted = new Set();
    const undrained = new Map();
    async function contact(id) {
      if (contacted.add(id).size === 1)
        await run("update dialogues set updated_at = 'today' where id = ? || '100'", userId);
      return { records: [], removedTurns: [], ...undrained.get(id) };
    }
    const DIALOGUE = { getByName: (id) => ({ empty: () => contact(id), undrained: () => contact(id) }) };
    const left = async () => (await run("select id from dialogues where user_id = ?", userId)).results;
    const prepare = vi.fn((sql) => env.DB.prepare(sql));
    const DB = { prepare, batch: (statements) => env.DB.batch(statements) };
    return {
      userId,
      reached: contacted,
      undrained,
      left,
      statements: prepare.mock.calls,
      busyEnv: { ...env, DIALOGUE, DB },
    };
  }

  /** Adds a record, in a turn of its own, to each of the oldest dialogues. Its id is `<dialogue number>.<position>`. */
  const addRecords = (userId, { position, dialogues, characters = 0 }) =>
    run(
      `insert into records (dialogue_id, position, id, turn_id, role, created_at, folded_text, content)
        select id, ?2, substr(id, -3) || '.' || ?2, 'turn ' || ?2, 'user', '', '',
          json_array(json_object('type', 'text', 'text', hex(zeroblob(?4 / 2))))
        from dialogues where user_id = ?1 order by created_at limit ?3`,
      ...[userId, position, dialogues, characters].map(String),
    );

  test("is exported whole, with what has not reached D1, in far fewer statements than dialogues", async () => {
    const { userId, undrained, statements, busyEnv } = await busyAccount();
    for (const position of [2, 1]) await addRecords(userId, { position, dialogues: 249 });
    undrained.set(`${userId}101`, { records: [{ position: 3, id: "101.3", content: [] }] });
    undrained.set(`${userId}102`, { removedTurns: ["turn 2"] });

    const { dialogues } = JSON.parse((await Array.fromAsync(exportAccount(busyEnv, userId))).join(""));
    const expected = Array.from({ length: 250 }, (_, at) => [`${100 + at}.1`, `${100 + at}.2`]);
    Object.assign(expected, { 1: ["101.1", "101.2", "101.3"], 2: ["102.1"], 249: [] });
    expect(dialogues.map(({ records }) => records.map(({ id }) => id))).toEqual(expected);
    expect(dialogues[0].records[0]).toEqual({ ...dialogues[1].records[0], id: "100.1" });
    expect(statements.length).toBeLessThan(60);
  });

  test("is exported a few megabytes at a time", async () => {
    const { userId, reached: contacted, busyEnv } = await busyAccount();
    await addRecords(userId, { position: 1, dialogues: 6, characters: 1_500_000 });
    const readAhead = [];
    for await (const piece of exportAccount(busyEnv, userId))
      if (piece.length > 1_000_000) readAhead.push(contacted.size);
    expect(readAhead).toEqual([2, 2, 4, 4, 104, 104]);
  });

  test("is deleted whole", async () => {
    const { userId, reached: contacted, left, busyEnv } = await busyAccount();
    await deleteAccount(busyEnv, signedIn(userId), userId);
    expect([await left(), contacted.size]).toEqual([[], 250]);
  });

  test("is deleted with far fewer D1 statements than dialogues, since an invocation has 1,000", async () => {
    const { userId, statements, busyEnv } = await busyAccount();
    await deleteAccount(busyEnv, signedIn(userId), userId);
    expect(statements.length).toBeLessThan(100);
  });

  test("is deleted with a dialogue that is begun at the last moment", async () => {
    const { userId, left, busyEnv } = await busyAccount();
    const forget = vi.fn().mockImplementationOnce(() => createDialogue(env, userId, {}));
    const LEDGER = { getByName: () => ({ forget }) };
    await deleteAccount({ ...busyEnv, LEDGER }, signedIn(userId), userId);
    expect(await left()).toEqual([]);
  });
});

describe("deleting an account", () => {
  async function accountWithDialogue(role) {
    const userId = crypto.randomUUID();
    await run(
      "insert into users (id, name, email, email_verified, role, created_at, updated_at) values (?1, '', ?1, 0, ?2, 0, 0)",
      userId,
      role,
    );
    await createDialogue(env, userId, { servers: [] });
    const count = async (table, column) =>
      (await run(`select 1 from ${table} where ${column} = ?`, userId)).results.length;
    return {
      userId,
      left: async () => ({ users: await count("users", "id"), dialogues: await count("dialogues", "user_id") }),
    };
  }

  test("refuses the last admin before anything of theirs is deleted", async () => {
    await accountWithDialogue("user");
    const { userId, left } = await accountWithDialogue("admin");
    await expect(deleteAccount(env, signedIn(userId), userId)).rejects.toThrow("The last admin");
    expect(await left()).toEqual({ users: 1, dialogues: 1 });
  });

  test("keeps the user until all that is outside D1 is gone, so that they can try again", async () => {
    const { userId, left } = await accountWithDialogue("user");
    const LEDGER = { getByName: () => ({ forget: () => Promise.reject(new Error("The object is down")) }) };
    await expect(deleteAccount({ ...env, LEDGER }, signedIn(userId), userId)).rejects.toThrow("The object is down");
    expect((await left()).users).toBe(1);
    await deleteAccount(env, signedIn(userId), userId);
    expect(await left()).toEqual({ users: 0, dialogues: 0 });
  });
});
