import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { textResult } from "../../../test/fixtures/mcp-server.ts";
import { inspect } from "../inspection/inspect.ts";
import { openSessions } from "./sessions.ts";

const HANDSHAKE = ["initialize", "notifications/initialized"];

/**
 * Sets up a client as it is after registration: the protocol is known, and the server's record of requests is empty.
 */
async function registered(options) {
  const client = await connectToNewServer(options);
  client.endpoint.protocol = (await inspect(client.endpoint)).protocol;
  client.server.requests.length = 0;
  return { client, server: client.server, echo: async (text = "hi") => textOf(await client.call("echo", { text })) };
}

const handshakes = (server) => server.methods().filter((method) => method === "initialize").length;

describe("what a call costs", () => {
  test("a 2026 server gets one request, and none to warm up", async () => {
    const { client, server, echo } = await registered({ kind: "modern" });
    await client.sessions.prepare(client.endpoint);
    expect(await echo()).toBe("hi");
    expect(server.requests.map(({ rpc }) => rpc.method)).toEqual(["tools/call"]);
  });

  test.each(["session", "raw"])("a %s server gets one handshake for parallel calls and later turns", async (kind) => {
    const { client, server, echo } = await registered({ kind });
    await Promise.all([client.sessions.prepare(client.endpoint), echo(), echo()]);
    await client.nextTurn();
    expect(await echo()).toBe("hi");
    expect(server.methods()).toEqual([...HANDSHAKE, "tools/call", "tools/call", "tools/call"]);
  });

  test("an HTTP+SSE server gets one handshake a turn, since its session ends with its stream", async () => {
    const { client, server, echo } = await registered({ kind: "sse" });
    await Promise.all([echo(), echo()]);
    await client.nextTurn();
    await echo();
    expect(server.methods()).toEqual([...HANDSHAKE, "tools/call", "tools/call", ...HANDSHAKE, "tools/call"]);
  });

  test("a protocol that was not known is detected once and reported", async () => {
    const onProtocol = vi.fn();
    const client = await connectToNewServer({ kind: "modern" }, { onProtocol });
    await client.call("echo");
    await client.nextTurn();
    await client.call("echo");
    expect(client.server.methods()).toEqual(["server/discover", "tools/call", "tools/call"]);
    expect(onProtocol).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ version: "2026-07-28" }));
  });
});

