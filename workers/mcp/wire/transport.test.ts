import { afterEach, describe, expect, test, vi } from "vitest";
import { connectToNewServer, createTestClient, textOf } from "../../../test/fixtures/mcp-client.ts";
import { textResult } from "../../../test/fixtures/mcp-server.ts";
import { LIMITS } from "../../contract/limits.ts";

const rpc = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const answerTo = (id, text = "done") => rpc({ id, result: textResult(text) });
const respond = (body, type = "text/event-stream") => new Response(body, { headers: { "content-type": type } });
const encode = (text) => new TextEncoder().encode(text);

function calledWith(answer, kind = "raw") {
  const intercept = ({ rpc }, request) => (rpc?.method === "tools/call" ? answer(rpc.id, request) : undefined);
  return connectToNewServer({ kind, intercept });
}

function endless(text) {
  const bytes = encode(text);
  return new ReadableStream({ pull: (controller) => controller.enqueue(bytes) });
}

describe("an answer is understood", () => {
  test.each([
    ["as plain text", (id) => respond(answerTo(id), "text/plain")],
    ["as events under a JSON type", (id) => respond(`event: message\ndata: ${answerTo(id)}\n\n`, "application/json")],
    ["after a byte order mark", (id) => respond(`\ufeff${answerTo(id)}`, "application/json")],
    [
      "in a batch",
      (id) => respond(`[${rpc({ method: "notifications/message" })},${answerTo(id)}]`, "application/json"),
    ],
    ["with its id as a string", (id) => respond(answerTo(String(id)), "application/json")],
    ["beside a null error", (id) => Response.json({ jsonrpc: "2.0", id, error: null, result: textResult("done") })],
    ["with a null _meta", (id) => respond(`data: ${rpc({ id, result: { ...textResult("done"), _meta: null } })}\n\n`)],
    ["among noise", (id) => respond(`: hi\r\n\r\ndata: ping\r\n\r\ndata: {"a":\r\n\r\ndata: ${answerTo(id)}\r\n\r\n`)],
    ["without the blank line after it", (id) => respond(`data: ${answerTo(id)}`)],
    [
      "on a stream that stays open",
      (id) => respond(new ReadableStream({ start: (c) => c.enqueue(encode(`data: ${answerTo(id)}\n\n`)) })),
    ],
  ])("%s", async (_name, answer) => {
    expect(textOf(await (await calledWith(answer)).call("echo"))).toBe("done");
  });

  test("from a 2026 server that names no result type", async () => {
    const { call } = await calledWith((id) => respond(answerTo(id), "application/json"), "modern");
    expect(textOf(await call("echo"))).toBe("done");
  });

  test("after progress whose fields are null or of the wrong type", async () => {
    const progress = (progressToken) =>
      rpc({ method: "notifications/progress", params: { progressToken, progress: "2", total: null, message: 7 } });
    const { call } = await calledWith((id) => respond(`data: ${progress(id)}\n\ndata: ${answerTo(id)}\n\n`));
    const onProgress = vi.fn();
    expect(textOf(await call("echo", {}, { onProgress }))).toBe("done");
    expect(onProgress).toHaveBeenCalledExactlyOnceWith({ progress: 2 });
  });

  test("among messages whose numbers are objects that no number can be made of", async () => {
    const odd = { toString: 1, valueOf: 1 };
    const noise = [
      { id: "other", error: { code: odd } },
      { method: "notifications/progress", params: { progressToken: odd, progress: odd } },
    ];
    const { call } = await calledWith((id) => respond(`[${noise.map(rpc)},${answerTo(id)}]`, "application/json"));
    expect(textOf(await call("echo"))).toBe("done");
  });

  test("as the last event before an HTTP+SSE stream closes", async () => {
    const { readable, writable } = new TransformStream();
    const stream = writable.getWriter();
    const fetch = async (request) => {
      if (request.method === "GET") {
        void stream.write(encode("event: endpoint\ndata: /messages\n\n"));
        return respond(readable);
      }
      const { id, method } = await request.json();
      const result = method === "initialize" ? { protocolVersion: "2024-11-05" } : textResult("done");
      if (id) void stream.write(encode(`data: ${rpc({ id, result })}\n\n`));
      if (method === "tools/call") void stream.close();
      return new Response(null, { status: 202 });
    };
    const protocol = { transport: "sse", version: "2024-11-05", capabilities: {} };
    expect(textOf(await createTestClient({ url: "https://old.example/sse", fetch, protocol }).call("echo"))).toBe(
      "done",
    );
  });

  test("byte by byte, and with half an emoji made well-formed", async () => {
    const bytes = (id) => [...encode(`data: ${answerTo(id, "한 🎉 \ud83c")}\n\n`)].map((byte) => Uint8Array.of(byte));
    const { call } = await calledWith((id) => respond(ReadableStream.from(bytes(id))));
    expect(textOf(await call("echo"))).toBe("한 🎉 \ufffd");
  });
});

