import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { followSignIn, startSignIn } from "../support/sign-in.ts";
import { callByHand, registerServer, toolboxItemOf } from "../support/toolbox.ts";

const SECRET = "right+key/of=the fixture";
const queryKey = { api_key: SECRET };
const QUERY = new URLSearchParams(queryKey);
const key = { "X-Api-Key": "key-in-a-header" };
const API_KEY = [{ name: "api_key", description: "" }];

let product: Product;
let admin: SignedInUser;
let owner: SignedInUser;
let user: SignedInUser;

beforeAll(async () => {
  product = await startProduct();
  admin = await signUpAdmin(product);
  [owner, user] = [await signUp(product), await signUp(product)];
});
afterAll(() => product.stop());

const refuse = (status = 401) => Response.json({ error: "No" }, { status });
const enter = (caller, slug, credentials) => expectSuccess(caller.put(`/toolbox/${slug}`, { credentials }));
const statusOf = async (caller, slug) => (await toolboxItemOf(caller, slug)).verdict?.status;
const remoteOf = async (slug) =>
  (await (await fetch(`${product.url}/v0.1/servers/localhost%2F${slug}/versions/latest`)).json()).server.remotes[0];

describe("a key in a typed URL", () => {
  test.each(["modern", "session", "sse"])("becomes the owner's credential for a %s server", async (kind) => {
    const mcp = await startMcpServerForTest({ kind, queryKey });
    const [typed, url] = [`${mcp.url}?transport=sse&${QUERY}&tools=a,b`, `${mcp.url}?transport=sse&tools=a,b`];
    const auth = { type: "query", parameters: API_KEY };
    expect(await expectSuccess(owner.post("/inspections", { url: typed }))).toMatchObject({ ok: true, url, auth });
    const server = await expectSuccess(owner.post("/servers", { url: typed, auth: { type: "none" } }));
    expect(server).toMatchObject({ url, auth });
    expect((await callByHand(owner, server.slug)).text).toBe("hello");
    expect(await statusOf(owner, server.slug)).toBe("accepted");
    expect((await expectSuccess(owner.patch(`/servers/${server.slug}`, { url: typed }))).revision).toBe(1);
    expect((await expectSuccess(owner.patch(`/servers/${server.slug}`, server))).revision).toBe(1);
  });

  test("is not lent to other users, who send their own in chat and through the gateway", async () => {
    const mcp = await startMcpServerForTest({ queryKey });
    const slug = await registerServer(owner, { url: `${mcp.url}?${QUERY}` });
    await publish(owner, admin, slug);
    expect(await remoteOf(slug)).toEqual({
      type: "streamable-http",
      url: `${mcp.url}?api_key={api_key}`,
      variables: { api_key: { description: "", isRequired: true, isSecret: true } },
    });
    const item = await expectSuccess(user.put(`/toolbox/${slug}`, {}));
    expect(item).toMatchObject({ auth: "required", authType: "query", parameters: API_KEY, verdict: null });
    const call = await callByHand(user, slug);
    expect([call.request.kind, call.request.url, mcp.calls()]).toEqual(["auth", undefined, []]);

    mcp.options.queryKey = { api_key: "abc" };
    expect((await user.put(`/toolbox/${slug}`, { credentials: { other: "abc" } })).status).toBe(400);
    await enter(user, slug, { api_key: "abc" });
    expect((await call.accept()).text).toBe("hello");
    const { items } = await expectSuccess(user.get(`${call.dialogue}/trace`));
    expect(items.at(-1).request.url).toBe(`${mcp.url}?api_key=[masked]`);
    const params = { name: `${slug}__echo`, arguments: { text: "hi" } };
    const { message } = await sendToGateway(product, (await withToken(user)).token, "tools/call", params);
    expect(message.result.content[0].text).toBe("hi");
  });

  test("is refused when it is wrong, and is found under any name that the owner gives", async () => {
    const mcp = await startMcpServerForTest({ queryKey: { who: "mina" } });
    const wrong = await owner.post("/servers", { url: `${mcp.url}?token=wrong` });
    expect([wrong.status, wrong.body.error.code]).toEqual([422, "auth_rejected"]);
    const auth = { type: "query", parameters: [{ name: "who", description: "Your name" }] };
    for (const fields of [{ url: `${mcp.url}?who=mina` }, { url: mcp.url, credentials: { who: "mina" } }]) {
      expect((await expectSuccess(owner.post("/inspections", { ...fields, auth }))).ok).toBe(true);
      expect(await expectSuccess(owner.post("/servers", { ...fields, auth }))).toMatchObject({ url: mcp.url, auth });
    }
  });

  test.each([
    ["with it", { credentials: key }],
    ["later", { auth: { type: "header", headers: [{ name: "X-Api-Key" }] } }],
  ])("goes together with a header's key that is given %s, and each can be replaced alone", async (_when, fields) => {
    const mcp = await startMcpServerForTest({ key, queryKey });
    const { slug, auth } = await expectSuccess(owner.post("/servers", { url: `${mcp.url}?${QUERY}`, ...fields }));
    expect(auth).toMatchObject({ type: "header", headers: [{ name: "X-Api-Key" }], parameters: API_KEY });
    expect((await toolboxItemOf(owner, slug)).auth).toBe(fields.credentials ? "ready" : "required");
    expect(await enter(owner, slug, key)).toMatchObject({ auth: "ready", verdict: { status: "accepted" } });

    mcp.options.queryKey = { api_key: "the-second-key" };
    await expectSuccess(owner.patch(`/servers/${slug}`, { url: `${mcp.url}?api_key=the-second-key` }));
    mcp.options.key = { "X-Other": "the-third-key" };
    const renamed = { auth: { type: "header", headers: [{ name: "X-Other" }] }, credentials: mcp.options.key };
    await expectSuccess(owner.patch(`/servers/${slug}`, renamed));
    expect((await callByHand(owner, slug)).text).toBe("hello");
    await publish(owner, admin, slug);
    const half = await user.put(`/toolbox/${slug}`, { credentials: mcp.options.key });
    expect([half.status, half.body.error.message]).toEqual([400, expect.stringContaining("api_key is missing")]);
  });

  test("goes together with a sign-in, and is not sent to the provider", async () => {
    const { url, provider, close } = await startOAuthServer({}, { queryKey });
    onTestFinished(close);
    const { slug, auth } = await expectSuccess(owner.post("/servers", { url: `${url}?${QUERY}` }));
    expect(auth).toMatchObject({ type: "oauth", parameters: [{ name: "api_key" }] });
    expect((await toolboxItemOf(owner, slug)).auth).toBe("required");
    expect((await followSignIn(owner, slug)).search).toBe("");
    provider.expireAccessTokens();
    expect([(await callByHand(owner, slug)).text, provider.refreshes()]).toEqual(["hello", 1]);
    expect(await toolboxItemOf(owner, slug)).toMatchObject({ auth: "ready", verdict: { status: "accepted" } });
    const sent = ["/authorize", "/token", "/register"].flatMap(provider.sent);
    expect(sent.map(({ form, body }) => `${form} ${body}`).join()).not.toContain("api_key");
  });

  test("follows a redirect on its origin, and not to another, though the redirect repeats it", async () => {
    const elsewhere = await startMcpServerForTest();
    const mcp = await startMcpServerForTest({
      queryKey,
      intercept: ({ path }, { url }) =>
        ({
          "/old": Response.redirect(mcp.url, 307),
          "/away": Response.redirect(`${elsewhere.url}${new URL(url).search}&profile=work`, 307),
          "/hidden": Response.redirect(`${elsewhere.url}/${encodeURIComponent(SECRET)}`, 307),
        })[path],
    });
    const inspect = (path) => expectSuccess(owner.post("/inspections", { url: `${mcp.origin}${path}?${QUERY}` }));
    expect([(await inspect("/old")).ok, (await inspect("/away")).ok]).toEqual([true, true]);
    expect((await inspect("/hidden")).problem.code).toBe("protocol_error");
    expect(new Set(elsewhere.requests.map(({ path, query }) => JSON.stringify([path, query])))).toEqual(
      new Set(['["/mcp",{"profile":"work"}]']),
    );
  });

  test("is sent once to an HTTP+SSE message URL that repeats it, and is masked in the trace", async () => {
    const inner = await startMcpServerForTest({ kind: "sse", queryKey });
    const posted = [];
    async function intercept({ path }, request) {
      const { search, searchParams } = new URL(request.url);
      if (path === "/messages") posted.push(searchParams.getAll("api_key"));
      const response = await fetch(inner.origin + path + search, request);
      const repeatKey = new TransformStream({
        transform: (chunk, stream) =>
          stream.enqueue(Buffer.from(String(Buffer.from(chunk)).replace("/messages?", `/messages?${QUERY}&`))),
      });
      return new Response(response.body.pipeThrough(repeatKey), response);
    }
    const mcp = await startMcpServerForTest({ intercept });
    const { text, dialogue } = await callByHand(owner, await registerServer(owner, { url: `${mcp.url}?${QUERY}` }));
    expect([text, new Set(posted.map(String))]).toEqual(["hello", new Set([SECRET])]);
    const trace = JSON.stringify(await expectSuccess(owner.get(`${dialogue}/trace`)));
    expect(trace).toContain("/messages?api_key=[masked]&");
    expect(trace).not.toContain("right");
  });

  test("in the path stays there, with a finding, and is masked for others", async () => {
    const secret = "sk-0123456789abcdefghij";
    const inner = await startMcpServerForTest({ kind: "raw" });
    const mcp = await startMcpServerForTest({ intercept: (_received, request) => fetch(inner.url, request) });
    const url = `${mcp.origin}/${secret}/mcp`;
    const { slug, findings } = await expectSuccess(owner.post("/servers", { url }));
    expect(findings).toContainEqual(expect.objectContaining({ rule: "key-in-url", severity: "warning" }));
    await publish(owner, admin, slug);
    expect((await user.get(`/servers/${slug}`)).body.url).toBe(`${mcp.origin}/[masked]/mcp`);
    expect((await callByHand(user, slug)).text).toBe("hello");
    mcp.options.intercept = undefined;
    const { text, dialogue } = await callByHand(user, slug);
    expect(text).toContain("nothing at /[masked]/mcp");
    expect(JSON.stringify([await user.get(`${dialogue}/trace`), await remoteOf(slug)])).not.toContain(secret);
  });
});

