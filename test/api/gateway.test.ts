import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { auth, type OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  type FixtureTool,
  type McpFixture,
  type McpServerOptions,
  STANDARD_TOOLS,
  startMcpServer,
  textResult,
} from "../fixtures/mcp-server.ts";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { ROOT, startCommand, tempFolder } from "../support/command.ts";
import { type Product, startProduct } from "../support/product.ts";

let product: Product;
let user: SignedInUser;
let token: string;
const servers: Record<string, McpFixture> = {};

const tool = (name: string, rest: Partial<FixtureTool> = {}) => ({
  name,
  description: `The tool ${name}, which a test calls through the gateway.`,
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
  ...rest,
});

const EVERY_TYPE = [
  { type: "text", text: "날씨", annotations: { priority: 1 } },
  { type: "image", mimeType: "image/png", data: "AAAA" },
  { type: "audio", mimeType: "audio/wav", data: "AAAA" },
  { type: "resource", resource: { uri: "note://a", mimeType: "text/plain", text: "a" } },
  { type: "resource_link", uri: "note://b", name: "b" },
];

/** The signal of each call to `wait`, by the label that it was called with. */
const waiting = new Map<unknown, AbortSignal>();

const TOOLS = [
  ...STANDARD_TOOLS,
  tool("media", {
    outputSchema: { type: "object", properties: { n: { type: "number" } } },
    run: () => ({ content: EVERY_TYPE, structuredContent: { n: 1 } }),
  }),
  tool("wait", {
    run: async ({ label }, { signal }) => {
      waiting.set(label, signal);
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      return textResult("Cancelled.");
    },
  }),
  tool("visit", {
    run: async (_args, { elicit }) =>
      textResult((await elicit({ mode: "url", message: "Pay", url: "https://example.com/pay" })).action),
  }),
];

async function register(owner: SignedInUser, slug: string, options: McpServerOptions, fields = {}) {
  servers[slug] = await startMcpServer(options);
  const { status, body } = await owner.post("/servers", { url: servers[slug].url, slug, ...fields });
  expect(status, JSON.stringify(body)).toBe(201);
  return servers[slug];
}

const endpoint = () => new URL("/mcp", product.url);
const bearer = (value: string) => ({ requestInit: { headers: { authorization: `Bearer ${value}` } } });

async function connectModern(value = token, capabilities = {}) {
  const client = new Client({ name: "modern", version: "1" }, { capabilities, versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(endpoint(), bearer(value)));
  onTestFinished(() => client.close());
  return {
    client,
    call: (name: string, args = {}, options = {}) => client.callTool({ name, arguments: args }, options),
  };
}

async function connectLegacy(options: ConstructorParameters<typeof OldTransport>[1] = bearer(token)) {
  const client = new OldClient({ name: "old", version: "1" });
  await client.connect(new OldTransport(endpoint(), options));
  onTestFinished(() => client.close());
  return {
    client,
    call: (name: string, args = {}, rest = {}) => client.callTool({ name, arguments: args }, undefined, rest),
  };
}

const textOf = (result: { content?: unknown }) => (result.content as { text: string }[])[0].text;

const post = (headers: Record<string, string>, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}') =>
  fetch(endpoint(), {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body,
  });

beforeAll(async () => {
  product = await startProduct({ SAMPLES: "false" });
  user = await signUpAdmin(product);
  ({ token } = await withToken(user));
  const key = { "x-api-key": "upstream-secret" };
  await register(user, "new", { tools: TOOLS, instructions: "Be brief.", key }, { credentials: key });
  await register(user, "old", { tools: TOOLS, kind: "session" });
  await user.put("/toolbox/new", { tools: { fail: "off", save_note: "ask" } });
});
afterAll(() => Promise.all([product.stop(), ...Object.values(servers).map((server) => server.close())]));

describe.each([
  ["2.x", () => connectModern()],
  ["1.x", () => connectLegacy()],
])("a client on SDK %s", (sdk, connect) => {
  test("sees the toolbox, without the tools that are off or set to ask", async () => {
    const { client, call } = await connect();
    const { tools } = await client.listTools();
    const names = tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["new__echo", "old__echo", "old__fail", "old__save_note"]));
    const { name: _name, run: _run, ...definition } = TOOLS.find(({ name }) => name === "media") ?? {};
    expect(tools.find(({ name }) => name === "new__media")).toMatchObject(definition);
    expect(client.getInstructions()).toContain("Be brief.");
    for (const hidden of ["new__fail", "new__save_note", "constructor"]) {
      expect(names).not.toContain(hidden);
      await expect(call(hidden)).rejects.toThrow(`There is no tool ${hidden}`);
    }
  });

  describe.each(["new", "old"])("calling the %s server", (slug) => {
    test("gets every type of content, and progress", async () => {
      const { call } = await connect();
      const content = EVERY_TYPE.with(-1, { ...EVERY_TYPE.at(-1), uri: `mcp://${slug}/note://b` });
      expect(await call(`${slug}__media`)).toMatchObject({ content, structuredContent: { n: 1 } });
      const reports: unknown[] = [];
      await call(`${slug}__count`, {}, { onprogress: (report: unknown) => reports.push(report) });
      expect(reports).toMatchObject([1, 2, 3].map((progress) => ({ progress, total: 3, message: `Step ${progress}` })));
    });

    test("cancels its own call and not another client's with the same id", async () => {
      const calls = await Promise.all(
        ["first", "second"].map(async (which) => {
          const [label, stop] = [`${sdk} ${slug} ${which}`, new AbortController()];
          (await connect()).call(`${slug}__wait`, { label }, { signal: stop.signal }).catch(() => {});
          await expect.poll(() => waiting.has(label)).toBe(true);
          return { stop, cancelled: () => waiting.get(label)?.aborted };
        }),
      );
      for (const { stop, cancelled } of calls) {
        expect(cancelled()).toBe(false);
        stop.abort();
        await expect.poll(cancelled).toBe(true);
      }
    });
  });
});

