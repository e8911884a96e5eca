import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../workers/contract/limits.ts";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { anonymousCaller, type SignedInUser, signUp, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess } from "../support/market.ts";
import { followRedirects, redirectOf } from "../support/sign-in.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { registerServer, toolboxItemOf } from "../support/toolbox.ts";
import { openDialogue, storedText } from "../support/turns.ts";

const KEY = { "x-key": "the key of this test" };

const testbed = useTestbed({}, startFaultyProduct);
let user: SignedInUser;

beforeEach(async () => {
  user = await signUp(testbed.product);
  await expectSuccess(user.post("/toolboxes", { slug: "work", name: "At work" }));
});

const at = (endpoint) => ({ url: user.url, endpoint });
const reasonOf = ({ status, body }) => [status, body.error?.reason];
const itemsOf = async (toolbox) => (await user.get(`/toolboxes/${toolbox}/servers`)).body.items;
const hasCredential = async () =>
  (await testbed.product.kvKeys()).some((key) => key.startsWith(`credential:${user.id}`));

async function toolsAt(endpoint, token) {
  return (await sendToGateway(at(endpoint), token, "tools/list")).message.result.tools.map(({ name }) => name);
}

/** Registers a server, which puts it in the default toolbox, and moves it to the toolbox `work`. */
async function addAtWork(options = {}, item = {}) {
  const server = await addServer(user, options);
  await expectSuccess(user.put(`/toolboxes/work/servers/${server.slug}`, item));
  await expectSuccess(user.delete(`/toolbox/${server.slug}`));
  return server;
}

describe("toolboxes", () => {
  test("are made, listed and changed, and the default one is always there", async () => {
    const settings = { team: null, mayChange: true, mode: "list", gatewayApproval: "client" };
    const standard = { id: "default", name: "default", ...settings, url: `${user.url}/mcp` };
    const newcomer = await signUp(testbed.product);
    expect((await newcomer.get("/toolboxes")).body.items).toEqual([standard]);
    expect(reasonOf(await newcomer.post("/toolboxes", { slug: "default" }))).toEqual([409, "toolbox_exists"]);
    expect((await newcomer.patch("/toolboxes/default", { mode: "search" })).body).toEqual({
      ...standard,
      mode: "search",
    });

    const made = await user.post("/toolboxes", { slug: "agent", gatewayApproval: "madang" });
    const agent = { id: "agent", name: "agent", ...settings, gatewayApproval: "madang", url: `${user.url}/mcp/agent` };
    expect([made.status, made.body]).toEqual([201, agent]);
    await expectSuccess(user.patch("/toolboxes/agent", { name: "에이전트" }));
    expect((await user.patch("/toolboxes/agent", {})).body).toEqual({ ...agent, name: "에이전트" });
    expect((await user.get("/toolboxes")).body.items.map(({ id }) => id)).toEqual(["default", "agent", "work"]);
    expect(reasonOf(await user.post("/toolboxes", { slug: "work" }))).toEqual([409, "toolbox_exists"]);
    expect(reasonOf(await user.post("/toolboxes", { slug: "a.b" }))).toEqual([400, "bad_slug"]);
    expect(reasonOf(await user.delete("/toolboxes/default"))).toEqual([409, "default_toolbox_stays"]);
  });

  test("are limited in number, also when many are made at once", async () => {
    const slugs = Array.from({ length: LIMITS.toolboxesPerOwner }, (_, number) => `box-${number}`);
    const answers = await Promise.all(slugs.map((slug) => user.post("/toolboxes", { slug })));
    expect(answers.filter(({ status }) => status !== 201).map(reasonOf)).toEqual(
      Array(2).fill([409, "too_many_toolboxes"]),
    );
  });

  test("each have their own rules, and share one credential until the last drops its server", async () => {
    const { slug } = await addServer(user, { key: KEY });
    const atWork = `/toolboxes/work/servers/${slug}`;
    expect(reasonOf(await user.delete(atWork))).toEqual([404, "not_in_toolbox"]);
    expect((await user.put(atWork, { tools: { add: "off" } })).body).toMatchObject({
      auth: "ready",
      tools: { add: "off" },
    });
    expect((await toolboxItemOf(user, slug)).tools).toEqual({});
    expect(await itemsOf("default")).toEqual((await user.get("/toolbox")).body.items);

    await expectSuccess(user.delete(`/toolbox/${slug}`));
    expect(reasonOf(await user.delete(`/toolbox/${slug}`))).toEqual([404, "not_in_toolbox"]);
    expect((await user.get(`${atWork}/prompts`)).status).toBe(200);
    await expectSuccess(user.put(`/toolbox/${slug}`));
    await Promise.all([atWork, `/toolbox/${slug}`].map((path) => expectSuccess(user.delete(path))));
    expect(await hasCredential()).toBe(false);
  });

  test("take their tokens, their clients and their own servers' credentials with them when deleted", async () => {
    const [only, both] = [await addAtWork({ key: KEY }), await addServer(user, { key: KEY })];
    await expectSuccess(user.put(`/toolboxes/work/servers/${both.slug}`));
    const [narrow, wide] = [await withToken(user, { toolbox: "work" }), await withToken(user, { scope: "mcp" })];
    const client = await askForConsent(at("/mcp/work"));
    const tokens = await client.approve(user);
    const exported = (await user.get("/me/export")).body;
    expect(exported.toolbox).toMatchObject([{ server: both.slug }]);
    expect(exported.toolboxes).toMatchObject([{ id: "default" }, { name: "At work", servers: [{}, {}] }]);

    await expectSuccess(user.delete("/toolboxes/work"));
    await expectSuccess(user.post("/toolboxes", { slug: "work" }));
    expect(await itemsOf("work")).toEqual([]);
    const pings = [narrow.token, tokens.access_token, wide.token].map((token) =>
      sendToGateway(at("/mcp/work"), token, "ping"),
    );
    expect((await Promise.all(pings)).map(({ status }) => status)).toEqual([401, 401, 200]);
    expect((await client.refresh(tokens.refresh_token)).error).toBe("invalid_grant");
    expect((await toolboxItemOf(user, both.slug)).auth).toBe("ready");
    expect((await user.put(`/toolbox/${only.slug}`)).body.auth).toBe("required");
  });
});