describe("a key that could stay in a URL", () => {
  const HEX = "9f86d081884c7d659a2feaa0c55ad015";

  /** Publishes a server with a random segment in its path. It serves the `documents` whose names are in a request's path. */
  async function publishAtPath(documents = {}, fieldsFor = () => ({})) {
    const inner = await startMcpServerForTest({ kind: "raw" });
    function intercept({ path }, request) {
      const name = Object.keys(documents).find((part) => path.includes(part));
      return name ? Response.json(documents[name]) : fetch(inner.url, request);
    }
    const { origin } = await startMcpServerForTest({ intercept });
    const url = `${origin}/s/${HEX}/mcp`;
    const slug = await registerServer(owner, { url, ...fieldsFor(url) });
    await publish(owner, admin, slug);
    return { origin, url, slug };
  }

  test("is masked where the listing quotes it", async () => {
    const { origin, slug } = await publishAtPath({}, (url) => ({ description: `At ${url}` }));
    const listing = await expectSuccess(user.get(`/servers/${slug}`));
    expect(listing.description).toBe(`At ${origin}/s/[masked]/mcp`);
    const directory = await fetch(`${product.url}/v0.1/servers/localhost%2F${slug}/versions/latest`);
    expect(JSON.stringify([listing, await directory.json()])).not.toContain(HEX);
    expect((await owner.get(`/servers/${slug}`)).body.description).toContain(HEX);
  });

  test("is in neither the page nor the errors of a sign-in", async () => {
    const documents = { "/register": { client_id: "madang" } };
    const { origin, url, slug } = await publishAtPath(documents);
    const metadata = {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      code_challenge_methods_supported: ["S256"],
    };
    documents["oauth-protected-resource"] = { resource: url, authorization_servers: [origin] };
    documents["oauth-authorization-server"] = metadata;
    const page = await startSignIn(user, slug);
    expect([page.pathname, page.href.includes(HEX)]).toEqual(["/authorize", false]);

    for (const [change, said] of [
      [{ authorization_endpoint: `${url}/authorize` }, "would show a key"],
      [{ issuer: url }, "/s/[masked]/mcp"],
    ]) {
      documents["oauth-authorization-server"] = { ...metadata, ...change };
      const { body } = await user.get(`/toolbox/${slug}/authorize`);
      expect(body.error.message).toContain(said);
      expect(JSON.stringify(body)).not.toContain(HEX);
    }
  });

  test("is lifted in any letter case once it is declared, and refused if it has two values", async () => {
    const mcp = await startMcpServerForTest({ queryKey: { sub: "hunter22" } });
    const auth = { type: "query", parameters: [{ name: "sub", description: "" }] };
    const server = await expectSuccess(owner.post("/servers", { url: `${mcp.url}?Sub=hunter22`, auth }));
    expect(server).toMatchObject({ url: mcp.url, auth });
    const url = `${mcp.url}?sub=hunter22&sub=other99`;
    for (const reply of [
      await owner.post("/servers", { url, auth }),
      await owner.patch(`/servers/${server.slug}`, { url }),
    ]) {
      expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining("sub more than once")]);
    }
  });

  test("goes where its server redirects it", async () => {
    const elsewhere = await startMcpServerForTest();
    const intercept = (_received, { url }) => Response.redirect(elsewhere.url + new URL(url).search, 307);
    const mcp = await startMcpServerForTest({ intercept });
    expect((await expectSuccess(owner.post("/inspections", { url: `${mcp.url}?${HEX}` }))).ok).toBe(true);
    expect(elsewhere.requests.at(-1).query).toEqual({ [HEX]: "" });
  });
});