describe("a broken response", () => {
  async function brokenThen(resumed) {
    const { call, server } = await connectToNewServer({ kind: "raw" });
    let id = 0;
    server.options.intercept = ({ method, rpc, headers }) => {
      if (method === "GET") return resumed(headers["last-event-id"], id);
      if (rpc.method !== "tools/call") return undefined;
      id = rpc.id;
      return respond('id: first\nretry: 1\ndata: \n\nid: torn\ndata: {"jsonrpc"');
    };
    const outcome = await call("echo");
    expect(server.calls()).toHaveLength(1);
    return outcome;
  }

  test("is resumed from its last whole event, as often as it breaks", async () => {
    const outcome = await brokenThen((from, id) =>
      respond(from === "first" ? "id: second\ndata: \n\n" : `data: ${answerTo(id, from)}\n\n`),
    );
    expect(textOf(outcome)).toBe("second");
  });

  test("is resumed from the same event after a poll that brought nothing", async () => {
    let polls = 0;
    const outcome = await brokenThen((from, id) => respond(polls++ ? `data: ${answerTo(id, from)}\n\n` : ": wait\n\n"));
    expect(textOf(outcome)).toBe("first");
  });

  test("is not resumed once its parts together are over the limit", async () => {
    let parts = 0;
    const noise = `: ${"x".repeat(LIMITS.resultBytes / 2)}`;
    const { problem } = await brokenThen((_from, id) =>
      respond(++parts < 5 ? `id: ${parts}\ndata: \n\n${noise}\n\n` : `data: ${answerTo(id)}\n\n`),
    );
    expect([problem?.code, parts]).toEqual(["response_too_large", 2]);
  });

  test.each([401, 404, 405])(
    "that cannot be resumed (%i) is a failure, and not a reason to call again",
    async (status) => {
      expect((await brokenThen(() => new Response(null, { status }))).problem.message).toContain("broke");
    },
  );

  test("is released, since workerd would otherwise keep it and its whole turn for ever", async () => {
    const body = new ReadableStream({ pull: (controller) => controller.error(new Error("Reset")) });
    const protocol = { transport: "http", version: "2026-07-28", capabilities: {} };
    const { call } = createTestClient({ url: "https://reset.example/mcp", fetch: async () => respond(body), protocol });
    expect((await call("echo")).problem.code).toBe("unreachable");
    await vi.waitUntil(() => !body.locked, 20_000);
  });

  test("of an HTTP+SSE server that dies fails its calls at once", async () => {
    const { call, server } = await connectToNewServer({ kind: "sse" });
    expect((await call("hang", {}, { onProgress: server.close })).problem.code).toBe("unreachable");
  });
});

describe("size", () => {
  test.each(["modern", "sse"])(
    "a result just under the limit from a %s server is kept whole, and cut in the trace",
    async (kind) => {
      const text = "x".repeat(LIMITS.resultBytes - 2000);
      const { call, trace } = await connectToNewServer({ kind, tools: [{ name: "big", run: () => textResult(text) }] });
      expect(textOf(await call("big"))).toHaveLength(text.length);
      expect(textOf(await call("big"))).toHaveLength(text.length);
      expect(trace.at(-1).response.body).toMatch(/^.{60000,65000}\[The rest is not in the trace\.\]$/s);
    },
  );

  test.each([
    ["one too large", (id) => respond(answerTo(id, "x".repeat(LIMITS.resultBytes)), "application/json"), "8 MB"],
    ["endless JSON", () => respond(endless("[0,".repeat(20_000)), "application/json"), "8 MB"],
    ["an endless line", () => respond(endless("data".repeat(20_000))), "8 MB"],
    ["endless comments", () => respond(endless(`: ${"x".repeat(60_000)}\n\n`)), "8 MB"],
    ["deep nesting", () => respond("[".repeat(500_000), "application/json"), "64 levels"],
    ["countless values", () => respond(`[${"{},".repeat(600_000)}{}]`, "application/json"), "JSON values"],
  ])("%s is refused, and the next call works", async (_name, answer, limit) => {
    const { call, server } = await calledWith(answer);
    expect((await call("echo")).problem).toMatchObject({
      code: "response_too_large",
      message: expect.stringContaining(limit),
    });
    server.options.intercept = undefined;
    expect(textOf(await call("echo", { text: "hi" }))).toBe("hi");
  });

  test("a secret across the cut of a trace is still masked", async () => {
    const secret = "MARKER-".repeat(20);
    const { call, endpoint, trace } = await calledWith((id) =>
      respond(answerTo(id, secret.repeat(2000)), "application/json"),
    );
    endpoint.headers = { "x-key": secret };
    await call("echo");
    expect(JSON.stringify(trace)).not.toContain("MARKER");
  });
});

