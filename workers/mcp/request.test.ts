import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, endpointAt, textOf } from "../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../test/fixtures/mcp-raw.ts";
import { inspect } from "./inspection/inspect.ts";

const key = (value) => ({ "x-key": `${value}-key` });
const answering =
  (method, answer) =>
  ({ rpc }) =>
    rpc?.method === method ? answer(rpc) : undefined;

describe.each(["modern", "session", "sse"])("a request to a %s server", (kind) => {
  test.each([
    ["tools/call", { name: "echo", arguments: { text: "hi" } }],
    ["prompts/get", { name: "greet", arguments: { who: "all" } }],
    ["resources/read", { uri: "note://welcome" }],
  ])("for %s is sent again with a renewed credential", async (method, params) => {
    const renewCredential = vi.fn(async () => ({ headers: key("right") }));
    const client = await connectToNewServer({ kind, key: key("right") }, { headers: key("stale"), renewCredential });
    expect((await client.request(method, params)).kind).toBe("result");
    expect(renewCredential).toHaveBeenCalledOnce();
    expect(JSON.stringify(client.trace)).not.toMatch(/(stale|right)-key/);
  });

  test("is tried with three credentials at most", async () => {
    let count = 0;
    const renewCredential = async () => ({ headers: key(`wrong-${++count}`) });
    const { request } = await connectToNewServer(
      { kind, key: key("right") },
      { headers: key("stale"), renewCredential },
    );
    expect((await request("prompts/list")).kind).toBe("challenge");
    expect(count).toBe(2);
  });

  test("that is an inspection renews its credential too", async () => {
    const renewCredential = async () => ({ headers: key("right") });
    const { endpoint } = await connectToNewServer(
      { kind, key: key("right") },
      { headers: key("stale"), renewCredential },
    );
    expect(await inspect(endpoint)).toMatchObject({ ok: true, challenge: null });
  });
});

test("a server's JSON-RPC error is kept whole, with its HTTP status", async () => {
  const error = { code: -32602, message: "No such prompt", data: { name: "x" } };
  const intercept = answering("prompts/get", ({ id }) => rpcError(id, error, 400));
  const { request } = await connectToNewServer({ intercept });
  expect(await request("prompts/get", { name: "x" })).toMatchObject({
    kind: "failure",
    rpcError: { ...error, status: 400 },
  });
});

test("a request of any method that the server puts off is repeated with its state", async () => {
  const intercept = answering("resources/read", ({ id, params }) =>
    params.requestState === "later"
      ? undefined
      : rpcResult(id, { resultType: "input_required", requestState: "later" }),
  );
  const { request } = await connectToNewServer({ intercept });
  expect((await request("resources/read", { uri: "note://a" })).result.contents[0].text).toBe("The text of note://a");
});

test("a tool runs once though its credential is stale and the new credential's session has expired", async () => {
  const run = vi.fn(() => ({ content: [{ type: "text", text: "ran" }] }));
  const options = { kind: "session", key: key("right"), tools: [{ name: "write", run }] };
  const { call, endpoint, server, nextTurn } = await connectToNewServer(options, { headers: key("right") });
  await call("write");
  await nextTurn();
  server.restart();
  Object.assign(endpoint, { headers: key("stale"), renewCredential: async () => ({ headers: key("right") }) });
  expect(textOf(await call("write"))).toBe("ran");
  expect(run).toHaveBeenCalledTimes(2);
});

test("a 401 from the site that a server redirects to renews no credential", async () => {
  const { server } = await connectToNewServer({ key: key("other") });
  const renewCredential = vi.fn(async () => ({ headers: key("newer") }));
  const intercept = () => new Response(null, { status: 307, headers: { location: server.url } });
  const { server: front } = await connectToNewServer({ intercept });
  const inspected = await inspect(endpointAt(front.url, { headers: key("own"), renewCredential }));
  expect(inspected.problem.hint).toContain("never follow a redirect");
  expect(renewCredential).not.toHaveBeenCalled();
});

test.each([400, 401, 403, 404, 410])("a call is not sent again after a 303 that leads to a %i", async (status) => {
  const headers = { "www-authenticate": 'Bearer error="insufficient_scope"' };
  const intercept = ({ rpc, path }) => {
    if (path === "/result") return new Response("Session not found", { status, headers });
    if (rpc?.method === "tools/call") return new Response(null, { status: 303, headers: { location: "/result" } });
  };
  const renewCredential = vi.fn(async () => ({ headers: key("newer") }));
  const { call, server } = await connectToNewServer({ kind: "session", intercept }, { renewCredential });
  expect(await call("echo")).toMatchObject({ kind: "failure", problem: { reason: "failed_after_see_other" } });
  expect([server.calls().length, renewCredential.mock.calls.length]).toEqual([1, 0]);
});

test.each([
  [1, 400, -32000, "Checkout session already expired"],
  [1, 400, -32603, "Checkout session not found"],
  [1, 400, -32603, "The repository is not initialized"],
  [1, 400, -32602, "Invalid session ID"],
  [1, 404, -32602, "No such order"],
  [1, 404, -32002, "Resource not found"],
  [2, 400, -32000, "Bad Request: Mcp-Session-Id header is required"],
  [2, 400, -32600, "Bad Request: Missing session ID"],
  [2, 400, -32601, "Session ID required in mcp-session-id header"],
  [2, 400, -32000, "Bad Request: A new session can only be created by an initialize request."],
  [2, 400, null, "Bad Request: Session ID is required"],
  [2, 400, null, "Invalid or missing session ID"],
  [2, 400, null, "No transport found for sessionId"],
  [2, 400, null, "sessionid must be provided"],
])(
  "a call is sent %i time(s) when it is answered with HTTP %i, code %s and %j",
  async (times, status, code, message) => {
    const intercept = answering("tools/call", ({ id }) =>
      code ? rpcError(id, { code, message }, status) : new Response(message, { status }),
    );
    const { call, server } = await connectToNewServer({ kind: "session", intercept });
    await call("echo");
    expect(server.calls()).toHaveLength(times);
  },
);