describe("a key that is entered", () => {
  async function publishKeyed(options) {
    const made = await registerDraft(owner, options, { credentials: key });
    await publish(owner, admin, made.slug);
    return made;
  }

  test("is tried, and its verdict is kept until a call or a refresh shows another", async () => {
    const { mcp, slug } = await publishKeyed({ key });
    const refused = { auth: "ready", verdict: { status: "refused", problem: { code: "auth_rejected" } } };
    expect(await enter(user, slug, { "X-Api-Key": "wrong" })).toMatchObject(refused);
    expect(await toolboxItemOf(user, slug)).toMatchObject(refused);
    expect((await enter(user, slug, key)).verdict).toEqual({ status: "accepted", problem: null });

    for (const use of [() => callByHand(user, slug), () => user.post("/toolbox/refresh")]) {
      mcp.options.key = { "X-Api-Key": "another" };
      await use();
      expect(await toolboxItemOf(user, slug)).toMatchObject(refused);
      mcp.options.key = key;
      await use();
      await expect.poll(() => statusOf(user, slug)).toBe("accepted");
    }
    expect(await statusOf(owner, slug)).toBe("accepted");
    await user.delete(`/toolbox/${slug}/credentials`);
    expect((await toolboxItemOf(user, slug)).verdict).toBeNull();
  });

  test("is kept as untried while its server is down, which does not undo an earlier verdict", async () => {
    const { mcp, slug } = await publishKeyed({ key });
    mcp.options.intercept = () => refuse(503);
    expect((await enter(user, slug, key)).verdict).toMatchObject({
      status: "untried",
      problem: { code: "unreachable" },
    });
    await owner.post(`/servers/${slug}/refresh`);
    expect(await statusOf(owner, slug)).toBe("accepted");
    mcp.options.intercept = () => refuse(403);
    expect((await enter(user, slug, key)).verdict.status).toBe("refused");
  });

  test("is unconfirmed by a server that lists its tools to anyone, until a call shows more", async () => {
    const intercept = ({ rpc, headers }) =>
      rpc?.method === "tools/call" && headers["x-api-key"] !== key["X-Api-Key"] ? refuse() : undefined;
    const { slug } = await publishKeyed({ intercept });
    expect(await statusOf(owner, slug)).toBe("unconfirmed");
    expect((await enter(user, slug, { "X-Api-Key": "wrong" })).verdict.status).toBe("unconfirmed");
    await callByHand(user, slug);
    await user.post("/toolbox/refresh");
    expect(await statusOf(user, slug)).toBe("refused");
    await enter(user, slug, key);
    await callByHand(user, slug);
    await expect.poll(() => statusOf(user, slug)).toBe("accepted");
  });
});