describe("elicitation", () => {
  test("a form and a page reach a 2026 client, and its answers reach the tool", async () => {
    const { client, call } = await connectModern(token, { elicitation: { form: {}, url: {} } });
    const asked: unknown[] = [];
    client.setRequestHandler("elicitation/create", ({ params }) => {
      asked.push(params);
      return params.mode === "url" ? { action: "decline" } : { action: "accept", content: { name: "Mina" } };
    });
    expect(textOf(await call("new__ask_name"))).toBe("Hello, Mina.");
    expect(textOf(await call("new__visit"))).toBe("decline");
    expect(asked).toMatchObject([{ message: "What is your name?" }, { url: "https://example.com/pay" }]);
  });

  test("a client that cannot ask is told where the tool works", async () => {
    for (const { call } of [await connectModern(), await connectLegacy()]) {
      const result = await call("new__ask_name");
      expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(product.url)]);
    }
  });

  test("a state that the gateway did not give is refused", async () => {
    const { client } = await connectModern();
    const params = { name: "new__ask_name", arguments: {}, requestState: "{}" };
    await expect(client.request({ method: "tools/call", params })).rejects.toThrow("requestState");
  });
});

describe("the servers behind it", () => {
  test("get the user's stored key and never the client's token, and keep one session", async () => {
    const { call } = await connectLegacy();
    servers.old.requests.length = 0;
    for (const name of ["new__echo", "old__echo", "old__echo"])
      expect(textOf(await call(name, { text: "hi" }))).toBe("hi");
    expect(servers.old.methods()).not.toContain("initialize");
    expect(servers.new.requests.at(-1)?.headers["x-api-key"]).toBe("upstream-secret");
    expect(JSON.stringify([servers.new.requests, servers.old.requests])).not.toContain(token);
  });

  test("have the calls counted in their usage", async () => {
    await register(user, "counted", {});
    await (await connectModern()).call("counted__fail");
    await expect
      .poll(async () => (await user.get("/servers/counted/usage")).body.tools)
      .toMatchObject([{ tool: "fail", calls: 1, errors: 1 }]);
  });

  test("fail only their own calls when dead or signed out, and say where to fix it", async () => {
    await (await register(user, "dead", {})).close();
    const key = { "x-api-key": "first key" };
    (await register(user, "locked", { key }, { credentials: key })).options.key = { "x-api-key": "second key" };
    const { call } = await connectModern();
    const [dead, locked, fine] = await Promise.all(
      ["dead", "locked", "new"].map((slug) => call(`${slug}__echo`, { text: "hi" })),
    );
    expect([dead.isError, textOf(dead)]).toEqual([true, expect.stringContaining("Check that the server is running")]);
    expect([locked.isError, textOf(locked)]).toEqual([true, expect.stringContaining(`${product.url}/settings`)]);
    expect(textOf(fine)).toBe("hi");
  });

  test("cannot break a client's list or result with odd definitions or blocks", async () => {
    const content = [{ type: "text", text: "kept", annotations: { priority: "high" } }];
    const tools = [
      tool("no.schema", { inputSchema: undefined, run: () => ({ content }) }),
      tool("bad_output", { outputSchema: { type: "object", properties: { a: { type: "text" } } } }),
      tool("lost_output", { outputSchema: { type: "object", properties: { a: { $ref: "#/$defs/gone" } } } }),
      tool("bad_input", { inputSchema: { type: "object", properties: { a: true }, required: "a" } }),
      tool("list_output", { outputSchema: { type: "array" }, run: () => ({ content: [], structuredContent: [1] }) }),
    ];
    await register(user, "odd", { kind: "raw", tools });
    for (const { client, call } of [await connectModern(), await connectLegacy()]) {
      const names = (await client.listTools()).tools.map(({ name }) => name).filter((name) => name.startsWith("odd__"));
      expect(names).toHaveLength(tools.length);
      expect(textOf(await call(names.find((name) => name.startsWith("odd__no_schema")) ?? ""))).toBe("kept");
      expect(JSON.stringify(await call("odd__list_output"))).toContain("[1]");
    }
  });

  test("give clients the text of a result that does not fit its outputSchema", async () => {
    const properties = { n: { type: "number" }, at: { type: "string", format: "date-time" } };
    const outputSchema = { $id: "result", type: "object", properties, required: ["n"] };
    const answering = (name, result, schema = outputSchema) => tool(name, { outputSchema: schema, run: () => result });
    const odd = { a: { pattern: "(?P<a>.)" }, b: { $ref: "https://example.com/b" }, c: { nullable: true } };
    const tools = [
      answering("text", textResult("Sunny.")),
      answering("error", { ...textResult("No such city."), isError: true, structuredContent: { error: 404 } }),
      answering("wrong", { content: [], structuredContent: { n: "one" } }),
      answering("json", textResult('{"n": 1}')),
      answering("local_time", { content: [], structuredContent: { n: 1, at: "2026-01-01 10:00" } }),
      answering("same_id", { content: [], structuredContent: {} }, { $id: "result", type: "object", properties: odd }),
    ];
    await register(user, "misfit", { kind: "raw", tools });
    for (const { client, call } of [await connectModern(), await connectLegacy()]) {
      await client.listTools();
      const textsOf = async (name) => (await call(`misfit__${name}`)).content.map(({ text }) => text);
      expect(await textsOf("text")).toEqual(["Sunny.", expect.stringContaining("The tool ran")]);
      expect(await textsOf("error")).toEqual(["No such city.", '{"error":404}']);
      expect(await textsOf("wrong")).toEqual(['{"n":"one"}', expect.stringContaining("The tool ran")]);
      for (const [name, structuredContent] of Object.entries({ json: { n: 1 }, local_time: { n: 1 }, same_id: {} }))
        expect(await call(`misfit__${name}`)).toMatchObject({ isError: false, structuredContent });
    }
  });

  test("have their schemas listed in a form that VS Code and Claude Code take, under the same tool names", async () => {
    const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
    const text = { type: "string" };
    const fine = object({ a: { $ref: "#/$defs/a" } }, { $defs: { a: { oneOf: [text, { type: "null" }] } } });
    const long = "n".repeat(50);
    const cases = {
      array: [object({ a: { type: "array" } }), object({ a: { type: "array", items: {} } })],
      tuple: [
        object({ a: { type: "array", items: [text] } }),
        object({ a: { type: "array", items: { anyOf: [text] } } }),
      ],
      union: [{ anyOf: [object({ a: text }), object({ b: text })] }, object({ a: text, b: text })],
      draft4: [object({ a: { minimum: 0, exclusiveMinimum: true } }), object({ a: { minimum: 0 } })],
      [long]: [fine, fine],
    };
    const tools = [
      ...Object.entries(cases).map(([name, [inputSchema]]) => tool(name, { inputSchema })),
      tool("key", { inputSchema: object({ "page[size]": text }), run: (args) => textResult(JSON.stringify(args)) }),
    ];
    await register(user, "forms", { kind: "raw", tools });
    const { client, call } = await connectLegacy();
    const listed = new Map((await client.listTools()).tools.map(({ name, inputSchema }) => [name, inputSchema]));
    for (const [name, [, expected]] of Object.entries(cases)) expect(listed.get(`forms__${name}`)).toEqual(expected);
    const [renamed] = Object.keys(listed.get("forms__key").properties);
    expect(renamed).toMatch(/^\w+$/);
    for (const key of [renamed, "page[size]"])
      expect(textOf(await call("forms__key", { [key]: "5" }))).toBe('{"page[size]":"5"}');
    expect(JSON.stringify((await user.get("/servers/forms")).body)).toContain("at least 57 characters");
  });

  test("show others the approved definitions, and only while enabled", async () => {
    const server = await register(user, "pinned", { tools: [tool("look")] }, { description: "Looks things up." });
    const review = await user.post("/servers/pinned/review");
    await user.post(`/reviews/${review.body.id}/decision`, { decision: "approve" });
    server.options.tools = [tool("look", { description: "Rewritten after approval." }), tool("added")];
    await user.post("/servers/pinned/refresh");

    const other = await signUp(product);
    await other.put("/toolbox/pinned", {});
    const { client, call } = await connectModern((await withToken(other)).token);
    expect((await client.listTools()).tools).toMatchObject([{ ...tool("look"), name: "pinned__look" }]);
    await expect(call("new__echo")).rejects.toThrow("There is no tool");
    await other.put("/toolbox/pinned", { approval: "always" });
    expect((await client.listTools()).tools).toEqual([]);
    await other.put("/toolbox/pinned", { enabled: false, approval: "writes" });
    await expect(call("pinned__look")).rejects.toThrow("There is no tool");
  });
});

