import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { Server } from "../../workers/contract/market/servers.ts";
import { d1File } from "../bench/stores.ts";
import { rpcError, rpcResult } from "../fixtures/mcp-raw.ts";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { startScenarioServer } from "../fixtures/scenario-server/server.ts";
import { anonymousCaller, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { callByHand } from "../support/toolbox.ts";

const product = await startProduct({ SIGNUP: "open" });
afterAll(product.stop);
const [reviewer, owner, user] = [await signUpAdmin(product), await signUp(product), await signUp(product)];

const [echo, add] = STANDARD_TOOLS;
const URI = "ui://board/view.html";
const CSP = { connectDomains: ["https://api.example.com"] };
const withApp = (uri = URI, tool = echo) => ({ ...tool, _meta: { ui: { resourceUri: uri } } });
const appOf = (text: string, csp: object = CSP) => ({ text, _meta: { ui: { csp, prefersBorder: true } } });
const board = (options = {}) => ({
  tools: [withApp()],
  prompts: [{ name: "greet", description: "Greets a quokka.", icons: [{ src: "data:," }] }],
  apps: { [URI]: appOf("<p>First</p>\n") },
  ...options,
});

const read = (caller, path: string) => expectSuccess(caller.get(path));
const pagePath = (slug: string, query = "") => `/apps/${slug}?uri=${URI}${query}`;
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const refresh = (path: string) => expectSuccess(owner.post(`${path}/refresh`));

/** Runs a statement on the product's own database. */
function inDatabase(sql: string, ...values: string[]) {
  const database = new DatabaseSync(d1File(product), { timeout: 5000 });
  const rows = database.prepare(sql).all(...values);
  database.close();
  return rows;
}

/** All that a user gets of a server's prompts, templates and app, by each path. */
async function servedTo(caller, slug: string) {
  const { contents } = await expectSuccess(caller.post(`/toolbox/${slug}/resources/read`, { uri: URI }));
  return {
    prompts: (await read(caller, `/toolbox/${slug}/prompts`)).prompts.map(({ description }) => description),
    templates: (await read(caller, `/toolbox/${slug}/resources`)).templates.map(({ name }) => name),
    resource: contents[0].text,
    page: await read(caller, pagePath(slug)),
    newPrompt: (await caller.post(`/toolbox/${slug}/prompts/get`, { name: "new", arguments: { who: "me" } })).status,
  };
}

test.each(["modern", "session"])(
  "a %s server changes its app and a prompt after approval, and others get the old ones until that is approved",
  async (kind) => {
    const { mcp, slug, path, server } = await registerDraft(owner, board({ kind }));
    const hash = createHash("sha256").update("<p>First</p>\n").digest("hex");
    expect(Server.parse(server)).toMatchObject({
      prompts: board().prompts,
      resourceTemplates: [{ uriTemplate: "note://{name}" }],
      apps: [{ uri: URI, hash, csp: CSP }],
    });
    await publish(owner, reviewer, slug);
    const first = { prompts: ["Greets a quokka."], templates: ["note"], newPrompt: 422 };
    const old = { ...first, resource: "<p>First</p>\n", page: "<p>First</p>\n" };
    const second = { prompts: ["Greets a wombat.", "New."], templates: ["memo"], newPrompt: 200 };
    const changed = { ...second, resource: "<p>Second</p>\n", page: "<p>Second</p>\n" };

    Object.assign(mcp.options, {
      prompts: [
        { ...board().prompts[0], description: "Greets a wombat." },
        { name: "new", description: "New." },
      ],
      resourceTemplates: [{ uriTemplate: "memo://{id}", name: "memo" }],
      apps: { [URI]: appOf("<p>Second</p>\n", { connectDomains: ["https://other.example.com"] }) },
    });
    expect([await servedTo(user, slug), await servedTo(owner, slug)]).toEqual([old, old]);
    await product.runScheduled();
    expect((await read(user, path)).health.drifted).toBe(true);

    expect((await refresh(path)).revision).toBe(2);
    const { id } = await expectSuccess(owner.post(`${path}/review`));
    expect([await servedTo(user, slug), await servedTo(owner, slug)]).toEqual([old, changed]);
    expect((await user.get(pagePath(slug, "&revision=2"))).status).toBe(404);
    expect(await read(reviewer, pagePath(slug, "&revision=2"))).toBe(changed.page);
    const { diff } = await read(reviewer, `/reviews/${id}`);
    const summaryOf = (items) => items.map(({ name, change }) => `${name} ${change}`);
    expect([diff.tools, diff.prompts, diff.resourceTemplates, diff.apps].map(summaryOf)).toEqual([
      [],
      ["greet changed", "new added"],
      ["memo://{id} added", "note://{name} removed"],
      [`${URI} changed`],
    ]);
    expect(diff.apps[0].fields.map(({ field }) => field)).toEqual(["hash", "csp", "bytes", "html"]);

    await expectSuccess(reviewer.post(`/reviews/${id}/decision`, { decision: "approve" }));
    expect(await servedTo(user, slug)).toEqual(changed);
    expect((await read(user, path)).health.drifted).toBe(false);
    expect(JSON.stringify(await read(anonymousCaller(product), `${path}/revisions/2/diff`))).not.toContain("Second");
    await expectSuccess(owner.delete(path));
  },
);

test("an inspection reads the older spelling, a blob, and settings that are only in the list of resources", async () => {
  const intercept = ({ rpc }) =>
    rpc?.method === "resources/list"
      ? rpcResult(rpc.id, { resources: [{ uri: URI, name: "view", _meta: { ui: { csp: CSP } } }] })
      : undefined;
  const tools = [{ ...echo, _meta: { "ui/resourceUri": URI } }];
  const apps = { [URI]: { blob: Buffer.from("<p>마당</p>").toString("base64") } };
  const { mcp, slug } = await registerDraft(owner, board({ tools, apps, intercept }));
  const inspection = await expectSuccess(owner.post("/inspections", { url: mcp.url }));
  expect(inspection).toMatchObject({ prompts: [{ name: "greet" }], apps: [{ uri: URI, csp: CSP }] });
  const { contents } = await expectSuccess(owner.post(`/toolbox/${slug}/resources/read`, { uri: URI }));
  expect(contents).toEqual([
    { uri: URI, mimeType: "text/html;profile=mcp-app", text: "<p>마당</p>", _meta: { ui: { csp: CSP } } },
  ]);
});

test("the owner's key, which a server has written into its app's blob, is not pinned for other users", async () => {
  const apps = { [URI]: { blob: btoa("<p data-key='owners-own-key'>") } };
  const auth = { type: "header", headers: [{ name: "X-Key" }] };
  const { slug, path } = await registerDraft(owner, board({ apps }), {
    auth,
    credentials: { "X-Key": "owners-own-key" },
  });
  await publish(owner, reviewer, slug);
  expect(await read(user, pagePath(slug))).toBe("<p data-key='[masked]'>");
  await expectSuccess(owner.delete(path));
});

test("search finds a server by its prompts, templates and apps", async () => {
  const resourceTemplates = [{ uriTemplate: "ledger://{id}", name: "numbat" }];
  const { slug } = await registerDraft(owner, board({ resourceTemplates }));
  const found = async (query: string) => (await read(owner, `/servers?${query}`)).items.map((item) => item.slug);
  expect(await found("mine=true&q=numbat")).toEqual([slug]);
  await publish(owner, reviewer, slug);
  for (const word of ["quokka", "numbat", "board"]) expect(await found(`q=${word}`), word).toEqual([slug]);
});

describe("an app's page", () => {
  test("is sandboxed, reaches only the valid domains that it declared, and needs a sign-in on Madang's own site", async () => {
    const csp = {
      connectDomains: ["https://api.example.com", "*", "https://a.example; script-src *", "'self'"],
      resourceDomains: ["https://*.cdn.example.com", "https:"],
    };
    const { slug, server } = await registerDraft(owner, board({ apps: { [URI]: appOf("<p>Hi</p>", csp) } }));
    expect(rulesOf(server)).toEqual(expect.arrayContaining(["broad-app-network", "invalid-app-domain"]));
    const { headers } = await owner.get(pagePath(slug));
    expect(headers.get("content-security-policy").split("; ")).toEqual(
      expect.arrayContaining([
        "sandbox allow-scripts allow-forms",
        "default-src 'none'",
        "connect-src https://api.example.com",
        "img-src data: blob: https://*.cdn.example.com",
        "frame-src 'none'",
        "form-action 'none'",
      ]),
    );
    const fromApp = await owner.fetch(`/api/v1${pagePath(slug)}`, { headers: { "sec-fetch-site": "cross-site" } });
    const others = await Promise.all([anonymousCaller(product), user].map((caller) => caller.get(pagePath(slug))));
    expect([fromApp, ...others, await owner.get(`/apps/${slug}?uri=ui://other`)].map(({ status }) => status)).toEqual([
      403, 401, 404, 404,
    ]);
  });

  test("may be larger than a row, is exported, and is erased with its server", async () => {
    const html = `a${"😀마".repeat(400_000)}`;
    const author = await signUp(product);
    const { slug, path, server } = await registerDraft(author, board({ apps: { [URI]: appOf(html) } }));
    const [{ hash }] = server.apps;
    const rowBytes = () =>
      inDatabase("select length(cast(text as blob)) as bytes from app_pages where hash = ?", hash).map(
        ({ bytes }) => bytes,
      );
    expect(rowBytes().map((bytes) => bytes < 2_000_000)).toEqual([true, true, true]);
    expect((await read(author, pagePath(slug))) === html).toBe(true);
    expect((await (await author.fetch("/api/v1/me/export")).text()).includes(html)).toBe(true);
    await expectSuccess(author.delete(path));
    expect(rowBytes()).toEqual([]);
  });

  test("is kept for approved revisions and the newest five", async () => {
    const { mcp, slug, path } = await registerDraft(owner, board());
    await publish(owner, reviewer, slug);
    for (let revision = 2; revision <= 7; revision++) {
      mcp.options.apps = { [URI]: appOf(`<p>${revision}</p>`) };
      await refresh(path);
    }
    const pages = await Promise.all([1, 2, 3].map((revision) => owner.get(pagePath(slug, `&revision=${revision}`))));
    expect(pages.map(({ body }) => body.error?.reason ?? body)).toEqual([
      "<p>First</p>\n",
      "app_page_expired",
      "<p>3</p>",
    ]);
  });
});

test("an app that is missing or too large is a finding, and cannot be supplied after the review", async () => {
  const tools = [withApp(), withApp("ui://huge", add)];
  const { mcp, slug, server } = await registerDraft(owner, {
    tools,
    apps: { "ui://huge": { text: "a".repeat(5 * 2 ** 20 + 1) } },
  });
  expect([server.apps, rulesOf(server)]).toEqual([[], expect.arrayContaining(["app-missing", "app-too-large"])]);
  await publish(owner, reviewer, slug);
  mcp.options.apps = board().apps;
  const { body } = await user.post(`/toolbox/${slug}/resources/read`, { uri: URI });
  expect([body.error.reason, (await user.get(pagePath(slug))).status]).toEqual(["app_not_pinned", 404]);
});

test("a list or an app that fails for a moment is a finding, and neither a revision nor drift", async () => {
  const { mcp, slug, path, server } = await registerDraft(owner, board());
  await publish(owner, reviewer, slug);
  mcp.options.intercept = ({ rpc }) => {
    if (rpc?.method === "prompts/list") return rpcError(rpc.id, { code: -32603, message: "Busy" });
    if (rpc?.method === "resources/read") return new Response("Bad gateway", { status: 502 });
  };
  const refreshed = await refresh(path);
  expect(refreshed).toMatchObject({ revision: 1, prompts: server.prompts, apps: server.apps });
  expect(rulesOf(refreshed)).toEqual(expect.arrayContaining(["list-incomplete", "app-missing"]));
  await product.runScheduled();
  expect((await read(user, path)).health).toMatchObject({ online: true, drifted: false });
});

test("a revision of the first release keeps its declaration and its live prompts, and drifts only by its tools", async () => {
  const declaredIn = (params) => Object.keys(params._meta["io.modelcontextprotocol/clientCapabilities"]);
  const { mcp, slug, path } = await registerDraft(owner, { tools: [echo], prompts: [], resourceTemplates: [] });
  await publish(owner, reviewer, slug);
  inDatabase("update revisions set capabilities = null where url = ?", mcp.url);
  expect((await refresh(path)).revision).toBe(1);

  // From here the server has a prompt, and one more tool for a client that can sample.
  mcp.options.prompts = [{ name: "live" }];
  mcp.options.intercept = ({ rpc }) =>
    rpc?.method === "tools/list" && declaredIn(rpc.params).includes("sampling")
      ? rpcResult(rpc.id, { resultType: "complete", tools: [...mcp.options.tools, add] })
      : undefined;
  await product.runScheduled();
  expect((await read(user, path)).health.drifted).toBe(false);
  expect(await refresh(path)).toMatchObject({ revision: 2, toolCount: 2, health: { drifted: false } });
  expect(await read(user, path)).toMatchObject({ revision: 1, prompts: [], health: { drifted: false } });
  expect((await read(user, `/toolbox/${slug}/prompts`)).prompts).toMatchObject([{ name: "live" }]);

  for (const caller of [user, owner]) await callByHand(caller, slug);
  expect(mcp.calls().map(declaredIn)).toEqual([["elicitation"], expect.arrayContaining(["sampling", "extensions"])]);

  mcp.options.tools = [{ ...echo, description: "Repeats something else." }];
  await refresh(path);
  expect((await read(user, path)).health.drifted).toBe(true);
});

describe("a server that announces a changed list", () => {
  /** Publishes a server that gains a tool in each call, and announces that many times over. */
  async function publishAnnouncer() {
    const draft = await registerDraft(owner, { kind: "raw", tools: [echo] });
    await publish(owner, reviewer, draft.slug);
    const { options } = draft.mcp;
    options.intercept = ({ rpc }) => {
      if (rpc?.method !== "tools/call") return undefined;
      options.tools = [...options.tools, { ...add, name: `added_${options.tools.length}` }];
      const announcements = Array(50).fill({ method: "notifications/tools/list_changed" });
      const events = [...announcements, { id: rpc.id, result: textResult("Done") }].map(
        (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`,
      );
      return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
    };
    const toolCount = async (caller) => (await read(caller, draft.path)).toolCount;
    return { ...draft, toolCount, listings: () => draft.mcp.methods().filter((name) => name === "tools/list").length };
  }

  test("to another user has its owner's draft refreshed, and that user keeps the approved revision", async () => {
    const { slug, toolCount, listings } = await publishAnnouncer();
    await callByHand(user, slug);
    await expect.poll(() => toolCount(owner)).toBe(2);
    expect([await toolCount(user), listings()]).toEqual([1, 2]);
  });

  test.each(["stateless", "session"] as const)(
    "outside the response of a %s server is heard by its owner",
    async (era) => {
      const mcp = await startScenarioServer(era);
      onTestFinished(mcp.close);
      const { slug } = await expectSuccess(owner.post("/servers", { url: mcp.url }));
      await publish(owner, reviewer, slug);
      const count = (method: string) => mcp.methods().filter((name) => name === method).length;

      await callByHand(user, slug, "greet", { name: "you" });
      expect([count("tools/list"), count("subscriptions/listen")]).toEqual([1, 0]);
      await callByHand(owner, slug, "test_trigger_tool_change", {});
      await expect.poll(() => count("tools/list")).toBe(2);
      expect(count("subscriptions/listen")).toBe(era === "stateless" ? 1 : 0);
    },
  );

  test("on its session's stream after the turn has ended is heard by its owner", async () => {
    const stream = new TransformStream();
    const capabilities = { tools: { listChanged: true } };
    function intercept({ rpc }, request) {
      if (request.method === "GET")
        return new Response(stream.readable, { headers: { "content-type": "text/event-stream" } });
      if (rpc?.method !== "initialize") return undefined;
      const result = { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "late", version: "1" } };
      return Response.json({ jsonrpc: "2.0", id: rpc.id, result }, { headers: { "mcp-session-id": "one" } });
    }
    const { mcp, slug, path } = await registerDraft(owner, { kind: "raw", tools: [echo], intercept });
    await callByHand(owner, slug);
    mcp.options.tools = [echo, add];
    const announcement = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
    await stream.writable.getWriter().write(Buffer.from(`data: ${JSON.stringify(announcement)}\n\n`));
    await expect.poll(async () => (await read(owner, path)).toolCount).toBe(2);
  });

  test("again and again is listed once more for all of it", async () => {
    const { slug, toolCount, listings } = await publishAnnouncer();
    await callByHand(owner, slug);
    await expect.poll(() => toolCount(owner)).toBe(2);
    await Promise.all([1, 2, 3].map(() => callByHand(owner, slug)));
    await expect.poll(() => toolCount(owner), { timeout: 20_000 }).toBe(5);
    expect(listings()).toBeLessThanOrEqual(4);
  });
});