describe("a dialogue", () => {
  test('uses its toolbox\'s servers and rules, and keeps "Always allow" there', async () => {
    const [server, other] = [await addAtWork({}, { tools: { add: "off" } }), await addServer(user)];
    const requests = testbed.scriptModel(callThenReport(server.toolCall("save_note", { text: "a" })));
    const dialogue = await openDialogue(user, { toolbox: "work" });
    const [asked] = (await dialogue.turn({ text: "Save it" })).last.requests;
    expect(requests[0].tools).toContain(`${server.slug}__echo`);
    expect(requests[0].tools.filter((name) => name.endsWith("__add") || name.startsWith(other.slug))).toEqual([]);

    // The waiting turn keeps the toolbox that it began with.
    expect((await user.patch(dialogue.path, { toolbox: "default" })).body.toolbox).toBe("default");
    await dialogue.answer({ requestId: asked.id, action: "accept", always: true });
    expect(server.calls()).toMatchObject([{ name: "save_note" }]);
    expect((await itemsOf("work"))[0].tools).toEqual({ add: "off", save_note: "allow" });
    expect(await toolboxItemOf(user, server.slug)).toBeUndefined();

    const byHand = { call: { server: server.slug, tool: "add", arguments: { a: 1, b: 2 } } };
    expect((await dialogue.turn(byHand)).last.type).toBe("complete");
    await expectSuccess(user.patch(dialogue.path, { toolbox: "work" }));
    expect((await dialogue.turn(byHand)).error.reason).toBe("call_tool_not_found");
  });

  test("asks for a sign-in in mid-turn, which adds nothing to the default toolbox", async () => {
    const { url, close } = await startOAuthServer();
    onTestFinished(close);
    const slug = await registerServer(user, { url, auth: { type: "oauth" } });
    const signIn = async (address) => followRedirects(user, await redirectOf(await user.fetch(address)));
    await signIn(`/api/v1/toolboxes/work/servers/${slug}/authorize`);
    await expectSuccess(user.delete(`/toolbox/${slug}`));
    await expectSuccess(user.delete(`/toolboxes/work/servers/${slug}/credentials`));

    testbed.scriptModel(callThenReport({ name: `${slug}__echo`, arguments: { text: "signed in" } }));
    const dialogue = await openDialogue(user, { toolbox: "work" });
    const [asked] = (await dialogue.turn({ text: "Echo" })).last.requests;
    expect((await signIn(asked.url)).search).toBe("");
    const { records } = await dialogue.answer({ requestId: asked.id, action: "accept" });
    expect(storedText(records)).toBe("Results: signed in");
    expect(await itemsOf("default")).toEqual([]);
  });

  test("whose toolbox is deleted calls nothing and keeps its records, until it is given another", async () => {
    const server = await addServer(user);
    testbed.scriptModel(callThenReport(server.toolCall("save_note", { text: "a" })));
    const dialogue = await openDialogue(user, { toolbox: "work", servers: [server.slug] });
    const [asked] = (await dialogue.turn({ text: "Save it" })).last.requests;
    await expectSuccess(user.delete("/toolboxes/work"));
    expect((await dialogue.answer({ requestId: asked.id, action: "accept", always: true })).last.type).toBe("complete");
    expect(server.calls()).toEqual([]);

    const records = await dialogue.records();
    expect((await dialogue.turn({ text: "Again" })).error).toMatchObject({
      code: "conflict",
      values: { toolbox: "work" },
    });
    expect(await dialogue.records()).toEqual(records);
    expect(reasonOf(await user.patch(dialogue.path, { toolbox: "work" }))).toEqual([404, "toolbox_not_found"]);
    await expectSuccess(user.patch(dialogue.path, { title: "Still mine" }));
    await expectSuccess(user.patch(dialogue.path, { toolbox: "default" }));
    expect((await dialogue.turn({ text: "Again" })).last.requests).toHaveLength(1);
  });
});