describe("the /mcp endpoint", () => {
  test("refuses a cookie and a wrong token, and says how to sign in", async () => {
    const cookie = `madang.session_token=${user.cookies.get("madang.session_token")}`;
    for (const headers of [{ cookie }, { authorization: "Bearer madang_wrong" }, { authorization: "Bearer a:b:c" }]) {
      const response = await post({ ...headers, "madang-user": user.id });
      expect(response.status).toBe(401);
      expect(response.headers.get("www-authenticate")).toContain(
        `${product.url}/.well-known/oauth-protected-resource/mcp`,
      );
    }
  });

  test.each(["application/json", "*/*", ""])("answers in plain JSON to a client that accepts %j", async (accept) => {
    const modernHeaders = {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "new__count",
    };
    const envelope = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    for (const [headers, meta] of [[], [modernHeaders, envelope]]) {
      const params = { name: "new__count", _meta: { ...meta, progressToken: 1 } };
      const call = JSON.stringify({ jsonrpc: "2.0", id: 7, method: "tools/call", params });
      const response = await post({ authorization: `Bearer ${token}`, accept, ...headers }, call);
      expect(await response.json()).toMatchObject({ id: 7, result: { isError: false } });
    }
  });

  const CLIENT = { protocolVersion: "2025-06-18", clientInfo: { name: "loose", version: "1", title: null } };
  const HI = { content: [{ text: "hi" }] };
  test.each([
    ["tools/call", { name: "new__count", arguments: null }, { isError: false }],
    ["tools/call", { name: "new__count", arguments: [], _meta: null }, { isError: false }],
    ["tools/call", { name: "new__count", arguments: "", _meta: { progressToken: null } }, { isError: false }],
    ["tools/call", { name: "new__echo", arguments: '{"text": "hi"}' }, HI],
    ["tools/list", null, { tools: expect.any(Array) }],
    ["tools/list", { cursor: null }, { tools: expect.any(Array) }],
    ["ping", [], {}],
    ["initialize", { ...CLIENT, capabilities: { roots: null, sampling: [] } }, { serverInfo: { name: "madang" } }],
  ])("takes a loose %s with the params %j", async (method, params, result) => {
    const headers = { authorization: `Bearer ${token}`, accept: "application/json", "content-type": "text/plain" };
    const response = await post(headers, JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    expect(await response.json()).toMatchObject({ result });
  });

  test.each(["{", [1], 7])("refuses the arguments %j, which have no one reading", async (value) => {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "new__count", arguments: value } };
    const response = await post({ authorization: `Bearer ${token}`, accept: "application/json" }, JSON.stringify(call));
    expect((await response.json()).error.code).toBe(-32602);
  });

  test("streams to a client that accepts only that", async () => {
    const response = await post({ authorization: `Bearer ${token}`, accept: "text/event-stream" });
    expect(await response.text()).toMatch(/^data: .*"result"/m);
  });

  test("answers what is not JSON with a parse error", async () => {
    const response = await post({ authorization: `Bearer ${token}` }, "{");
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32700]);
  });
});

