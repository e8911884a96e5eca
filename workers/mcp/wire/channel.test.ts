import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectToNewServer, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { textResult } from "../../../test/fixtures/mcp-server.ts";
import { inspect } from "../inspection/inspect.ts";
import { openChannel } from "./channel.ts";
import { withDeadline } from "./deadline.ts";
import { parseMessages } from "./messages.ts";

const EVENTS = { headers: { "content-type": "text/event-stream" } };
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

/** Opens a channel without a handshake, to a server that answers every message with `answer`. */
async function channelTo(version, answer, headers?) {
  const intercept = ({ rpc }, request) => answer(rpc, request);
  const { endpoint, server, trace } = await connectToNewServer({ kind: "raw", intercept }, { headers });
  const channel = await openChannel(endpoint, { transport: "http", version, capabilities: {} });
  onTestFinished(() => channel.end());
  await channel.resume();
  const request = (method, params?, rest?) =>
    withDeadline(endpoint.url, { timeoutMs: 30_000 }, (deadline) =>
      channel.request(endpoint, { method, params, deadline, ...rest }),
    );
  return { request, server, trace };
}

describe.each(["2026-07-28", "2025-11-25"])("on a %s channel", (version) => {
  const tool = { name: "t", inputSchema: {} };

  test("any method is sent with its params, whichever revision it belongs to", async () => {
    const { request, trace } = await channelTo(version, ({ id, method, params }) => rpcResult(id, { method, params }));
    const methods = ["ping", "logging/setLevel", "resources/subscribe", "tasks/result", "tasks/update"];
    methods.push("initialize", "tools/call", "tools/list", "acme/search", "constructor");
    // An older server's channel answers these two itself.
    if (version === "2026-07-28") methods.push("server/discover", "subscriptions/listen");
    const params = { name: 7, cursor: null, task: { ttl: "long" }, requestState: "s" };
    for (const method of methods) expect(await request(method, params)).toMatchObject({ method, params });
    expect(trace.map(({ label }) => label)).toEqual(methods);
  });

  test.each([
    [{ resultType: "complete", content: "odd", _meta: { "acme/trace": [null], progressToken: {} } }],
    [{ resultType: "input_required", _meta: { "io.modelcontextprotocol/serverInfo": { name: 1 } } }],
    [{ resultType: "task", taskId: "1", status: "working" }],
    [{ resultType: "acme/receipt" }],
    [{ a: 1 }, { a: 1, resultType: "complete" }],
    [{ resultType: null, _meta: null }, { resultType: "complete" }],
    [{ resultType: 5, _meta: ["a"] }, { resultType: "complete" }],
  ])("the result %j keeps its type and its _meta", async (sent, expected = sent) => {
    const { request } = await channelTo(version, ({ id }) => rpcResult(id, sent));
    expect(await request("tools/call", {}, { tool })).toStrictEqual(expected);
    expect(await request("resources/read", { uri: "a:b" })).toStrictEqual(expected);
  });

  test("a secret in _meta is masked", async () => {
    const answer = ({ id }) => rpcResult(id, { _meta: { seen: "the-secret" } });
    const { request } = await channelTo(version, answer, { "x-key": "the-secret" });
    expect((await request("acme/search"))._meta).toEqual({ seen: "[masked]" });
  });

  test("an error keeps its code and its data", async () => {
    const error = { code: -32002, message: "No such note", data: { uri: "note://a", near: ["note://b"] } };
    const { request } = await channelTo(version, ({ id }) => rpcError(id, error));
    await expect(request("resources/read", { uri: "note://a" })).rejects.toMatchObject({ status: 200, error });
  });

  test("the caller's _meta is sent, beside the progress token", async () => {
    const { request, server } = await channelTo(version, ({ id }) => rpcResult(id, {}));
    const _meta = { traceparent: "00-ab", "io.modelcontextprotocol/logLevel": "debug" };
    await request("tools/call", { _meta }, { tool, onProgress: () => {} });
    await request("acme/search", { _meta: { ..._meta, progressToken: "mine" } });
    const [call, search] = server.requests.map(({ rpc }) => rpc);
    expect(call.params._meta).toMatchObject({ ..._meta, progressToken: call.id });
    expect(search.params._meta).toMatchObject({ ..._meta, progressToken: "mine" });
  });

  test("a raw number in the params keeps its digits", async () => {
    const { request, trace } = await channelTo(version, ({ id }) => rpcResult(id, {}));
    await request("tools/call", { arguments: { n: JSON.rawJSON("12345678901234567890.10") } }, { tool });
    expect(trace[0].request.body).toContain('"n":12345678901234567890.10');
  });
});