describe("a token", () => {
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
  const listed = async () => (await user.get("/tokens")).body.items;

  test("for one toolbox finds it at /mcp, where any other token finds the default one", async () => {
    const [atWork, atHome] = [await addAtWork(), await addServer(user)];
    const [narrow, wide] = [await withToken(user, { toolbox: "work" }), await withToken(user)];
    const workTools = await toolsAt("/mcp/work/", wide.token);
    expect(workTools).toContain(`${atWork.slug}__echo`);
    expect(workTools).not.toContain(`${atHome.slug}__echo`);
    expect(await toolsAt("/mcp", narrow.token)).toEqual(workTools);
    expect(await toolsAt("/mcp", wide.token)).toEqual(workTools.map((name) => name.replace(atWork.slug, atHome.slug)));
    const { message } = await sendToGateway(user, narrow.token, "tools/call", { name: `${atHome.slug}__echo` });
    expect(message.error.message).toContain(`${user.url}/settings?toolbox=work`);
  });

  test.each([
    [{ expiresAt: "2020-01-01T00:00:00Z" }, 400, "time_in_past"],
    [{ expiresAt: "tomorrow" }, 400, "not_a_time"],
    [{ scope: "api", toolbox: "work" }, 400, "toolbox_needs_mcp_scope"],
    [{ toolbox: "missing" }, 404, "toolbox_not_found"],
  ])("with %j is refused", async (fields, ...refusal) => {
    expect(reasonOf(await user.post("/tokens", { name: "a", ...fields }))).toEqual(refusal);
  });

  test("that expires at the end of 9999, west of Greenwich, keeps a year of four digits", async () => {
    const { body } = await user.post("/tokens", { name: "a", expiresAt: "9999-12-31T23:59:59-08:00" });
    expect(body.expiresAt).toBe("9999-12-31T23:59:59.999Z");
  });

  test("that expires gives nothing that lasts longer", async () => {
    const [soon, expiresAt] = [inHours(1), inHours(2)];
    const parent = await withToken(user, { expiresAt });
    const expiryOf = async (wanted) => (await parent.post("/tokens", { name: "a", expiresAt: wanted })).body.expiresAt;
    const wanted = [undefined, null, "2999-01-01T09:00:00+09:00", soon];
    expect(await Promise.all(wanted.map(expiryOf))).toEqual([expiresAt, expiresAt, expiresAt, soon]);
    const { id } = await askForConsent(user);
    expect((await parent.post(`/gateway/requests/${id}/decision`, { decision: "approve" })).status).toBe(403);
  });

  test("shows its last use, which is stored once a minute", async () => {
    const { token } = await withToken(user, { toolbox: "work" });
    expect(await listed()).toMatchObject([{ scope: "mcp", toolbox: "work", expiresAt: null, lastUsedAt: null }]);
    const lastUse = async () => Date.parse((await listed())[0].lastUsedAt);
    const useAfter = async (ms) => {
      const before = Date.now() - ms;
      await testbed.product.query("update api_tokens set last_used_at = ? where user_id = ?", before, user.id);
      await sendToGateway(user, token, "ping");
      return before;
    };
    expect(await useAfter(1000)).toBe(await lastUse());
    const stale = await useAfter(61_000);
    await expect.poll(lastUse).toBeGreaterThan(stale + 60_000);
  });

  test("that has expired stays listed, until its room is needed", async () => {
    await testbed.product.query(
      `with recursive n(i) as (select 1 union all select i + 1 from n where i < ?2)
        insert into api_tokens (id, user_id, name, start, hash, created_at, expires_at) select ?1 || i, ?1, i, '', ?1 || i, 0, 1 from n`,
      user.id,
      LIMITS.tokensPerUser - 1,
    );
    await withToken(user);
    expect((await user.get("/tokens?limit=100")).body.items).toHaveLength(LIMITS.tokensPerUser);
    await withToken(user);
    expect(await listed()).toMatchObject([{ expiresAt: null }, { expiresAt: null }]);
  });
});

