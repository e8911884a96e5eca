import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Inspection } from "../../workers/contract/market/inspections.ts";
import { Server, ServerSummary } from "../../workers/contract/market/servers.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { anonymousCaller, type SignedInUser, signUp } from "../support/caller.ts";
import { listen } from "../support/loopback.ts";
import { allPages, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";

const KEY = { "X-Api-Key": "a-secret-key-value" };
const [echo, add] = STANDARD_TOOLS;

let product: Product;
let owner: SignedInUser;
let other: SignedInUser;

beforeAll(async () => {
  product = await startProduct();
  [owner, other] = await Promise.all([signUp(product), signUp(product)]);
});
afterAll(() => product.stop());

const names = (tools) => tools.map((tool) => tool.name);
const slugs = (items) => items.map((item) => item.slug);
const statusAndCode = ({ status, body }) => [status, body.error?.code];
const bindingOf = async (user, slug) => (await user.get("/toolbox")).body.items.find((item) => item.server === slug);
const oauthChallenge = () =>
  new Response(null, { status: 401, headers: { "www-authenticate": 'Bearer resource_metadata="/.well-known/x"' } });

describe("the samples", () => {
  test("are listed when the query's parameters are empty", async () => {
    const { body } = await anonymousCaller(product).get("/servers?q=&category=&sort=&mine=&limit=&cursor=");
    expect(slugs(body.items).sort()).toEqual(["animations", "calculator", "weather"]);
  });

  test("are in a new market, at absolute URLs, and can be added at once", async () => {
    expect((await other.put("/toolbox/calculator", {})).body).toMatchObject({ server: "calculator", auth: "ready" });
    const { items } = (await anonymousCaller(product).get("/servers")).body;
    expect(slugs(items).sort()).toEqual(["animations", "calculator", "weather"]);
    for (const item of items) {
      expect(ServerSummary.strict().parse(item)).toMatchObject({
        url: `${product.url}/samples/${item.slug}/mcp`,
        status: "published",
        sample: true,
        mine: false,
        findings: [],
      });
    }
    expect((await owner.get("/servers/animations")).body.toolCount).toBe(2);
  });

  test("belong to nobody, and can be registered by URL like any server", async () => {
    expect((await owner.patch("/servers/calculator", { name: "Mine" })).status).toBe(404);
    expect((await owner.delete("/servers/calculator")).status).toBe(404);
    const url = `${product.url}/samples/calculator/mcp`;
    const { body } = await owner.post("/servers", { url });
    expect(body).toMatchObject({ slug: "calculator-2", url, sample: false, toolCount: 1 });
    expect(body.findings.map(({ rule }) => rule)).toEqual(["duplicate-endpoint"]);
  });
});

describe("an inspection", () => {
  test("reports a server, with its findings, and stores nothing", async () => {
    const user = await signUp(product);
    const mcp = await startMcpServerForTest({ kind: "raw", tools: [echo, { name: "bare" }, {}], key: KEY });
    const { body } = await user.post("/inspections", { url: ` ${mcp.url.replace("http://", "")} `, credentials: KEY });
    expect(Inspection.strict().parse(body)).toMatchObject({ ok: true, url: mcp.url, protocolVersion: "2025-06-18" });
    expect(body.findings[0]).toMatchObject({ rule: "missing-description", severity: "error", tool: "bare" });
    expect(body.findings.map(({ rule }) => rule)).toContain("tool-left-out");
    expect((await user.get("/servers?mine=true")).body.items).toEqual([]);

    const registered = await user.post("/servers", { url: mcp.url, credentials: KEY });
    expect(registered.body.findings).toEqual(body.findings);
  });
});

describe("registering", () => {
  test("detects what is left out, and makes a private draft in the owner's toolbox", async () => {
    const mcp = await startMcpServerForTest({
      name: "오늘의 날씨",
      instructions: "Tells the weather.\n\nAlways call it.",
    });
    const { status, body } = await owner.post("/servers", { url: mcp.url });
    expect(status).toBe(201);
    expect(Server.strict().parse(body)).toMatchObject({
      slug: "oneului-nalssi",
      name: "오늘의 날씨",
      description: "Tells the weather.",
      status: "draft",
      auth: { type: "none" },
      revision: 1,
      review: null,
      health: { online: true, drifted: false },
    });
    expect(names(body.tools)).toEqual(names(STANDARD_TOOLS));
    expect(await bindingOf(owner, body.slug)).toMatchObject({ auth: "ready" });
    expect(slugs((await owner.get("/servers")).body.items)).not.toContain(body.slug);
  });

  test("each problem is a 422 with its code, and nothing is stored", async () => {
    const user = await signUp(product);
    const keyed = await startMcpServerForTest({ key: KEY });
    const page = await startMcpServerForTest({
      intercept: () => new Response("<html>", { headers: { "content-type": "text/html" } }),
    });
    const loop = await startMcpServerForTest({ intercept: () => Response.redirect(`${product.url}/mcp`, 307) });
    const closed = await listen(() => new Response());
    await closed.close();
    const cases = [
      [{ url: "not a url" }, "invalid_url"],
      [{ url: "/samples/calculator/mcp" }, "invalid_url"],
      [{ url: `${product.url}/mcp` }, "forbidden_address"],
      [{ url: `${product.url.replace("127.0.0.1", "localhost")}/mcp/?a=1` }, "forbidden_address"],
      [{ url: closed.url }, "unreachable"],
      [{ url: `${keyed.origin}/elsewhere` }, "endpoint_not_found"],
      [{ url: page.url }, "not_mcp"],
      [{ url: keyed.url }, "auth_required"],
      [{ url: keyed.url, credentials: { "X-Api-Key": "wrong" } }, "auth_rejected"],
    ];
    for (const [input, code] of cases) {
      expect(statusAndCode(await user.post("/servers", input)), input.url).toEqual([422, code]);
      expect((await user.post("/inspections", input)).body, input.url).toMatchObject({ ok: false, problem: { code } });
    }
    expect(statusAndCode(await user.post("/servers", { url: loop.url }))).toEqual([422, "forbidden_address"]);
    expect((await user.get("/servers?mine=true")).body.items).toEqual([]);
    expect((await user.get("/toolbox")).body.items).toEqual([]);
  });

  test.each([
    [{ slug: "Not Legal" }, "slug"],
    [{ name: " " }, "name"],
    [{ iconUrl: "javascript:alert(1)" }, "iconUrl"],
    [{ auth: { type: "none" }, credentials: KEY }, "credentials"],
    [{ auth: { type: "header", headers: [{ name: "A" }] }, credentials: KEY }, "credentials"],
    [{ auth: { type: "header", headers: [{ name: "A" }, { name: "a" }] } }, "auth.headers"],
    [{ credentials: { Host: "x" } }, "credentials"],
    [{ auth: { type: "oauth", clientSecret: "s" } }, "auth.clientId"],
    [{ auth: { type: "oauth", tokenEndpoint: "nowhere" } }, "auth.tokenEndpoint"],
  ])("%j is refused by field before the server is contacted", async (input, field) => {
    const mcp = await startMcpServerForTest();
    const { status, body } = await owner.post("/servers", { url: mcp.url, ...input });
    expect([status, body.error.details[0].field, mcp.requests]).toEqual([400, field, []]);
  });

  test("a server that wants its owner to connect first has no tools until then", async () => {
    const oauth = await registerDraft(owner, { intercept: oauthChallenge });
    expect(oauth.server).toMatchObject({ auth: { type: "oauth" }, tools: [], health: { online: true } });
    expect(statusAndCode(await owner.post(`${oauth.path}/refresh`))).toEqual([422, "auth_required"]);

    const auth = { type: "header", headers: [{ name: "X-Api-Key", description: "From the console" }] };
    const { slug, path, server } = await registerDraft(
      owner,
      { key: KEY, name: "Shy", instructions: "Detected" },
      { auth, description: "Typed" },
    );
    expect(server).toMatchObject({ auth, tools: [], name: new URL(server.url).host });
    await owner.put(`/toolbox/${slug}`, { credentials: KEY });
    expect((await owner.get(path)).body).toMatchObject({
      auth,
      name: "Shy",
      description: "Typed",
      toolCount: STANDARD_TOOLS.length,
    });
  });

  test("gives a chosen slug to one of concurrent requests, and a distinct detected slug to each", async () => {
    const mcp = await startMcpServerForTest({ kind: "raw", name: "madang" });
    const many = (input) => Promise.all(Array.from({ length: 6 }, () => owner.post("/servers", input)));
    const chosen = await many({ url: mcp.url, slug: "contested" });
    expect(chosen.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409, 409]);
    const detected = (await many({ url: mcp.url })).map(({ body }) => body.slug);
    expect(new Set(detected).size).toBe(6);
    for (const slug of detected) expect(slug).toMatch(/^madang-\w+$/);
    expect(statusAndCode(await owner.post("/servers", { url: mcp.url, slug: "madang" }))).toEqual([409, "conflict"]);
  });

  test("a full toolbox neither stops it nor loses its key, and one's own list pages newest first", async () => {
    const user = await signUp(product);
    const mcp = await startMcpServerForTest({ kind: "raw", tools: [echo] });
    const made = Array.from({ length: 51 }, (_, n) => `many-${n + 10}`);
    for (const slug of made) expect((await user.post("/servers", { url: mcp.url, slug })).status).toBe(201);
    expect((await user.get("/toolbox?limit=100")).body.items).toHaveLength(50);
    expect(slugs(await allPages(user, "/servers?mine=true&limit=20"))).toEqual(made.toReversed());
    expect((await anonymousCaller(product).get("/servers?mine=true")).status).toBe(401);
    expect(statusAndCode(await user.get("/servers?cursor=nonsense"))).toEqual([400, "invalid_request"]);

    const { slug, path } = await registerDraft(user, { key: KEY }, { credentials: KEY });
    const wrong = { credentials: { "X-Api-Key": "refused-with-the-request" } };
    expect(statusAndCode(await user.put(`/toolbox/${slug}`, wrong))).toEqual([409, "conflict"]);
    expect((await user.get("/toolbox?limit=100")).body.items).toHaveLength(50);
    expect((await user.post(`${path}/refresh`)).status).toBe(200);
    await user.delete(`/toolbox/${made[0]}`);
    expect((await user.put(`/toolbox/${slug}`, {})).body).toMatchObject({ enabled: true, auth: "ready" });
  });
});