describe("a session", () => {
  test("is not used with other credentials, and its key holds none", async () => {
    const { client, server } = await registered({ kind: "session" });
    const stored = new Map();
    const sessions = openSessions(stored);
    for (const key of ["first-key", "second-key", "first-key"]) {
      client.endpoint.headers = { "x-key": key };
      await client.call("echo", {}, { sessions });
    }
    await sessions.close();
    expect(handshakes(server)).toBe(2);
    expect(JSON.stringify([...stored])).not.toContain("first-key");
  });

  test("never sees a request id twice, though each turn has a new client", async () => {
    const { client, server, echo } = await registered({ kind: "session" });
    await echo();
    await client.nextTurn();
    await echo();
    expect(new Set(server.requests.flatMap(({ rpc }) => rpc?.id ?? [])).size).toBe(3);
  });

  test("that no store keeps is ended at the server, as is an inspection's", async () => {
    const { endpoint, server, call } = await connectToNewServer({ kind: "session" });
    const sessions = openSessions();
    await call("echo", {}, { sessions });
    await sessions.close();
    await inspect(endpoint);
    await vi.waitUntil(() => server.requests.filter(({ method }) => method === "DELETE").length === 2, 20_000);
  });

  test.each([
    ["404", undefined],
    ["400 and no valid session", "Bad Request: No valid session ID provided"],
    ["400 and not initialized", "Bad Request: Server not initialized"],
  ])("that is answered with %s is made again, once for all parallel calls", async (_name, message) => {
    const { server, echo } = await registered({ kind: "session" });
    await echo();
    const old = server.requests.at(-1).headers["mcp-session-id"];
    server.restart();
    server.options.intercept = ({ headers }) =>
      message && headers["mcp-session-id"] === old ? rpcError(null, { code: -32000, message }, 400) : undefined;
    expect(await Promise.all(["a", "b", "c"].map(echo))).toEqual(["a", "b", "c"]);
    expect(handshakes(server)).toBe(2);
  });

  test.each([
    ["a crash", () => new Response("Cannot read properties of undefined", { status: 500 })],
    ["an error under a 200", () => rpcError(null, { code: -32000, message: "Unknown session" })],
  ])("that is answered with %s fails that call, and not the next", async (_name, answer) => {
    const { server, echo } = await registered({ kind: "session" });
    await echo();
    const old = server.requests.at(-1).headers["mcp-session-id"];
    server.options.intercept = ({ headers }) => (headers["mcp-session-id"] === old ? answer() : undefined);
    expect(await echo("lost")).not.toBe("lost");
    expect(await echo("next")).toBe("next");
    expect(server.calls()).toHaveLength(3);
  });

  test("of an HTTP+SSE server that restarted is made again", async () => {
    const { server, echo } = await registered({ kind: "sse" });
    await echo();
    server.restart();
    expect(await echo("again")).toBe("again");
  });

  test("that expires at once is tried only twice", async () => {
    const { server, echo } = await registered({ kind: "session" });
    server.options.intercept = ({ rpc }) =>
      rpc?.method === "tools/call" ? rpcError(null, { code: -32001, message: "Session not found" }, 404) : undefined;
    expect((await echo()).problem.message).toContain("Session not found");
    expect(server.calls()).toHaveLength(2);
  });

  test("is not warmed up once its turn has ended", async () => {
    const { client, server, echo } = await registered({ kind: "session" });
    await client.sessions.close();
    await client.sessions.prepare(client.endpoint);
    expect(server.requests).toEqual([]);
    expect(await echo()).toBe("hi");
  });

  test("that is retired loses its stream as soon as its last call ends", async () => {
    const { server, client, echo } = await registered({ kind: "session" });
    const streams = [];
    client.endpoint.fetch = (request) => {
      if (request.method === "GET") streams.push(request);
      return fetch(request);
    };
    const stop = new AbortController();
    const held = client.call("hang", {}, { signal: stop.signal });
    await vi.waitUntil(() => server.calls().length === 1, 20_000);
    server.options.intercept = ({ rpc }) =>
      rpc?.method === "tools/call" ? new Response(null, { status: 500 }) : undefined;
    await echo();
    await echo();
    expect(streams.map(({ signal }) => signal.aborted)).toEqual([false, true]);
    stop.abort();
    await held;
    expect(streams[0].signal.aborted).toBe(true);
  });

  test("whose turn ends while its protocol is being detected leaves no stream open", async () => {
    const intercept = ({ rpc }) => (rpc?.method === "server/discover" ? new Promise(() => {}) : undefined);
    const { endpoint, sessions } = await connectToNewServer({ kind: "session", intercept });
    const streams = [];
    endpoint.fetch = (request) => {
      if (request.method === "GET") streams.push(request);
      return fetch(request);
    };
    endpoint.onExchange = ({ label }) => label === "notifications/initialized" && setImmediate(sessions.close);
    await sessions.prepare(endpoint);
    await vi.waitUntil(() => streams[0].signal.aborted, 5000);
  });

  test("whose handshake failed is tried afresh by the next call", async () => {
    const { server, echo } = await registered({ kind: "session" });
    server.options.intercept = () => new Response("Starting", { status: 503 });
    expect((await echo()).problem.code).toBe("unreachable");
    server.options.intercept = undefined;
    expect(await echo()).toBe("hi");
  });

  test("is still made for one call when another, which began it, is stopped", async () => {
    const { client, server, echo } = await registered({ kind: "session" });
    const stop = new AbortController();
    server.options.intercept = () => void stop.abort();
    const [stopped, other] = await Promise.all([client.call("echo", {}, { signal: stop.signal }), echo()]);
    expect([textOf(stopped), other]).toEqual([expect.stringContaining("stopped"), "hi"]);
    expect(server.calls()).toHaveLength(1);
  });

  test.each([400, 404, 405, 406])("carries on when its optional stream gets %i, and asks only once", async (status) => {
    const { client, server, echo } = await registered({ kind: "session" });
    server.options.intercept = ({ method }) => (method === "GET" ? new Response("No", { status }) : undefined);
    expect(await echo()).toBe("hi");
    await vi.waitUntil(() => client.trace.some(({ label }) => label === "stream"), 20_000);
    await client.nextTurn();
    expect(await echo()).toBe("hi");
    expect(server.requests.filter(({ method }) => method === "GET")).toHaveLength(1);
  });
});

describe("a server that has changed", () => {
  const changes = [
    ["modern", "session"],
    ["modern", "sse"],
    ["session", "sse"],
    ["sse", "modern"],
    ["raw", "session"],
  ];
  test.each(changes)("from %s to %s is detected again, and the tool runs once", async (kind, next) => {
    const run = vi.fn(() => textResult("ran"));
    const { client, server, echo } = await registered({ kind, tools: [{ name: "echo", run }] });
    await echo();
    await client.nextTurn();
    server.options.kind = next;
    expect(await echo()).toBe("ran");
    expect(run).toHaveBeenCalledTimes(2);
    expect((await inspect(client.endpoint)).ok).toBe(true);
  });

  test("to 2026 only is detected again", async () => {
    const { server, echo } = await registered({ kind: "session" });
    await echo();
    const refusal = { code: -32022, message: "Unsupported protocol version", data: { supported: ["2026-07-28"] } };
    server.options.kind = "modern";
    server.options.intercept = ({ headers, rpc }) =>
      headers["mcp-protocol-version"] === "2026-07-28" ? undefined : rpcError(rpc?.id, refusal, 400);
    expect(await echo("new")).toBe("new");
  });
});

describe.each(["modern", "session"])("a call to a %s server that may have run is not repeated after", (kind) => {
  const events = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });
  test.each([
    ["HTTP 500", () => new Response("Oops", { status: 500 })],
    ["HTTP 502", () => new Response("Bad gateway", { status: 502 })],
    ["HTTP 400", () => new Response("Upstream said no", { status: 400 })],
    ["a stream that ends early", () => events(": working\n\n")],
    ["half an answer", () => new Response('{"jsonrpc":"2.0","res')],
    ["an answer to another request", () => rpcResult("other", textResult("Not yours"))],
    ["a tool's own words about a session", (id) => rpcError(id, { code: -32000, message: "Session not initialized" })],
  ])("%s", async (_name, answer) => {
    const { client, server } = await registered({ kind });
    server.options.intercept = ({ rpc }) => (rpc?.method === "tools/call" ? answer(rpc.id) : undefined);
    const outcome = await client.call("echo");
    expect(outcome.kind === "failure" || outcome.result.isError).toBe(true);
    expect(server.calls()).toHaveLength(1);
  });
});
