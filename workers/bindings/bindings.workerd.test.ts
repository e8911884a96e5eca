import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env as realEnv } from "cloudflare:workers";
import { eq, sql } from "drizzle-orm";
import { afterEach, describe, expect, it, vi } from "vitest";
import { rawHandler, rpcResult } from "../../test/fixtures/mcp-raw.ts";
import { STANDARD_TOOLS } from "../../test/fixtures/mcp-tools.ts";
import { scriptedProvider } from "../../test/fixtures/oauth-provider.ts";
import { faultyEnv, replaceBindings } from "../../test/support/faults.ts";
import { laggingKv } from "../../test/support/lagging-kv.ts";
import { signedIn } from "../../test/support/principals.ts";
import { storeUser } from "../../test/support/stored-users.ts";
import { changeServer, deleteServer, registerServer } from "../flows/servers.ts";
import { createDialogue } from "../host/database/dialogues.ts";
import { openSessions } from "../mcp/session/sessions.ts";
import { listToolbox } from "./toolbox/items.ts";
import { defaultToolboxOf } from "./toolbox/toolboxes.ts";
// The MCP client is imported up front: the test runner loads it slowly, which would count against the first
// inspection's deadline.
import "../mcp/wire/client.ts";
import { database } from "../platform/storage/database.ts";
import { runQuery } from "../platform/storage/queries.ts";
import { callTool } from "./call.ts";
import { connectionsBy, requireConnection, resolveConnections, unavailableServersBy } from "./connections.ts";
import { newestCredential, storeCredentials } from "./credentials/credentials.ts";
import { commitAccountDeletion } from "./deletion.ts";
import { startSignIn } from "./oauth/sign-in/authorize.ts";
import { findSignIn, finishSignIn } from "./oauth/sign-in/callback.ts";
import { signIns } from "./tables.ts";
import { allowTool, disconnect, putItem, removeItem } from "./toolbox/changes.ts";

const env = faultyEnv(realEnv);
const HELLO = { kind: "result", result: { isError: false, content: [{ type: "text", text: "hello" }] } };

const failing = (what: string) =>
  new Proxy(
    {},
    {
      get: () => () => {
        throw new Error(`${what} is down`);
      },
    },
  );

afterEach(() => vi.unstubAllGlobals());

/**
 * Registers a server for a new user. `fetch` is stubbed, and reaches only this test's MCP server and OAuth provider.
 */
async function server({ key = "", queryKey = "" } = {}) {
  const provider = scriptedProvider("https://provider.test");
  const mcp = rawHandler({ name: "notes", tools: STANDARD_TOOLS });
  const keys: (string | null)[] = [];
  vi.stubGlobal("fetch", async (input: Request, init: RequestInit) => {
    const request = new Request(input, init);
    if (request.url.startsWith(provider.issuer)) return provider.handle(request);
    keys.push(request.headers.get("x-key"));
    const given = new URL(request.url).searchParams.get("api_key");
    if (given && given !== queryKey) return new Response(null, { status: 401 });
    return (key ? undefined : await provider.guard(request)) ?? mcp(request);
  });
  const userId = crypto.randomUUID();
  const credentials = key ? { "x-key": key } : undefined;
  const slug = await registerServer(env, await storeUser(userId), {
    url: "https://notes.test/mcp",
    slug: userId.slice(0, 8),
    credentials,
    ...(queryKey && {
      auth: { type: "oauth", parameters: [{ name: "api_key", description: "" }] },
      credentials: { api_key: queryKey },
    }),
  });
  const connect = () => requireConnection(env, defaultToolboxOf(userId), slug);
  const credentialObject = realEnv.GRANT.getByName(`${userId}:${(await connect()).serverId}`);

  async function signIn(meanwhile = async (_state: string) => {}) {
    const page = await startSignIn(env, await connect(), { origin: "", returnTo: "/" });
    const { searchParams } = new URL((await provider.handle(new Request(page))).headers.get("location"));
    await meanwhile(searchParams.get("state"));
    return finishSignIn(env, await findSignIn(env, searchParams.get("state")), slug, searchParams);
  }
  const objectStorage = () => runInDurableObject(credentialObject, (_object, { storage }) => [...storage.kv.list()]);
  return { provider, keys, userId, slug, credentialObject, connect, signIn, objectStorage };
}

async function connectedByOAuth() {
  const made = await server();
  expect(await made.signIn()).toEqual({});
  return { ...made, connection: await made.connect() };
}