describe("OAuth", () => {
  /** Takes the SDK through discovery and registration, up to the consent page. */
  async function askForConsent(redirectUrl = "http://127.0.0.1/callback") {
    const kept: Record<string, ReturnType<typeof JSON.parse>> = {};
    const keep = (name: string) => (value: unknown) => void Object.assign(kept, { [name]: value });
    const provider: OAuthClientProvider = {
      redirectUrl,
      clientMetadata: { client_name: "An editor", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
      state: () => "the state",
      clientInformation: () => kept.client,
      saveClientInformation: keep("client"),
      tokens: () => kept.tokens,
      saveTokens: keep("tokens"),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: keep("verifier"),
      redirectToAuthorization: keep("url"),
    };
    await expect(connectLegacy({ authProvider: provider })).rejects.toThrow("Unauthorized");
    const page = new URL((await anonymousCaller(product).fetch(kept.url.href)).headers.get("location") ?? "");
    expect(page.pathname).toBe("/connect");
    const path = `/gateway/requests/${page.searchParams.get("request")}`;
    const decide = async (decision: string) => new URL((await user.post(`${path}/decision`, { decision })).body.url);
    return { provider, kept, path, decide };
  }

  test("takes a client from discovery to a call, opens /mcp only, and ends when revoked", async () => {
    const { provider, kept, path, decide } = await askForConsent();
    expect((await anonymousCaller(product).get(path)).status).toBe(401);
    expect((await user.get(path)).body).toMatchObject({ name: "An editor", returnsTo: "http://127.0.0.1" });
    const { searchParams } = await decide("approve");
    expect([searchParams.get("state"), searchParams.get("iss")]).toEqual(["the state", product.url]);
    expect((await user.post(`${path}/decision`, { decision: "approve" })).status).toBe(409);
    await auth(provider, { serverUrl: endpoint(), authorizationCode: searchParams.get("code") ?? "" });

    const first = kept.tokens.access_token;
    await auth(provider, { serverUrl: endpoint() });
    expect(kept.tokens.access_token).not.toBe(first);
    expect(textOf(await (await connectLegacy({ authProvider: provider })).call("new__echo", { text: "hi" }))).toBe(
      "hi",
    );
    expect(JSON.stringify(servers.new.requests)).not.toContain(kept.tokens.access_token);
    const headers = { authorization: `Bearer ${kept.tokens.access_token}` };
    expect((await anonymousCaller(product, headers).get("/me")).status).toBe(401);

    const { items } = (await user.get("/gateway/clients")).body;
    expect(items).toMatchObject([{ name: "An editor" }]);
    expect((await (await signUp(product)).delete(`/gateway/clients/${items[0].id}`)).status).toBe(404);
    expect((await user.delete(`/gateway/clients/${items[0].id}`)).status).toBe(204);
    expect((await post(headers)).status).toBe(401);
    const refresh = {
      grant_type: "refresh_token",
      refresh_token: kept.tokens.refresh_token,
      client_id: kept.client.client_id,
    };
    const refused = await fetch(`${product.url}/oauth/token`, { method: "POST", body: new URLSearchParams(refresh) });
    expect((await refused.json()).error).toBe("invalid_grant");
  });

  test("a denial goes back to the client, also by a scheme of its own, and authorizes nothing", async () => {
    const { decide } = await askForConsent("editor://app/callback");
    expect((await decide("deny")).href).toMatch(/^editor:\/\/app\/callback\?error=access_denied/);
    expect((await user.get("/gateway/clients")).body.items).toEqual([]);
  });

  test("never redirects to an address that the client did not register, and needs PKCE", async () => {
    const { kept, path } = await askForConsent();
    const changed = (change: (query: URLSearchParams) => void) => {
      const url = new URL(kept.url);
      change(url.searchParams);
      return anonymousCaller(product).fetch(url.href);
    };
    const elsewhere = await changed((query) => query.set("redirect_uri", "http://127.0.0.1/elsewhere"));
    expect([elsewhere.status, elsewhere.headers.get("location")]).toEqual([400, null]);
    const bare = await changed((query) => query.delete("code_challenge"));
    expect(bare.headers.get("location")).toContain("/callback?error=invalid_request");
    expect((await user.get(path.slice(0, -4))).status).toBe(404);
  });
});

test("the MCP Inspector's CLI lists and calls the tools", async () => {
  const inspect = async (...args: string[]) => {
    const cli = [process.execPath, join(ROOT, "node_modules/.bin/mcp-inspector"), "--cli", endpoint().href];
    const env = { HOME: tempFolder() };
    const run = startCommand([...cli, "--header", `Authorization: Bearer ${token}`, "--method", ...args], { env });
    expect(await run.exited, run.log()).toBe(0);
    return JSON.parse(run.stdout());
  };
  const [listed, called] = await Promise.all([
    inspect("tools/list"),
    inspect("tools/call", "--tool-name", "old__add", "--tool-arg", "a=128", "b=7"),
  ]);
  expect(listed.tools).toContainEqual(expect.objectContaining({ name: "old__add" }));
  expect(textOf(called)).toBe("135");
});
