import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type McpServerOptions, STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { publish, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { callByHand, registerServer, toolboxItemOf } from "../support/toolbox.ts";

const KEY = { "X-Api-Key": "key-of-the-fixture", "X-Team": "team-of-the-fixture" };

let product: Product;
let admin: SignedInUser;

beforeAll(async () => {
  product = await startProduct({ TOOL_TIMEOUT_MS: "4000" });
  admin = await signUpAdmin(product);
});
afterAll(() => product.stop());

/** Registers a server for a new owner. */
async function registerForNewOwner(options: McpServerOptions = {}) {
  const [mcp, owner] = await Promise.all([startMcpServerForTest(options), signUp(product)]);
  const slug = await registerServer(owner, {
    url: mcp.url,
    description: "A server for tests.",
    credentials: options.key,
  });
  return { mcp, owner, slug, path: `/toolbox/${slug}` };
}

/** Publishes a server, and adds it to the toolbox of a second user. */
async function publishForNewUser(options: McpServerOptions = {}) {
  const [server, user] = await Promise.all([registerForNewOwner(options), signUp(product)]);
  await publish(server.owner, admin, server.slug);
  expect((await user.put(server.path, {})).status).toBe(200);
  return { ...server, user };
}

describe("a binding", () => {
  it("starts with the defaults, keeps what a change leaves out, and merges rules", async () => {
    const { owner, slug, path } = await registerForNewOwner();
    expect(await toolboxItemOf(owner, slug)).toMatchObject({
      enabled: true,
      auth: "ready",
      approval: "writes",
      tools: {},
    });

    await owner.put(path, { enabled: false, approval: "never", tools: { echo: "off", add: "ask" } });
    const { body } = await owner.put(path, { tools: { add: null, 'a."b"': "allow" } });
    expect(body).toMatchObject({ enabled: false, approval: "never" });
    expect(body.tools).toEqual({ echo: "off", 'a."b"': "allow" });
  });

  it("loses no rule when changes come together", async () => {
    const { owner, slug, path } = await registerForNewOwner();
    await Promise.all(["a", "b", "c", "d"].map((name) => owner.put(path, { tools: { [name]: "off" } })));
    expect(Object.keys((await toolboxItemOf(owner, slug)).tools).sort()).toEqual(["a", "b", "c", "d"]);
  });

  it.each(["echo", "__proto__", "constructor"])("never calls a tool named %s that is off", async (name) => {
    const { mcp, owner, slug, path } = await registerForNewOwner({
      kind: "raw",
      tools: [{ name, inputSchema: { type: "object" } }],
    });
    expect((await callByHand(owner, slug, name)).result.isError).toBe(false);
    await owner.put(path, { tools: { [name]: "off" } });
    await expect(callByHand(owner, slug, name)).rejects.toThrow("switched off");
    expect(mcp.calls()).toHaveLength(1);
  });

  it("names a bad field and stores nothing", async () => {
    const { owner, slug, path } = await registerForNewOwner();
    for (const [changes, named] of [
      [{ tools: { echo: "maybe" } }, "tools.echo"],
      [{ tools: ["echo"] }, "tools"],
      [{ tools: null }, "tools"],
      [{ approval: "sometimes" }, "approval"],
      [{ credentials: KEY }, "takes no headers"],
    ] as const) {
      const { status, body } = await owner.put(path, { enabled: false, ...changes });
      expect([status, body.error.message]).toEqual([400, expect.stringContaining(named)]);
    }
    expect(await toolboxItemOf(owner, slug)).toMatchObject({ enabled: true });
  });

  it("cannot be made to another user's draft", async () => {
    const { path } = await registerForNewOwner();
    const other = await signUp(product);
    const answers = await Promise.all([
      other.put(path, {}),
      other.delete(path),
      other.delete(`${path}/credentials`),
      other.get(`${path}/authorize`),
      other.get(`${path}/resources`),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
    expect((await anonymousCaller(product).get("/toolbox")).status).toBe(401);
  });

  it("is one of at most 50, however many are added at once", async () => {
    const { mcp, owner } = await registerForNewOwner({ kind: "raw", tools: [] });
    const slugs = Array.from({ length: 52 }, (_, index) => `many-${index}`);
    await Promise.all(slugs.map((slug) => registerServer(owner, { url: mcp.url, slug })));
    const bound = async () => (await owner.get("/toolbox?limit=100")).body.items.map((item) => item.server);
    const inside = await bound();
    expect(inside).toHaveLength(50);

    await owner.delete(`/toolbox/${inside.at(-1)}`);
    const outside = slugs.filter((slug) => !inside.includes(slug));
    const answers = await Promise.all(outside.map((slug) => owner.put(`/toolbox/${slug}`, {})));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect(answers.find(({ status }) => status === 409)?.body.error.message).toContain("50");
    expect((await owner.put(`/toolbox/${inside[0]}`, { enabled: false })).status).toBe(200);
  });

  it("says why its server went away, and is not carried over to a new server with the same slug", async () => {
    const { mcp, owner, user, slug, path } = await publishForNewUser();
    await owner.delete(`/servers/${slug}`);
    expect(await toolboxItemOf(owner, slug)).toBeUndefined();
    await registerServer(owner, { url: mcp.url, slug, description: "Another server." });
    await publish(owner, admin, slug);

    const gone = { unavailable: { reason: "deleted", message: `${slug} was deleted by its owner.` } };
    expect((await user.post("/toolbox/refresh")).body.items).toMatchObject([{ ...gone, online: false }]);
    expect((await user.put(path, {})).body).toMatchObject({ unavailable: null, toolCount: STANDARD_TOOLS.length });
    expect((await user.delete(path)).status).toBe(204);
    expect((await user.get("/toolbox")).body.items).toEqual([]);
  });
});

describe("keys", () => {
  it("are each user's own, and a call waits for them", async () => {
    const { mcp, user, slug, path } = await publishForNewUser({ key: KEY });
    expect(await toolboxItemOf(user, slug)).toMatchObject({ auth: "required", authType: "header" });
    const call = await callByHand(user, slug);
    expect(call.request).toMatchObject({ kind: "auth", message: expect.stringContaining("needs your key") });
    expect(call.request.url).toBeUndefined();
    expect(mcp.calls()).toEqual([]);

    const saved = await user.put(path, { credentials: { "x-api-key": KEY["X-Api-Key"], "X-TEAM": KEY["X-Team"] } });
    expect(saved.body.auth).toBe("ready");
    expect((await call.accept()).text).toBe("hello");
    const visible = JSON.stringify([saved, await user.get(`${call.dialogue}/trace`), product.log()]);
    for (const secret of Object.values(KEY)) expect(visible).not.toContain(secret);
  });

  it("are refused with the name of each header that is missing or unknown", async () => {
    const { user, path } = await publishForNewUser({ key: KEY });
    const { status, body } = await user.put(path, { credentials: { "X-Api-Key": "a", "X-Other": "b" } });
    expect(status).toBe(400);
    expect(body.error.message).toMatch(/X-Other is not a header of this server, and x-team is missing/i);
  });

  it("read as a key problem when they are wrong", async () => {
    const { user, slug, path } = await publishForNewUser({ key: KEY });
    await user.put(path, { credentials: { ...KEY, "X-Api-Key": "a-wrong-key" } });
    const { request } = await callByHand(user, slug);
    expect(request.message).toContain("refused your key");
    expect(request.message).not.toMatch(/oauth|sign/i);
    const [item] = (await user.post("/toolbox/refresh")).body.items;
    expect(item).toMatchObject({ online: true, problem: { code: "auth_rejected" } });
  });

  it("do not follow a server to a new address, not even the owner's", async () => {
    const { owner, user, slug, path } = await publishForNewUser({ key: KEY });
    await user.put(path, { credentials: KEY });
    const moved = await startMcpServerForTest();
    await owner.patch(`/servers/${slug}`, { url: moved.url });
    expect((await toolboxItemOf(owner, slug)).auth).toBe("required");
    expect((await callByHand(user, slug)).text).toBe("hello");

    await publish(owner, admin, slug);
    for (const caller of [owner, user]) {
      expect((await callByHand(caller, slug)).request.kind).toBe("auth");
      await caller.post("/toolbox/refresh");
    }
    expect(JSON.stringify(moved.requests)).not.toContain(KEY["X-Api-Key"]);
  });

  it("are erased by a disconnect, which keeps the settings, and by removing the binding", async () => {
    const { owner, slug, path } = await registerForNewOwner({ key: KEY });
    await owner.put(path, { approval: "never" });
    expect((await owner.delete(`${path}/credentials`)).status).toBe(204);
    expect(await toolboxItemOf(owner, slug)).toMatchObject({ auth: "required", approval: "never" });

    await owner.put(path, { credentials: KEY });
    await owner.delete(path);
    expect((await owner.put(path, {})).body).toMatchObject({ auth: "required", approval: "writes" });
    expect((await callByHand(owner, slug)).request.kind).toBe("auth");
  });

  it("are for the owner to declare when an open server starts to want one", async () => {
    const { mcp, owner, slug } = await registerForNewOwner();
    mcp.options.key = KEY;
    const { result, text } = await callByHand(owner, slug);
    expect([result.isError, text]).toEqual([true, expect.stringContaining("Its owner needs to add the header")]);
    expect(result.problem).toBe("auth_required");
  });
});

describe("a refresh", () => {
  it("gives the owner a new revision, and changes no tool for anyone else", async () => {
    const { mcp, owner, user, slug } = await publishForNewUser();
    mcp.options.tools = STANDARD_TOOLS.slice(0, 1);
    const [unchanged] = (await user.post("/toolbox/refresh")).body.items;
    expect(unchanged).toMatchObject({ online: true, problem: null, toolCount: STANDARD_TOOLS.length });
    expect((await owner.get(`/servers/${slug}`)).body.revision).toBe(1);

    expect((await owner.post("/toolbox/refresh")).body.items).toMatchObject([{ online: true, toolCount: 1 }]);
    expect((await owner.get(`/servers/${slug}`)).body.revision).toBe(2);
    expect((await toolboxItemOf(user, slug)).toolCount).toBe(STANDARD_TOOLS.length);
  });

  it("gives each server's own state, whatever the others do", async () => {
    const owner = await signUp(product);
    const [fine, closed, stalled] = await Promise.all([
      startMcpServerForTest(),
      startMcpServerForTest(),
      startMcpServerForTest(),
    ]);
    for (const [slug, { url }] of Object.entries({ fine, closed, stalled })) await registerServer(owner, { url, slug });
    await closed.close();
    stalled.options.intercept = () => new Promise(() => {});

    expect((await owner.post("/toolbox/refresh")).body.items).toMatchObject([
      { server: "closed", online: false, problem: { code: "unreachable" } },
      { server: "fine", online: true, problem: null },
      { server: "stalled", online: false, problem: { code: "timeout" } },
    ]);
    expect((await owner.get("/servers/closed")).body.health.online).toBe(false);
    const calls = await Promise.all([callByHand(owner, "closed"), callByHand(owner, "stalled")]);
    expect(calls.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^Could not connect.*the tool may have run/),
      expect.stringContaining("4 seconds"),
    ]);
  });
});

describe.each(["modern", "session", "sse"] as const)("a %s server's resources and prompts", (kind) => {
  it("are read with the user's key", async () => {
    const { owner, slug, path } = await registerForNewOwner({ kind, key: KEY });
    expect((await toolboxItemOf(owner, slug)).offers).toEqual({ resources: true, prompts: true });
    const listed = (await owner.get(`${path}/resources`)).body;
    expect(listed).toMatchObject({ resources: [{ uri: "note://welcome" }], templates: [{ name: "note" }] });
    const read = await owner.post(`${path}/resources/read`, { uri: "note://welcome" });
    expect(read.body.contents).toMatchObject([{ text: "The text of note://welcome" }]);
    expect((await owner.get(`${path}/prompts`)).body.prompts).toMatchObject([{ name: "greet" }]);
    const filled = await owner.post(`${path}/prompts/get`, { name: "greet", arguments: { who: "민지" } });
    expect(filled.body.messages[0].content.text).toContain("민지");

    await owner.delete(`${path}/credentials`);
    expect(await owner.get(`${path}/prompts`)).toMatchObject({
      status: 422,
      body: { error: { code: "auth_required" } },
    });
  });
});