function echo(connection, tool = "echo", signal = new AbortController().signal) {
  const options = { sessions: openSessions(), signal };
  return callTool(env, connection, { tool, arguments: { text: "hello" } }, options);
}

it.each([
  [{ status: "completed", result: HELLO.result }, HELLO, []],
  [
    { status: "input_required", inputRequests: { a: { method: "elicitation/create", params: {} } } },
    { kind: "input" },
    ["tasks/cancel"],
  ],
])("a call outside a turn follows its task to the status %j", async (status, outcome, afterwards) => {
  const connection = await (await server({ key: "right" })).connect();
  const mcp = globalThis.fetch;
  const methods: string[] = [];
  vi.stubGlobal("fetch", async (input: Request, init: RequestInit) => {
    const request = new Request(input, init);
    const { id, method = "" } = await request.clone().json();
    if (!/^(tools|tasks)\//.test(method)) return mcp(request);
    methods.push(method);
    return rpcResult(id, method === "tools/call" ? { resultType: "task", taskId: "1", ...status } : status);
  });
  expect(await echo(connection)).toMatchObject(outcome);
  expect(methods).toEqual(["tools/call", "tasks/get", ...afterwards]);
});

function useLaggingKv() {
  const kv = laggingKv();
  replaceBindings({ KV: kv });
  return kv;
}

/** Expires the access tokens, and keeps the refresh that follows waiting until the returned function is called. */
function holdTokenRequests(provider) {
  let held = true;
  provider.expireAccessTokens();
  provider.script.intercept = async (path) => {
    // A promise settled by the test would resume this in the wrong I/O context.
    while (held && path === "/token") await scheduler.wait(5);
    return path === "/revoke" ? new Response() : undefined;
  };
  return () => {
    held = false;
  };
}

it("a call goes on with its credential while a store does not answer at all", async () => {
  const { connect, keys } = await server({ key: "the-key" });
  const connection = await connect();
  replaceBindings({ KV: { get: () => new Promise(() => {}) } });
  expect([await echo(connection), keys.at(-1)]).toEqual([HELLO, "the-key"]);
});

describe("refreshing", () => {
  it.each([{ blind: false }, { blind: true }])(
    "happens once for 20 dialogues under a lagging KV, %j",
    async (options) => {
      const kv = useLaggingKv();
      const { provider, userId, slug } = await connectedByOAuth();
      kv.missesNewKeys = options.blind;
      const dialogues = await Promise.all(Array.from({ length: 20 }, () => createDialogue(env, userId, {})));
      const turn = async ({ id: dialogueId }) => {
        const object = realEnv.DIALOGUE.getByName(dialogueId);
        const id = crypto.randomUUID();
        await object.start(
          { userId, dialogueId },
          { id, call: { server: slug, tool: "echo", arguments: { text: "hello" } } },
        );
        return (await object.summary(id)).records.at(-1).content[0];
      };
      for (const round of [1, 2]) {
        provider.expireAccessTokens();
        expect(await Promise.all(dialogues.map(turn))).toMatchObject(Array(20).fill(HELLO.result));
        expect(provider.refreshes()).toBe(round);
      }
      const generations = () => kv.written.filter((key) => key.startsWith("credential:"));
      await expect.poll(() => generations().map((key) => kv.stored.has(key))).toEqual([false, false, true]);
    },
  );

  it("is not needed for a 401 on an old generation", async () => {
    const { provider, connection } = await connectedByOAuth();
    provider.expireAccessTokens();
    await echo(connection);
    expect(await newestCredential(env, connection, connection.generation)).toMatchObject({ kind: "ready" });
    expect(provider.refreshes()).toBe(1);
  });

  it("does not hold up a call that is stopped, and still completes", async () => {
    const { provider, connection } = await connectedByOAuth();
    const release = holdTokenRequests(provider);
    const stop = new AbortController();
    const call = echo(connection, "echo", stop.signal);
    await expect.poll(provider.refreshes).toBe(1);
    stop.abort();
    expect(await call).toMatchObject({ result: { isError: true } });
    release();
    expect([await echo(connection), provider.refreshes()]).toEqual([HELLO, 1]);
  });

  it("goes on while KV and D1 are down, and the alarm catches them up", async () => {
    const { provider, connection, connect, credentialObject } = await connectedByOAuth();
    const restore = replaceBindings({ KV: failing("KV"), DB: failing("D1") });
    provider.expireAccessTokens();
    expect(await echo(connection)).toEqual(HELLO);
    restore();
    await runDurableObjectAlarm(credentialObject);
    expect((await connect()).generation).toBeGreaterThan(connection.generation);
    expect(await echo(await connect())).toEqual(HELLO);
    expect(provider.refreshes()).toBe(1);
    expect((await realEnv.KV.list({ prefix: `credential:${connection.holderId}` })).keys).toEqual([]);
  });

  it("is discarded when it ends after a disconnect", async () => {
    const { provider, connection, userId, slug, connect, objectStorage } = await connectedByOAuth();
    const release = holdTokenRequests(provider);
    const call = echo(connection);
    await expect.poll(provider.refreshes).toBe(1);
    await disconnect(env, null, defaultToolboxOf(userId), slug);
    release();

    expect(await call).toMatchObject({ kind: "auth" });
    expect([(await connect()).generation, await objectStorage()]).toEqual([null, []]);
    expect(provider.sent("/revoke").map(({ form }) => form.get("token"))).toContain(provider.secrets.at(-1));
  });
});

describe("a key in the query beside a sign-in", () => {
  async function connectedWithKey() {
    const made = await server({ queryKey: "right-key" });
    expect(await made.signIn()).toEqual({});
    const saveKey = (api_key) =>
      putItem(env, null, defaultToolboxOf(made.userId), made.slug, { credentials: { api_key } });
    return { ...made, saveKey };
  }

  it("is refused and asked for when it is wrong, and accepted once it is right", async () => {
    const { saveKey, connect } = await connectedWithKey();
    const reason = "key_or_sign_in_refused";
    expect((await saveKey("wrong-key")).verdict).toMatchObject({ status: "refused", problem: { reason } });
    const outcome = await echo(await connect());
    expect([outcome.kind, outcome.reason, outcome.url]).toEqual(["auth", reason, undefined]);
    expect((await saveKey("right-key")).verdict.status).toBe("accepted");
  });

  it("is kept with the new tokens when it is saved during a refresh", async () => {
    const { provider, connect } = await connectedWithKey();
    const connection = await connect();
    const release = holdTokenRequests(provider);
    const refreshing = newestCredential(env, connection, connection.generation);
    await expect.poll(provider.refreshes).toBe(1);
    await storeCredentials(env, null, connection, { parameters: { api_key: "right-key", region: "eu" } });
    release();
    expect(await refreshing).toMatchObject({ parameters: { region: "eu" } });
    expect([await echo(await connect()), provider.refreshes()]).toEqual([HELLO, 1]);
  });
});

it("a sign-in does not outlive a disconnect that comes just before its tokens are stored", async () => {
  const { provider, userId, slug, connect, credentialObject, objectStorage } = await server();
  const page = await startSignIn(env, await connect(), { origin: "", returnTo: "/" });
  const { searchParams } = new URL((await provider.handle(new Request(page))).headers.get("location"));
  const late = {
    access: (...input) => credentialObject.access(...input),
    erase: (id) => credentialObject.erase(id),
    async save(ref, changes) {
      await disconnect(env, null, defaultToolboxOf(userId), slug);
      return credentialObject.save(ref, changes);
    },
  };
  const signIn = await findSignIn(env, searchParams.get("state"));
  const result = await finishSignIn({ ...realEnv, GRANT: { getByName: () => late } }, signIn, slug, searchParams);
  expect([result, (await connect()).generation, await objectStorage()]).toEqual([{ error: "invalid_state" }, null, []]);
});

describe("a credential", () => {
  it("is read without its Durable Object, and is sealed in every store", async () => {
    const kv = useLaggingKv();
    const { provider, connection, objectStorage } = await connectedByOAuth();
    const atRest = JSON.stringify([[...kv.stored], await objectStorage(), connection]);
    for (const secret of provider.secrets) expect(atRest).not.toContain(secret);
    replaceBindings({ GRANT: failing("The CredentialObject") });
    expect(await echo(connection)).toEqual(HELLO);
  });

  it("gives an error in plain words when no store answers", async () => {
    const { connection } = await connectedByOAuth();
    replaceBindings({ KV: failing("KV"), GRANT: failing("The CredentialObject") });
    const text = expect.stringContaining("storage did not answer");
    expect(await echo(connection)).toMatchObject({ result: { isError: true, content: [{ text }] } });
  });

  it("changes and ends at once for a connection already made, though KV still serves it", async () => {
    useLaggingKv();
    const { keys, userId, slug, connect } = await server({ key: "first" });
    const connection = await connect();
    await echo(connection);
    await putItem(env, null, defaultToolboxOf(userId), slug, { credentials: { "X-Key": "second" } });
    await echo(connection);
    expect(keys.at(-1)).toBe("second");
    await disconnect(env, null, defaultToolboxOf(userId), slug);
    keys.length = 0;
    expect([await echo(connection), keys]).toMatchObject([{ kind: "auth" }, []]);
  });

  it("is not sent for another address, header or user", async () => {
    const { keys, connect } = await server({ key: "first" });
    const connection = await connect();
    keys.length = 0;
    const auth = { type: "header", headers: [{ name: "x-other", description: "" }] };
    for (const change of [{ url: "https://notes.test/other" }, { auth }, { holderId: "another" }]) {
      expect(await echo({ ...connection, ...change })).toMatchObject({ kind: "auth" });
    }
    expect(keys).toEqual([]);
  });

  it("leaves nothing behind, is not kept without an item, and never reuses a key", async () => {
    const kv = useLaggingKv();
    const { userId, slug, connect, objectStorage } = await server({ key: "first" });
    await removeItem(env, null, defaultToolboxOf(userId), slug);
    expect(await storeCredentials(env, null, await connect(), { headers: { "x-key": "second" } })).toBe(false);
    await putItem(env, null, defaultToolboxOf(userId), slug, { credentials: { "x-key": "third" } });
    await commitAccountDeletion(env, { userId, serverIds: [] }, []);
    expect([kv.stored.size, new Set(kv.written).size, await objectStorage()]).toEqual([0, 3, []]);
  });

  it("is not stored for a state that has expired", async () => {
    const { provider, signIn, connect } = await server();
    const expire = (state) =>
      database(env).update(signIns).set({ expiresAt: Date.now() }).where(eq(signIns.state, state));
    expect(await signIn(expire)).toEqual({ error: "invalid_state" });
    expect([provider.sent("/token"), (await connect()).generation]).toEqual([[], null]);
  });
});

const rowsOf = async (userId) =>
  (await realEnv.DB.prepare("select * from credentials where holder_id = ?").bind(userId).all()).results;

describe.each([
  [
    "its server's removal from the toolbox",
    (env, userId, slug) => removeItem(env, null, defaultToolboxOf(userId), slug),
  ],
  ["its server's deletion", (env, userId, slug) => deleteServer(env, slug, signedIn(userId))],
  ["its holder's deletion", (env, userId) => commitAccountDeletion(env, { userId, serverIds: [] }, [])],
])("a key that races with %s", (_name, remove) => {
  it("is not kept when it is saved just after the old one was erased, or at the end", async () => {
    const kv = useLaggingKv();
    const { userId, slug, connect, credentialObject, objectStorage } = await server({ key: "first" });
    const connection = await connect();
    const saved = [];
    const save = async () =>
      saved.push(await storeCredentials(env, null, connection, { headers: { "x-key": "late" } }));
    async function erase(id) {
      await credentialObject.erase(id);
      if (saved.length === 0) await save();
    }
    await remove({ ...realEnv, GRANT: { getByName: () => ({ erase }) } }, userId, slug);
    const kept = async () => [kv.stored.size, await objectStorage(), await rowsOf(userId)];
    expect(await kept()).toEqual([0, [], []]);
    await save();
    expect([saved, await kept()]).toEqual([
      [true, false],
      [0, [], []],
    ]);
  });
});

describe("a key that an owner gives beside a full toolbox", () => {
  async function besideFullToolbox() {
    const made = await server({ key: "first" });
    const toolbox = defaultToolboxOf(made.userId);
    await removeItem(env, null, toolbox, made.slug);
    await realEnv.DB.prepare(
      `with recursive n(i) as (select 1 union all select i + 1 from n where i < 50)
        insert into toolbox_items (toolbox_id, server_id, slug, enabled, approval, rules)
        select ?, i, 'filler-' || i, 1, 'writes', '{}' from n`,
    )
      .bind(toolbox.toolboxId)
      .run();
    await changeServer(env, made.slug, signedIn(made.userId), { credentials: { "x-key": "second" } });
    return { ...made, toolbox };
  }

  it("needs no item, and is erased by removing the server", async () => {
    const { toolbox, slug, keys, connect, objectStorage, userId } = await besideFullToolbox();
    expect(await listToolbox(env, toolbox, slug)).toEqual([]);
    expect([await echo(await connect()), keys.at(-1)]).toEqual([HELLO, "second"]);
    await removeItem(env, null, toolbox, slug);
    expect([await objectStorage(), await rowsOf(userId)]).toEqual([[], []]);
    await expect(removeItem(env, null, toolbox, slug)).rejects.toThrow("is not in your toolbox");
  });

  it("lets a tool be always allowed, in an item that can be enabled once there is room", async () => {
    const { toolbox, slug, connect } = await besideFullToolbox();
    await allowTool(env, null, await connect(), "save_note");
    expect((await connect()).asks).not.toContain("save_note");
    const enable = () => putItem(env, null, toolbox, slug, { enabled: true, approval: "never" });
    await expect(enable()).rejects.toThrow("at most 50 servers");
    expect(await listToolbox(env, toolbox, slug)).toMatchObject([{ enabled: false, approval: "writes" }]);
    await removeItem(env, null, toolbox, "filler-1");
    expect(await enable()).toMatchObject({ enabled: true, auth: "ready", tools: { save_note: "allow" } });
  });
});

describe("connections", () => {
  it("come in one round trip, from the enabled toolbox or by name, given or computed", async () => {
    const { userId, slug } = await server({ key: "first" });
    const { slug: foreign } = await server({ key: "first" });
    const slugsOf = async (selection) =>
      (await resolveConnections(env, defaultToolboxOf(userId), selection)).map((found) => found.slug);
    const prepare = vi.fn((query: string) => realEnv.DB.prepare(query));
    const restore = replaceBindings({ DB: { prepare } });
    expect([await slugsOf(null), prepare.mock.calls.length]).toEqual([[slug], 1]);
    restore();
    const slugsBy = async (selection) =>
      (await runQuery(connectionsBy(selection)(env, defaultToolboxOf(userId)))).map((found) => found.slug);
    const unavailableBy = (selection) => runQuery(unavailableServersBy(selection)(env, defaultToolboxOf(userId)));
    expect([await slugsBy(sql`select null`), await slugsOf([])]).toEqual([[slug], []]);

    await putItem(env, null, defaultToolboxOf(userId), slug, { enabled: false });
    expect([await slugsOf(null), await slugsOf([slug, foreign, slug])]).toEqual([[], [slug]]);
    expect(await slugsBy(sql`select json_array(${slug})`)).toEqual([slug]);
    expect(await unavailableBy(sql`select null`)).toEqual([]);
    expect(await unavailableBy(sql`select json_array(${slug}, ${foreign})`)).toEqual([
      { slug: foreign, explanation: expect.objectContaining({ message: `${foreign} is no longer available.` }) },
    ]);
  });

  it.each([
    ["by name", 5, 4, (slug) => sql`select json_array(${slug})`],
    ["from the toolbox", 7, 7, () => sql`select null`],
  ])("read only a few rows %s, however many others there are", async (_name, toConnect, toCheck, selectionOf) => {
    await server({ key: "first" });
    const { userId, slug } = await server({ key: "first" });
    const rowsRead = async (queryBy) =>
      (await queryBy(selectionOf(slug))(env, defaultToolboxOf(userId)).statement.all()).meta.rows_read;
    expect(await rowsRead(connectionsBy)).toBeLessThanOrEqual(toConnect);
    expect(await rowsRead(unavailableServersBy)).toBeLessThanOrEqual(toCheck);
  });

  it("ask by the item's approval and then by the tool's rule", async () => {
    const { userId, slug, connect } = await server({ key: "first" });
    const { asks } = await connect();
    expect([asks.includes("save_note"), asks.includes("echo")]).toEqual([true, false]);
    await putItem(env, null, defaultToolboxOf(userId), slug, { approval: "never", tools: { echo: "ask", add: "off" } });
    expect((await connect()).asks).toEqual(["echo"]);

    await putItem(env, null, defaultToolboxOf(userId), slug, { approval: "always" });
    for (const tool of ["echo", "add"]) await allowTool(env, null, await connect(), tool);
    const connection = await connect();
    expect(connection.asks).toEqual(connection.tools.map(({ name }) => name).filter((name) => name !== "echo"));
    expect(await echo(connection, "add")).toMatchObject({ result: { isError: true } });
  });
});
