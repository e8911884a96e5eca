import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, createTestClient, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { textResult } from "../../../test/fixtures/mcp-server.ts";
import { CHAT_CAPABILITIES } from "../../contract/protocol/capabilities.ts";
import { inspect } from "../inspection/inspect.ts";

const echo = async (client) => textOf(await client.call("echo", { text: "hi" }));
const handshakesOf = (server) => server.requests.flatMap(({ rpc }) => (rpc?.method === "initialize" ? rpc.params : []));
const events = (...messages) =>
  new Response(messages.map((message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });

describe("a server that refuses initialize", () => {
  const unknownField = ({ id }) => rpcError(id, { code: -32603, message: 'Unrecognized field "form"' });
  const badRequest = () => new Response("Invalid message format", { status: 400 });
  const hasModes = ({ capabilities }) => capabilities.elicitation?.form;

  test.each([
    ["session", "elicitation's modes", hasModes, unknownField, { elicitation: {} }],
    ["sse", "elicitation's modes", hasModes, badRequest, { elicitation: {} }],
    ["session", "the client's title", ({ clientInfo }) => clientInfo.title, badRequest, { elicitation: {} }],
    ["raw", "any elicitation", ({ capabilities }) => capabilities.elicitation, unknownField, {}],
  ])("(%s) over %s is offered less, and only that from then on", async (kind, _name, objects, refuse, taken) => {
    const intercept = ({ rpc }) => (rpc?.method === "initialize" && objects(rpc.params) ? refuse(rpc) : undefined);
    const client = await connectToNewServer({ kind, intercept });
    client.endpoint.protocol = JSON.parse(JSON.stringify((await inspect(client.endpoint)).protocol));
    client.server.requests.length = 0;
    expect(await echo(client)).toBe("hi");
    expect(handshakesOf(client.server).map(({ capabilities }) => capabilities)).toEqual([taken]);
  });

  test("for a moment is not remembered as strict", async () => {
    let failures = 1;
    const intercept = ({ rpc }) =>
      rpc?.method === "initialize" && failures-- > 0 ? new Response("Oops", { status: 500 }) : undefined;
    const { ok, protocol } = await inspect((await connectToNewServer({ kind: "raw", intercept })).endpoint);
    expect([ok, protocol.declaration]).toEqual([true, undefined]);
  });

  test("and names its versions in words is offered the newest of them", async () => {
    const message = "Unsupported protocol version: 2025-11-25 (supported versions: 2025-03-26, 2025-06-18)";
    const intercept = ({ rpc }) =>
      rpc?.params?.protocolVersion === "2025-11-25" ? rpcError(rpc.id, { code: -32000, message }, 400) : undefined;
    const client = await connectToNewServer({ kind: "session", intercept });
    expect((await inspect(client.endpoint)).protocol.version).toBe("2025-06-18");
  });
});

describe("a pin", () => {
  test.each([
    ["session", "2026-07-28"],
    ["raw", "2026-07-28"],
    ["raw", "2025-11-25"],
  ])("that a %s server does not speak (%s) is refused, and nothing else is tried", async (kind, pinnedProtocol) => {
    const { endpoint, server } = await connectToNewServer({ kind }, { pinnedProtocol });
    expect((await inspect(endpoint)).problem.reason).toBe("pinned_version_refused");
    expect(server.methods()).toHaveLength(1);
  });

  test("leaves the transport to be detected", async () => {
    const { endpoint } = await connectToNewServer({ kind: "sse" }, { pinnedProtocol: "2024-11-05" });
    expect((await inspect(endpoint)).protocol).toMatchObject({ transport: "sse", version: "2024-11-05" });
  });

  test("takes effect in an open dialogue, whatever was remembered", async () => {
    const client = await connectToNewServer();
    client.endpoint.protocol = (await inspect(client.endpoint)).protocol;
    for (const pinnedProtocol of [null, "2025-06-18", null]) {
      client.endpoint.pinnedProtocol = pinnedProtocol;
      expect(await echo(client)).toBe("hi");
      expect(client.server.requests.at(-1).headers["mcp-protocol-version"]).toBe(pinnedProtocol ?? "2026-07-28");
    }
  });
});

describe("a load balancer's cookie", () => {
  /** Puts a server behind a balancer that answers the handshake with a cookie, and loses every request without one. */
  async function connectBehindBalancer(kind) {
    const tools = [{ name: "echo", run: (_input, { headers }) => textResult(`Got ${headers.cookie}`) }];
    const client = await connectToNewServer({ kind, tools });
    const { fetch } = client.endpoint;
    const balancer = { issued: 0, rotates: false };
    client.endpoint.fetch = async (request) => {
      if (new URL(request.url).origin !== client.server.origin) return fetch(request);
      const isFirst = kind === "sse" ? request.method === "GET" : !request.headers.has("mcp-session-id");
      if (!isFirst && !request.headers.has("cookie")) return new Response("Session not found", { status: 404 });
      const answered = await fetch(request);
      const response = new Response(answered.body, answered);
      if (answered.ok && (isFirst || (balancer.rotates && request.method === "POST"))) {
        response.headers.append("set-cookie", `route=machine-number-${++balancer.issued}; Path=/; HttpOnly`);
        response.headers.append("set-cookie", "old=gone; Expires=Thu, 01 Jan 1970 00:00:00 GMT");
      }
      return response;
    };
    const calls = () => client.server.requests.filter(({ rpc }) => rpc?.method === "tools/call");
    return { client, balancer, sent: () => calls().map(({ headers }) => headers.cookie) };
  }

  test.each(["session", "sse"])("of a %s server is sent back, and is in no result or trace", async (kind) => {
    const { client, sent } = await connectBehindBalancer(kind);
    expect(await echo(client)).toBe("Got route=[masked]");
    expect(sent()).toEqual(["route=machine-number-1"]);
    expect(JSON.stringify(client.trace)).not.toContain("machine-number");
  });

  test("lasts as long as its session, follows changes, and reaches no other session", async () => {
    const { client, balancer, sent } = await connectBehindBalancer("session");
    await echo(client);
    for (const rotates of [true, false]) {
      balancer.rotates = rotates;
      await client.nextTurn();
      await echo(client);
    }
    await echo(createTestClient({ ...client.endpoint }));
    client.server.restart();
    await echo(client);
    expect(sent()).toEqual([1, 1, 2, 3, 2, 4].map((number) => `route=machine-number-${number}`));
    const handshakes = client.server.requests.filter(({ rpc }) => rpc?.method === "initialize");
    expect(handshakes.map(({ headers }) => headers.cookie)).toEqual([undefined, undefined, undefined]);
  });

  test("does not replace a cookie that is the user's key", async () => {
    const { client, sent } = await connectBehindBalancer("session");
    client.endpoint.headers = { Cookie: "login=mine" };
    await echo(client);
    client.endpoint.headers = { Cookie: "route=mine" };
    await echo(client);
    expect(sent()).toEqual(["login=mine; route=machine-number-1", "route=mine"]);
  });

  test("does not follow a redirect to another origin", async () => {
    const { server: other } = await connectToNewServer({ kind: "raw" });
    const { client } = await connectBehindBalancer("session");
    client.server.options.intercept = ({ rpc }) =>
      rpc?.method === "tools/call" ? Response.redirect(other.url, 307) : undefined;
    expect(await echo(client)).toBe("hi");
    expect(other.requests.map(({ headers }) => headers.cookie)).toEqual([undefined]);
  });
});

test("a 2026 server that logs only when asked has its lines in the trace", async () => {
  const log = { method: "notifications/message", params: { level: "info", data: "Opening the index" } };
  const intercept = ({ rpc: { id, method, params } }) => {
    if (method !== "tools/call") return undefined;
    const result = textResult("hi");
    return params._meta["io.modelcontextprotocol/logLevel"] ? events(log, { id, result }) : rpcResult(id, result);
  };
  const client = await connectToNewServer({ intercept }, { logLevel: "debug" });
  expect(await echo(client)).toBe("hi");
  expect(client.trace.at(-1).response.body).toContain("Opening the index");
});

test("a 2025 server that can log is asked for a level once in a session, and may refuse", async () => {
  const intercept = ({ rpc }) => {
    if (rpc?.method !== "initialize") return undefined;
    const result = { protocolVersion: "2025-11-25", capabilities: { logging: {} } };
    return new Response(rpcResult(rpc.id, result).body, { headers: { "mcp-session-id": "one" } });
  };
  const client = await connectToNewServer({ kind: "raw", intercept }, { logLevel: "debug" });
  await Promise.all([echo(client), echo(client)]);
  await client.nextTurn();
  expect(await echo(client)).toBe("hi");
  expect(client.server.methods().slice(3)).toEqual(["logging/setLevel", ...Array(3).fill("tools/call")]);
});

describe("the client's capabilities", () => {
  const common = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
  const apps = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };

  test("go with each request to a 2026 server", async () => {
    const client = await connectToNewServer({}, { capabilities: CHAT_CAPABILITIES });
    await echo(client);
    expect(client.server.calls()[0]._meta["io.modelcontextprotocol/clientCapabilities"]).toEqual({
      ...common,
      extensions: { ...apps, "io.modelcontextprotocol/tasks": {} },
    });
  });

  test("each have their own session with a 2025 server", async () => {
    const client = await connectToNewServer({ kind: "session" });
    for (const capabilities of [undefined, CHAT_CAPABILITIES, undefined, CHAT_CAPABILITIES]) {
      client.endpoint.capabilities = capabilities;
      await echo(client);
    }
    expect(handshakesOf(client.server).map(({ capabilities }) => capabilities)).toEqual([
      { elicitation: common.elicitation },
      { ...common, tasks: {}, extensions: apps },
    ]);
  });

  test("are lessened for a strict server, for that caller alone", async () => {
    const intercept = ({ rpc }) =>
      rpc?.params?.capabilities?.extensions ? new Response("Unknown field", { status: 400 }) : undefined;
    const onProtocol = vi.fn();
    const client = await connectToNewServer(
      { kind: "raw", intercept },
      { capabilities: CHAT_CAPABILITIES, onProtocol },
    );
    await echo(client);
    expect(handshakesOf(client.server).at(-1).capabilities).toEqual({ elicitation: {}, sampling: {}, roots: {} });
    expect(onProtocol.mock.calls[0][0].declaration).toBeUndefined();
  });
});