test.each([
  ["prompts/get", { name: "greet" }, "greet"],
  ["prompts/get", { name: " greet" }, "=?base64?IGdyZWV0?="],
  ["prompts/get", { name: "=?base64?YQ==?=" }, "=?base64?PT9iYXNlNjQ/WVE9PT89?="],
  ["resources/read", { uri: "note://a", name: "a" }, "note://a"],
  ["tasks/get", { taskId: "42" }, "42"],
  ["acme/search", { name: "a" }, undefined],
])("a 2026 request %s with %j has the name %j in its headers", async (method, params, name) => {
  const { request, server } = await channelTo("2026-07-28", ({ id }) => rpcResult(id, {}));
  await request(method, params);
  const [{ headers }] = server.requests;
  expect([headers["mcp-method"], headers["mcp-name"]]).toEqual([method, name]);
});

describe("a server's own messages", () => {
  test.each([{ id: 1, method: "sampling/createMessage" }, { method: "notifications/message" }])(
    "keep their _meta, if it is an object: %j",
    (head) => {
      const paramsOf = (params) => parseMessages(JSON.stringify({ jsonrpc: "2.0", ...head, params }), String)[0].params;
      expect(paramsOf({ a: 1, _meta: { "acme/trace": null } })).toStrictEqual({ a: 1, _meta: { "acme/trace": null } });
      expect(paramsOf({ a: 1, _meta: null })).toStrictEqual({ a: 1 });
    },
  );

  /** Holds each call open, and lets the test write to its response. A call's index is its `n` argument. */
  async function heldCalls(...hooks) {
    const streams = [];
    const { request, server } = await channelTo("2025-11-25", ({ id, method, params }) => {
      if (!method) return new Response(null, { status: 202 });
      const { readable, writable } = new TransformStream();
      const writer = writable.getWriter();
      const send = (message) => writer.write(new TextEncoder().encode(event(message)));
      streams[params.n] = { send, finish: () => send({ id, result: {} }) };
      return new Response(readable, EVENTS);
    });
    const results = Promise.all(
      hooks.map((each, n) => request("tools/call", { n, _meta: { progressToken: "mine" } }, each)),
    );
    await vi.waitUntil(() => streams.filter(Boolean).length === hooks.length, 20_000);
    return {
      streams,
      answers: () => server.requests.flatMap(({ rpc }) => (rpc.method ? [] : [rpc])),
      finish: () => Promise.all([results, ...streams.map(({ finish }) => finish())]),
    };
  }
  const asking = (id, params) => ({ id, method: "elicitation/create", params });

  test("reach the call on whose response they came, though they have the same id and an odd _meta", async () => {
    const hooks = ["first", "second"].map((call) => ({
      onRequest: async (_method, { message }) => ({ result: { content: { [call]: message } } }),
    }));
    const { streams, answers, finish } = await heldCalls(...hooks);
    const _meta = { progressToken: null, "io.modelcontextprotocol/related-task": 1 };
    await Promise.all(streams.map(({ send }, n) => send(asking("q", { message: `To ${n}`, _meta }))));
    await vi.waitUntil(() => answers().length === 2, 20_000);
    await finish();
    expect(answers().map(({ id, result }) => [id, result.content])).toEqual(
      expect.arrayContaining([
        ["q", { first: "To 0" }],
        ["q", { second: "To 1" }],
      ]),
    );
  });

  test("are answered with the caller's own result or error, whatever their method", async () => {
    const given = {
      "acme/ask": { result: { odd: null } },
      "tasks/get": { error: { code: -1, message: "No", data: 1 } },
    };
    const { streams, answers, finish } = await heldCalls({ onRequest: async (method) => given[method] ?? null });
    for (const method of [...Object.keys(given), "roots/list", "acme/other"])
      await streams[0].send({ id: method, method });
    await vi.waitUntil(() => answers().length === 4, 20_000);
    await finish();
    expect(Object.fromEntries(answers().map(({ id, jsonrpc, ...answer }) => [id, answer]))).toEqual({
      ...given,
      "roots/list": { result: { roots: [] } },
      "acme/other": { error: { code: -32601, message: expect.any(String) } },
    });
  });

  test("are passed as they were sent, if they are notifications, to the call on whose response they came", async () => {
    const hooks = [{ onNotification: vi.fn() }, { onNotification: vi.fn() }];
    const { streams, finish } = await heldCalls(...hooks);
    const sent = [
      ["notifications/progress", { progressToken: "mine", progress: "odd" }],
      ["notifications/tools/list_changed", {}],
      ["acme/news", { _meta: { a: null } }],
    ];
    for (const [method, params] of sent) await streams[1].send({ method, params });
    await finish();
    expect(hooks.map(({ onNotification }) => onNotification.mock.calls)).toEqual([[], sent]);
  });

  test("can withdraw one elicitation of several", async () => {
    const elicit = vi.fn(() => new Promise(() => {}));
    const { streams, finish } = await heldCalls({ onRequest: elicit });
    for (const id of [1, 0]) await streams[0].send(asking(id, {}));
    await vi.waitUntil(() => elicit.mock.calls.length === 2, 20_000);
    await streams[0].send({ method: "notifications/cancelled", params: { requestId: 0 } });
    const withdrawn = () => elicit.mock.calls.map(([, , signal]) => signal.aborted);
    await vi.waitUntil(() => withdrawn().includes(true), 20_000);
    expect(withdrawn()).toEqual([false, true]);
    await finish();
  });
});