describe("an OAuth client", () => {
  test.each(["/mcp/work", "/mcp/work/{server}"])("that is given %s is granted that toolbox", async (path) => {
    const { slug } = await addAtWork();
    const serverUrl = new URL(user.url + path.replace("{server}", slug));
    const kept = {};
    const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
    const redirectUrl = "http://127.0.0.1/callback";
    const authProvider = {
      redirectUrl,
      clientMetadata: { client_name: "편집기", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
      clientInformation: () => kept.client,
      saveClientInformation: keep("client"),
      tokens: () => kept.tokens,
      saveTokens: keep("tokens"),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: keep("verifier"),
      redirectToAuthorization: keep("url"),
    };
    const client = new Client({ name: "test", version: "1" });
    onTestFinished(() => client.close());
    const connect = () => client.connect(new StreamableHTTPClientTransport(serverUrl, { authProvider }));
    await expect(connect()).rejects.toThrow("Unauthorized");
    const page = await redirectOf(await anonymousCaller(user).fetch(kept.url.href));
    const consent = `/gateway/requests/${page.searchParams.get("request")}`;
    expect((await user.get(consent)).body.toolbox).toEqual({ id: "work", name: "At work" });
    const { url } = await expectSuccess(user.post(`${consent}/decision`, { decision: "approve" }));
    await auth(authProvider, { serverUrl, authorizationCode: new URL(url).searchParams.get("code") });
    expect(await auth(authProvider, { serverUrl }), "a refresh").toBe("AUTHORIZED");

    await connect();
    expect((await client.listTools()).tools).toContainEqual(
      expect.objectContaining({ name: expect.stringMatching(/echo$/) }),
    );
    expect(await toolsAt("/mcp", kept.tokens.access_token)).toContain(`${slug}__echo`);
    expect((await user.get("/gateway/clients")).body.items).toMatchObject([{ name: "편집기", toolbox: "work" }]);
  });

  test("cannot be granted a toolbox that the user lacks, or refresh its way into another", async () => {
    const lacking = `/gateway/requests/${(await askForConsent(at("/mcp/home"))).id}`;
    expect((await user.get(lacking)).body.toolbox).toEqual({ id: "home", name: null });
    expect(reasonOf(await user.post(`${lacking}/decision`, { decision: "approve" }))).toEqual([
      404,
      "toolbox_not_found",
    ]);
    expect((await user.post(`${lacking}/decision`, { decision: "deny" })).body.url).toContain("access_denied");

    const client = await askForConsent(at("/mcp/work"));
    const { refresh_token, resource } = await client.approve(user);
    expect(resource).toBe(`${user.url}/mcp/work`);
    for (const other of [`${user.url}/mcp/default`, "https://elsewhere.example/mcp/work"]) {
      expect((await client.refresh(refresh_token, { resource: other })).error).toBe("invalid_target");
    }
    expect((await client.refresh(refresh_token)).access_token).toBeDefined();
  });
});

test("a released route names the fields that it ignored, and a new one refuses them", async () => {
  const ignored = ({ status, headers }) => [status, headers.get("madang-ignored-fields")];
  expect(ignored(await user.post("/tokens", { name: "a" }))).toEqual([201, null]);
  expect(ignored(await user.post("/tokens", { name: "a", expires: 1, "범위\n": 2 }))).toEqual([
    201,
    "expires, %EB%B2%94%EC%9C%84%0A",
  ]);
  testbed.scriptModel(() => "Hello");
  const { response, all } = await (await openDialogue(user)).streamTurn({ text: "Hi", stream: true });
  expect([...ignored(response), (await all()).at(-1).type]).toEqual([200, "stream", "complete"]);

  const refused = await user.post("/toolboxes", { slgu: "home" });
  expect([refused.status, refused.body.error.details]).toMatchObject([
    400,
    [{ field: "slgu", reason: "unknown_fields" }],
  ]);
});