describe("a call that waits at the server", () => {
  const question = { message: "Who?", requestedSchema: { type: "object", properties: {} } };
  const tools = [
    { name: "ask", run: (_input, { elicit }) => elicit(question).then(() => textResult("answered")) },
    { name: "wait", run: () => new Promise(() => {}) },
  ];

  test.each([400, 401, 404])(
    "ends at once, and is not sent again, when the answer to its form gets a %i",
    async (status) => {
      const refusal = { code: -32600, message: "This session takes no responses" };
      const intercept = ({ rpc }) => (rpc && !rpc.method ? rpcError(null, refusal, status) : undefined);
      const renewCredential = async () => ({ headers: { authorization: "Bearer another" } });
      const client = await connectToNewServer({ kind: "session", tools, intercept }, { renewCredential });
      const { problem } = await client.call("ask", {}, { elicit: async () => ({ action: "accept", content: {} }) });
      expect(problem).toMatchObject({ reason: "answer_refused", message: expect.stringContaining(refusal.message) });
      expect(client.server.calls()).toHaveLength(1);
    },
  );

  test("is cancelled with a reason that says who stopped it", async () => {
    const client = await connectToNewServer({ kind: "session", tools });
    const stop = new AbortController();
    const call = client.call("wait", {}, { signal: stop.signal });
    await vi.waitFor(() => expect(client.server.calls()).toHaveLength(1), 10_000);
    stop.abort();
    await call;
    const cancellation = () => client.server.requests.find(({ rpc }) => rpc?.method === "notifications/cancelled");
    await expect.poll(() => cancellation()?.rpc.params.reason).toBe("The user stopped the call.");
  });
});
