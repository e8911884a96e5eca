import { describe, expect, onTestFinished, test } from "vitest";
import { CLOUDFLARE_BLOCKS } from "../../../test/fixtures/firewall.ts";
import { connectToNewServer, endpointAt, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { listen } from "../../../test/support/loopback.ts";
import { singleHopFetch } from "../../platform/outbound/fetch.ts";
import { inspect, inspectHandshake } from "./inspect.ts";

const page = (status = 200) =>
  new Response("<!doctype html><h1>Welcome</h1>", { status, headers: { "content-type": "text/html" } });
const events = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });
const redirect = (location, status = 307) => new Response(null, { status, headers: { location } });
const never = () => new Promise(() => {});

async function site(handler) {
  const { url, close } = await listen(handler);
  onTestFinished(close);
  return url;
}

function expectFailure({ ok, problem, stages }, code, stage, words) {
  expect({ ok, code: problem?.code, last: stages.at(-1) }).toEqual({
    ok: false,
    code,
    last: { name: stage, ok: false },
  });
  expect(stages.slice(0, -1).every((passed) => passed.ok)).toBe(true);
  expect(`${problem.message} ${problem.hint}`).toMatch(words);
  expect(problem.message).not.toMatch(/fetch failed|<h1>/);
}

describe("an inspection stops with the cause", () => {
  test("for what is not a URL", async () => {
    expectFailure(await inspect(endpointAt("not a url")), "invalid_url", "address", /http or https/);
  });

  test("for a local address where those are not allowed, without contacting it", async () => {
    const { endpoint, server } = await connectToNewServer({}, { fetch: singleHopFetch({ allowLocal: false }) });
    expectFailure(await inspect(endpoint), "forbidden_address", "address", /local or private/);
    expect(server.requests).toEqual([]);
  });

  test("for a closed port", async () => {
    const { endpoint, server } = await connectToNewServer();
    await server.close();
    expectFailure(await inspect(endpoint), "unreachable", "reach", /is running/);
  });

  test("for a wrong path", async () => {
    const { server } = await connectToNewServer();
    expectFailure(await inspect(endpointAt(`${server.origin}/api`)), "endpoint_not_found", "http", /\/api.*\/mcp/);
  });

  test("for a stalled server", async () => {
    expectFailure(await inspect(endpointAt(await site(never)), { timeoutMs: 200 }), "timeout", "reach", /stalled/);
  });

  const versions = { code: -32022, message: "Unsupported", data: { supported: ["2031-01-01"] } };
  test.each([
    ["a home page", () => page(), "not_mcp", "http", /web page/],
    [
      "a home page that has no POST route",
      ({ method }) => page(method === "GET" ? 200 : 404),
      "not_mcp",
      "http",
      /web page/,
    ],
    ["a static site", ({ method }) => page(method === "GET" ? 200 : 405), "not_mcp", "http", /web page/],
    ["a 404 page", () => page(404), "endpoint_not_found", "http", /404/],
    ["a REST API", () => Response.json({ status: "ok" }), "not_mcp", "http", /not with MCP/],
    ["an empty answer", () => new Response(null, { status: 204 }), "not_mcp", "http", /204/],
    ["a firewall", () => page(403), "unreachable", "http", /firewall/],
    ["a tunnel that is down", () => page(530), "unreachable", "http", /tunnel.*530/],
    ["a rate limit", () => new Response("Slow down", { status: 429 }), "unreachable", "http", /limiting.*Slow down/],
    ["a crash", () => new Response("KeyError: x", { status: 500 }), "protocol_error", "http", /500.*KeyError/],
    [
      "a host check",
      () => new Response("Invalid Host header", { status: 421 }),
      "protocol_error",
      "http",
      /allowed hosts/,
    ],
    ["a redirect loop", () => redirect("/"), "protocol_error", "http", /loop/],
    ["a revision from the future", () => rpcError(null, versions, 400), "protocol_error", "handshake", /2031-01-01/],
    [
      "an error",
      () => rpcError(null, { code: -32603, message: "No database" }),
      "protocol_error",
      "handshake",
      /No database/,
    ],
    ["a wrong id", () => rpcResult("other", {}), "protocol_error", "handshake", /request's id/],
  ])("for %s", async (_name, handler, code, stage, words) => {
    expectFailure(await inspect(endpointAt(await site(handler))), code, stage, words);
  });

  test.each(Object.entries(CLOUDFLARE_BLOCKS))(
    "for Cloudflare's block as %s, with or without a key",
    async (_form, block) => {
      const endpoint = endpointAt(await site(block));
      expectFailure(await inspect(endpoint), "unreachable", "http", /firewall/);
      expectFailure(
        await inspect({ ...endpoint, headers: { "x-api-key": "a key" } }),
        "unreachable",
        "http",
        /firewall/,
      );
    },
  );

  test("for a tool list that fails, and keeps what the handshake gave", async () => {
    const intercept = ({ rpc }) =>
      rpc?.method === "tools/list" ? rpcError(rpc.id, { code: 1, message: "Broken" }) : undefined;
    const { endpoint } = await connectToNewServer({ intercept });
    const inspected = await inspect(endpoint);
    expectFailure(inspected, "protocol_error", "tools", /Broken/);
    expect(inspected.serverInfo.name).toBe("fixture");
    expect(await inspectHandshake(endpoint)).toMatchObject({ ok: true, protocol: { version: "2026-07-28" } });
  });
});

describe("auth", () => {
  const key = { "x-api-key": "right-key" };
  const challenge = (value, body = "") => new Response(body, { status: 401, headers: { "www-authenticate": value } });
  const metadataAt = (where, document) => (request) =>
    new URL(request.url).pathname === `/.well-known/${where}` ? Response.json(document) : challenge("Bearer");

  test.each(["modern", "session", "sse"])("a missing and a wrong key of a %s server read differently", async (kind) => {
    const { endpoint } = await connectToNewServer({ kind, key });
    expectFailure(await inspect(endpoint), "auth_required", "auth", /wants a key/);
    expectFailure(
      await inspect({ ...endpoint, headers: { "x-api-key": "wrong" } }),
      "auth_rejected",
      "auth",
      /refused/,
    );
    expect(await inspect({ ...endpoint, headers: key })).toMatchObject({
      ok: true,
      auth: { type: "header", headers: [{ name: "x-api-key" }] },
    });
  });

  test.each([
    ["its challenge", () => challenge('Bearer resource_metadata="/metadata"')],
    ["metadata for its path", metadataAt("oauth-protected-resource/mcp", { authorization_servers: ["/"] })],
    ["metadata at its root", metadataAt("oauth-protected-resource", { authorization_servers: ["/"] })],
    ["its own authorization server", metadataAt("oauth-authorization-server", { authorization_endpoint: "/a" })],
  ])("OAuth is known by %s, but a wrong key is still a wrong key", async (_name, handler) => {
    const url = `${await site(handler)}/mcp`;
    const keyless = await inspect(endpointAt(url));
    expectFailure(keyless, "auth_required", "auth", /sign in/);
    expect(keyless).toMatchObject({ auth: { type: "oauth" }, challenge: { status: 401 } });
    const wrong = await inspect(endpointAt(url, { headers: { authorization: "wrong-key" } }));
    expectFailure(wrong, "auth_rejected", "auth", /starts with "Bearer "/);
    expect(JSON.stringify([wrong.problem, wrong.auth])).not.toMatch(/oauth/i);
  });

  test.each([
    ["Authorization", ({ method }) => (method === "GET" ? page() : challenge("Bearer"))],
    ["X-Acme-Token", () => challenge("ApiKey", "Missing X-Acme-Token header")],
    ["Authorization", () => Response.json({ message: "Forbidden" }, { status: 403 })],
    ["X-Api-Key", () => new Response("Bad request: X-Api-Key is missing", { status: 400 })],
    ["Authorization", () => rpcError(null, { code: -32001, message: "Unauthorized" })],
  ])("without metadata, the header %s is proposed", async (name, handler) => {
    const { auth } = await inspect(endpointAt(await site(handler)));
    expect(auth).toMatchObject({ type: "header", headers: [{ name }] });
  });

  test("a key that the server quotes in its error is masked", async () => {
    const url = await site(({ headers }) => new Response(`Bad: ${headers.get("x-api-key")}`, { status: 500 }));
    expect((await inspect(endpointAt(url, { headers: key }))).problem.message).toContain("Bad: [masked]");
  });

  test("only a 403 for lack of scope is a challenge", async () => {
    const { call, server } = await connectToNewServer();
    const wwwAuthenticate = 'Bearer error="insufficient_scope", scope="write"';
    server.options.intercept = () =>
      new Response(null, { status: 403, headers: { "www-authenticate": wwwAuthenticate } });
    expect(await call("echo")).toEqual({ kind: "challenge", challenge: { status: 403, wwwAuthenticate } });
    server.options.intercept = () => new Response(null, { status: 403 });
    expect((await call("echo")).kind).toBe("failure");
  });
});

describe("an old server is found", () => {
  test.each([
    ["a 400 that is not JSON-RPC", () => new Response("Bad request", { status: 400 })],
    ["a 401", () => new Response(null, { status: 401 })],
    ["a 404", () => new Response(null, { status: 404 })],
    ["a 500", () => page(500)],
    ["a bare 202", () => new Response(null, { status: 202 })],
    ["a page", () => page()],
    ["an empty result", ({ id }) => rpcResult(id, {})],
    ["an empty stream", () => events("")],
    ["silence", never],
  ])("and remembered when server/discover gets %s", async (_name, answer) => {
    const intercept = ({ rpc }) => (rpc?.method === "server/discover" ? answer(rpc) : undefined);
    const { endpoint, server, call } = await connectToNewServer({ kind: "session", intercept });
    endpoint.protocol = (await inspect(endpoint)).protocol;
    expect(textOf(await call("echo", { text: "hi" }))).toBe("hi");
    expect(server.methods().filter((method) => method === "server/discover")).toHaveLength(1);
  });

  test.each(["2024-11-05", "2025-03-26", "2025-06-18"])("when it refuses all versions but %s", async (version) => {
    const intercept = ({ rpc }) => {
      if (rpc?.method !== "initialize") return undefined;
      return rpc.params.protocolVersion === version
        ? rpcResult(rpc.id, { protocolVersion: version, capabilities: null, serverInfo: { name: "old", title: null } })
        : rpcError(rpc.id, { code: -32602, message: "Unsupported", data: { supported: [version] } });
    };
    const { endpoint, server } = await connectToNewServer({ kind: "raw", intercept });
    const { ok, protocol, serverInfo } = await inspect(endpoint);
    expect([ok, protocol.version, serverInfo]).toEqual([true, version, { name: "old", version: "" }]);
    expect(server.requests.at(-1).headers["mcp-protocol-version"]).toBe(version);
  });

  test("when it refuses the notification that ends the handshake", async () => {
    const intercept = ({ rpc }) =>
      rpc && !rpc.id ? rpcError(null, { code: -32601, message: "Unknown" }, 400) : undefined;
    expect((await inspect((await connectToNewServer({ kind: "raw", intercept })).endpoint)).ok).toBe(true);
  });

  test("when it opens its HTTP+SSE stream for a POST too", async () => {
    const intercept = ({ method, path }) =>
      method === "POST" && path === "/mcp" ? events("event: endpoint\ndata: /messages\n\n") : undefined;
    expect((await inspect((await connectToNewServer({ kind: "sse", intercept })).endpoint)).protocol.transport).toBe(
      "sse",
    );
  });

  test("when it takes HTTP+SSE messages on the same path, and so wants a session for each POST", async () => {
    const intercept = ({ method, path }) =>
      method === "POST" && path === "/mcp" ? rpcError(null, { code: -32000, message: "No sessionId" }, 400) : undefined;
    expect((await inspect((await connectToNewServer({ kind: "sse", intercept })).endpoint)).protocol.transport).toBe(
      "sse",
    );
  });

  test("but not followed to a message endpoint on another origin", async () => {
    const other = await connectToNewServer();
    const url = await site(({ method }) =>
      method === "GET" ? events(`event: endpoint\ndata: ${other.server.url}\n\n`) : new Response(null, { status: 405 }),
    );
    expectFailure(await inspect(endpointAt(url)), "protocol_error", "handshake", /another site/);
    expect(other.server.requests).toEqual([]);
  });
});

test("a server that is slow to start, and speaks both revisions, is found to speak the newer", async () => {
  const started = Promise.withResolvers();
  const intercept = ({ rpc }) => {
    if (rpc.method === "notifications/initialized") started.resolve(undefined);
    return rpc.method === "server/discover" ? started.promise : undefined;
  };
  expect((await inspect((await connectToNewServer({ intercept })).endpoint)).protocol.version).toBe("2026-07-28");
});

describe("a redirect", () => {
  const key = { "x-key": "right-key" };

  test.each([301, 302, 307, 308])("%i within the origin keeps the body and the key", async (status) => {
    const intercept = ({ path }) => (path === "/mcp" ? redirect("/mcp/", status) : undefined);
    const { call } = await connectToNewServer({ kind: "session", key, intercept }, { headers: key });
    expect(textOf(await call("echo", { text: "hi" }))).toBe("hi");
  });

  test("from behind a TLS proxy to http stays on https", async () => {
    const { server } = await connectToNewServer({
      intercept: ({ path }) => (path === "/mcp" ? redirect("http://proxy.example:8000/mcp/") : undefined),
    });
    const asked = new Set();
    const proxy = async (request) => {
      asked.add(request.url);
      const { method, headers } = request;
      return fetch(server.origin + new URL(request.url).pathname, {
        method,
        headers,
        body: await request.text(),
        redirect: "manual",
      });
    };
    expect((await inspect({ url: "https://proxy.example/mcp", fetch: proxy })).ok).toBe(true);
    expect([...asked]).toEqual(["https://proxy.example/mcp", "https://proxy.example/mcp/"]);
  });

  test("to another origin is followed without the key", async () => {
    const { server } = await connectToNewServer({ kind: "session" });
    const endpoint = endpointAt(await site(() => redirect(server.url)), { headers: key });
    expect((await inspect(endpoint)).ok).toBe(true);
    server.options.key = key;
    expectFailure(await inspect(endpoint), "auth_required", "auth", /never follow a redirect/);
    expect(JSON.stringify(server.requests)).not.toContain("right-key");
  });
});

test("every request has a User-Agent", async () => {
  const { endpoint, server } = await connectToNewServer({ kind: "session", key: { "x-key": "right-key" } });
  await inspect(endpoint);
  await inspect({ ...endpoint, headers: server.options.key });
  expect(new Set(server.requests.map(({ headers }) => headers["user-agent"]))).toEqual(new Set(["Madang/1"]));
});