describe("editing", () => {
  test("makes a revision only for a change, and needs no running server for text", async () => {
    const { mcp, path, server } = await registerDraft(owner);
    mcp.requests.length = 0;
    expect((await owner.patch(path, { url: mcp.url, name: server.name, auth: server.auth })).body.revision).toBe(1);
    const { body } = await owner.patch(path, { description: "New", tags: ["a"] });
    expect(body).toMatchObject({ revision: 2, name: server.name, description: "New", tools: server.tools });
    expect(mcp.requests).toEqual([]);
  });

  test("takes a listing back as it was read, and refuses a new slug", async () => {
    const { path, server } = await registerDraft(owner);
    expect((await owner.patch(path, server)).body.revision).toBe(1);
    expect(statusAndCode(await owner.patch(path, { slug: "renamed" }))).toEqual([400, "invalid_request"]);
  });

  test("concurrent edits are all kept", async () => {
    const { path } = await registerDraft(owner);
    const edits = [{ name: "N" }, { description: "D" }, { category: "C" }, { tags: ["t"] }, { starters: ["s"] }];
    await Promise.all(edits.map((edit) => owner.patch(path, edit)));
    expect((await owner.get(path)).body).toMatchObject(Object.assign({ revision: 6 }, ...edits));
  });

  test("a stored key never follows a changed URL", async () => {
    const { slug, path } = await registerDraft(owner, { key: KEY }, { credentials: KEY });
    const moved = await startMcpServerForTest({ key: KEY, tools: [add] });
    expect((await owner.patch(path, { url: moved.url })).body).toMatchObject({ url: moved.url, tools: [] });
    expect(statusAndCode(await owner.post(`${path}/refresh`))).toEqual([422, "auth_required"]);
    expect(JSON.stringify(moved.requests)).not.toContain(KEY["X-Api-Key"]);
    expect(await bindingOf(owner, slug)).toMatchObject({ auth: "required" });

    const { body } = await owner.patch(path, { credentials: KEY });
    expect(names(body.tools)).toEqual(["add"]);
    expect(JSON.stringify(body) + product.log()).not.toContain(KEY["X-Api-Key"]);
  });

  test("a refused edit changes nothing", async () => {
    const { mcp, path } = await registerDraft(owner, { key: KEY }, { credentials: KEY });
    const wrong = await owner.patch(path, { name: "Lost", credentials: { "X-Api-Key": "wrong" } });
    expect(statusAndCode(wrong)).toEqual([422, "auth_rejected"]);
    expect(statusAndCode(await owner.patch(path, { url: `${mcp.origin}/gone` }))).toEqual([422, "endpoint_not_found"]);
    expect((await owner.post(`${path}/refresh`)).body).toMatchObject({ revision: 1, url: mcp.url });
  });

  test("a client secret is never shown, and goes when the token endpoint changes", async () => {
    const { origin } = await startMcpServerForTest();
    const auth = { type: "oauth", clientId: "id", tokenEndpoint: `${origin}/token` };
    const secret = { auth: { ...auth, clientSecret: "hush-hush" } };
    const { path, server } = await registerDraft(owner, { intercept: oauthChallenge }, secret);
    expect(server.auth).toEqual(auth);
    expect(JSON.stringify((await owner.get(`${path}/revisions/1`)).body)).not.toContain("hush-hush");
    const hasSecret = async (changes) =>
      (await owner.patch(path, { auth: { ...auth, ...changes } })).body.hasClientSecret;
    expect(await hasSecret({ scopes: ["read"] })).toBe(true);
    expect(await hasSecret({ tokenEndpoint: `${origin}/other` })).toBe(false);
    expect(await hasSecret({})).toBe(false);
  });
});