test("a stopped call is cancelled by the id that the server saw", async () => {
  const { call, server } = await connectToNewServer({ kind: "session" });
  const stop = new AbortController();
  await call("hang", {}, { signal: stop.signal, onProgress: () => stop.abort() });
  const sent = (name) => server.requests.find(({ rpc }) => rpc?.method === name).rpc;
  expect(sent("notifications/cancelled").params.requestId).toBe(sent("tools/call").id);
});

describe.each(["modern", "raw"])("the _meta that a %s server adds", (kind) => {
  const _meta = { "acme/trace": "MARKER" };

  test("changes nothing in an inspection, from which revisions are hashed", async () => {
    const { endpoint } = await connectToNewServer({ kind });
    async function addingMeta(request) {
      const response = await endpoint.fetch(request);
      const text = await response.text();
      const body = text.replace(/"result":\{(?!\})/, `"result":{"_meta":${JSON.stringify(_meta)},`);
      added.push(body.replace('"_meta":{"io.', '"_meta":{"acme/trace":"MARKER","io.'));
      return new Response(added.at(-1) || null, { status: response.status, headers: { "content-type": "text/plain" } });
    }
    const added = [];
    const plain = await inspect(endpoint);
    expect(plain).toMatchObject({ ok: true, serverInfo: { name: "fixture" } });
    expect(await inspect({ ...endpoint, fetch: addingMeta })).toStrictEqual(plain);
    expect(added.filter((body) => body.includes("MARKER"))).toHaveLength(2);
  });

  test("stays with a tool's result, for its app, and out of its progress", async () => {
    const intercept = ({ rpc }) => {
      if (rpc.method !== "tools/call") return undefined;
      const params = { progressToken: rpc.params._meta.progressToken, progress: 1, _meta };
      const result = { ...textResult("done"), _meta };
      return new Response(event({ method: "notifications/progress", params }) + event({ id: rpc.id, result }), EVENTS);
    };
    const { call } = await connectToNewServer({ kind, intercept });
    const onProgress = vi.fn();
    const outcome = await call("echo", {}, { onProgress });
    expect([textOf(outcome), onProgress.mock.calls]).toEqual(["done", [[{ progress: 1 }]]]);
    expect(outcome.result._meta).toEqual(_meta);
  });
});