/** The clock is faked, so these servers are in-process: a socket's timers would stop with it. */
describe("time", () => {
  afterEach(() => vi.useRealTimers());

  async function heldCall(options = {}) {
    vi.useFakeTimers();
    const received = [];
    const opened = Promise.withResolvers();
    const fetch = async (request) => {
      const { id, method } = await request.json();
      received.push(method ?? "answer");
      if (method === "initialize") return Response.json({ id, result: { protocolVersion: "2025-06-18" } });
      if (method !== "tools/call") return new Response(null, { status: 202 });
      return respond(new ReadableStream({ start: (stream) => opened.resolve({ id, stream }) }));
    };
    const protocol = { transport: "http", version: "2025-06-18", capabilities: {} };
    const outcome = createTestClient({ url: "https://slow.example/mcp", fetch, protocol }).call(
      "slow",
      {},
      { timeoutMs: 60_000, ...options },
    );
    const { id, stream } = await opened.promise;
    const send = (message) => stream.enqueue(encode(`data: ${rpc(message)}\n\n`));
    return {
      outcome,
      received,
      send,
      progress: () => send({ method: "notifications/progress", params: { progressToken: id, progress: 1 } }),
      finish: () => send({ id, result: textResult("done") }),
    };
  }

  test("silence ends a call, which is cancelled and not repeated", async () => {
    const { outcome, received, send } = await heldCall();
    await vi.advanceTimersByTimeAsync(59_000);
    send({ method: "notifications/message", params: { data: "Logging is not progress" } });
    await vi.advanceTimersByTimeAsync(1000);
    expect((await outcome).problem).toMatchObject({ code: "timeout", message: expect.stringContaining("60 seconds") });
    expect(received.slice(2)).toEqual(["tools/call", "notifications/cancelled"]);
  });

  test("progress keeps a call alive, and no timer outlives it", async () => {
    const { outcome, progress, finish } = await heldCall();
    for (let minute = 0; minute < 9; minute++) {
      progress();
      await vi.advanceTimersByTimeAsync(59_000);
    }
    finish();
    expect(textOf(await outcome)).toBe("done");
    await vi.advanceTimersByTimeAsync(100);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("but not for more than ten minutes", async () => {
    const { outcome, progress } = await heldCall();
    for (let step = 0; step < 12; step++) {
      progress();
      await vi.advanceTimersByTimeAsync(50_000);
    }
    expect((await outcome).problem.message).toContain("10 minutes");
  });

  test("the idle timeout is suspended while the user answers an elicitation", async () => {
    const answer = Promise.withResolvers();
    const { outcome, send, finish } = await heldCall({ elicit: () => answer.promise });
    send({ id: 1, method: "elicitation/create", params: { message: "Sure?" } });
    await vi.advanceTimersByTimeAsync(300_000);
    answer.resolve({ action: "accept" });
    await vi.advanceTimersByTimeAsync(59_000);
    finish();
    expect(textOf(await outcome)).toBe("done");
  });

  test("a request whose id or method is too long to be remembered is not answered", async () => {
    const { outcome, received, send, finish } = await heldCall();
    const long = "x".repeat(100_000);
    for (const request of [
      { id: long, method: "ping" },
      { id: 1, method: long },
      { id: 2, method: "ping" },
    ])
      send(request);
    await vi.advanceTimersByTimeAsync(1000);
    finish();
    await outcome;
    expect(received.slice(3)).toEqual(["answer"]);
  });

  test("a flood of progress and pings is throttled", async () => {
    const onProgress = vi.fn();
    const { outcome, received, send, progress, finish } = await heldCall({ onProgress });
    for (let id = 0; id < 1000; id++) {
      progress();
      send({ id, method: "ping" });
    }
    finish();
    await outcome;
    await vi.waitUntil(() => received.length >= 203);
    expect([onProgress.mock.calls.length, received.filter((method) => method === "answer").length]).toEqual([100, 200]);
  });
});