describe("refreshing", () => {
  test("makes one revision for changed tools, none for their order, and shows the difference", async () => {
    const { mcp, path } = await registerDraft(owner, { kind: "raw", tools: [echo, add] });
    mcp.options.tools = [add, echo];
    expect((await owner.post(`${path}/refresh`)).body.revision).toBe(1);
    mcp.options.tools = [add];
    const answers = await Promise.all([1, 2, 3].map(() => owner.post(`${path}/refresh`)));
    expect(answers.map(({ body }) => body.revision)).toEqual([2, 2, 2]);

    expect((await allPages(owner, `${path}/revisions?limit=1`)).map(({ toolCount }) => toolCount)).toEqual([1, 2]);
    expect(names((await owner.get(`${path}/revisions/1`)).body.tools)).toEqual(["echo", "add"]);
    const removed = { from: 1, to: 2, fields: [], tools: [{ name: "echo", change: "removed" }] };
    expect((await owner.get(`${path}/revisions/2/diff`)).body).toMatchObject(removed);
    expect((await owner.get(`${path}/revisions/1/diff?from=2`)).body.tools[0].change).toBe("added");
    for (const number of ["3", "x", "1e99"]) expect((await owner.get(`${path}/revisions/${number}`)).status).toBe(404);
  });

  test("reports a tool that had to be left out for as long as it is listed, though the revision stays", async () => {
    const { mcp, path } = await registerDraft(owner, { kind: "raw", tools: [echo] });
    const rulesWith = async (...tools) => {
      mcp.options.tools = tools;
      const { revision, findings } = (await owner.post(`${path}/refresh`)).body;
      const [listed] = (await owner.get("/servers?mine=true&limit=1")).body.items;
      expect([revision, listed.findings]).toEqual([1, findings]);
      return findings.map(({ rule }) => rule);
    };
    expect([await rulesWith(echo, {}), await rulesWith(echo)]).toEqual([["tool-left-out"], []]);
  });

  test("a server that is down keeps its tools, and shows as offline", async () => {
    const { mcp, path, server } = await registerDraft(owner);
    await mcp.close();
    expect(statusAndCode(await owner.post(`${path}/refresh`))).toEqual([422, "unreachable"]);
    expect((await owner.get(path)).body).toMatchObject({ tools: server.tools, health: { online: false } });
  });

  test("a tool list near the limit is stored whole", async () => {
    const tools = Array.from({ length: 500 }, (_, n) => ({
      name: `tool_${n}`,
      description: `${n} ${"가".repeat(990)}`,
    }));
    const { server } = await registerDraft(owner, { kind: "raw", tools });
    expect(server.tools).toMatchObject(tools);
  });
});

test("deleting a draft frees its slug and leaves no binding or key behind", async () => {
  const { mcp, slug, path } = await registerDraft(owner, { key: KEY }, { credentials: KEY });
  expect((await owner.delete(path)).status).toBe(204);
  expect([(await owner.get(path)).status, await bindingOf(owner, slug)]).toEqual([404, undefined]);
  const auth = { type: "header", headers: [{ name: "X-Api-Key" }] };
  expect((await other.post("/servers", { url: mcp.url, slug, auth })).body).toMatchObject({ slug, tools: [] });
});