describe("an optional key", () => {
  test.each([
    ["header", "headers", ({ headers }) => headers.token],
    ["query", "parameters", ({ query }) => query.token],
  ])("in a %s is sent by those who have one, and the server works for the rest", async (type, list, sentIn) => {
    const auth = { type, [list]: [{ name: "token", optional: true }] };
    const { mcp, slug } = await registerDraft(owner, {}, { auth });
    await publish(owner, admin, slug);
    const { headers, variables } = await remoteOf(slug);
    expect(headers?.[0] ?? variables.token).toMatchObject({ isRequired: false });
    const item = await expectSuccess(user.put(`/toolbox/${slug}`, {}));
    expect(item).toMatchObject({ auth: "ready", verdict: null, [list]: [{ name: "token", optional: true }] });
    expect([(await callByHand(user, slug)).text, sentIn(mcp.requests.at(-1))]).toEqual(["hello", undefined]);
    await enter(user, slug, { token: "my-own-key" });
    expect([(await callByHand(user, slug)).text, sentIn(mcp.requests.at(-1))]).toEqual(["hello", "my-own-key"]);
    expect(await statusOf(user, slug)).toBe("unconfirmed");
  });

  test("can become required without the loss of a stored key, and then one that lacks it is not ready", async () => {
    const authWith = (optional) => ({ type: "header", headers: [{ name: "X-Api-Key" }, { name: "X-Team", optional }] });
    const { slug, path } = await registerDraft(owner, { key }, { auth: authWith(true), credentials: key });
    await expectSuccess(owner.patch(path, { auth: authWith(false) }));
    expect((await toolboxItemOf(owner, slug)).auth).toBe("required");
    expect((await callByHand(owner, slug)).request.kind).toBe("auth");
    await expectSuccess(owner.patch(path, { auth: authWith(true) }));
    expect((await callByHand(owner, slug)).text).toBe("hello");
  });
});

test("a 401 with no metadata offers both a key and a sign-in, and the sign-in works", async () => {
  const { mcp, provider, close } = await startOAuthServer({ metadata: false, resource: false });
  onTestFinished(close);
  mcp.options.intercept = async ({ path }, request) => {
    if (/^\/(authorize|token|register)$/.test(path)) return provider.handle(request);
    return path === "/mcp" && (await provider.guard(request)) ? refuse() : undefined;
  };
  const inspection = await expectSuccess(owner.post("/inspections", { url: mcp.url }));
  expect(inspection).toMatchObject({ auth: { type: "header" }, alternativeAuth: { type: "oauth" } });
  expect(inspection.problem.message).toMatch(/key.*sign-in/);
  const slug = await registerServer(owner, { url: mcp.url, auth: inspection.alternativeAuth });
  expect((await followSignIn(owner, slug)).search).toBe("");
  expect((await callByHand(owner, slug)).text).toBe("hello");
});
