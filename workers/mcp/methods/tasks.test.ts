import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { textResult } from "../../../test/fixtures/mcp-server.ts";
import { createTaskServer, NAME_REQUEST, SAMPLING_REQUEST } from "../../../test/fixtures/mcp-tasks.ts";
import { CHAT_CAPABILITIES } from "../../contract/protocol/capabilities.ts";
import { toLogLine } from "../logging.ts";
import { toSamplingRequest } from "../sampling.ts";
import { taskContinuation } from "./continuation.ts";

const sample = () => new Promise(() => {});

describe("a 2026 task", () => {
  async function start() {
    const { intercept, tasks, store } = createTaskServer();
    const client = await connectToNewServer({ intercept }, { capabilities: CHAT_CAPABILITIES });
    const started = await client.call("report");
    const poll = (continuation = started.continuation) => client.call("report", {}, { continuation, sample });
    return { server: client.server, task: tasks[0], store, started, poll };
  }

  test("is polled for its status and its result, and its tool is called once", async () => {
    const { server, task, started, poll } = await start();
    expect(started).toMatchObject({ kind: "task", pollMs: 500 });
    await task.status("Half done");
    expect(await poll()).toMatchObject({ kind: "task", message: "Half done" });
    await task.complete(textResult("All done"));
    expect([textOf(await poll()), server.calls().length]).toEqual(["All done", 1]);
  });

  test("gets a form's values, the model's message and no roots", async () => {
    const { task, poll } = await start();
    const asked = task.requireInput({ who: NAME_REQUEST, poem: SAMPLING_REQUEST, roots: { method: "roots/list" } });
    const { state, elicitations, samplings } = await poll();
    expect([elicitations.who.mode, samplings.poem]).toEqual(["form", SAMPLING_REQUEST.params]);
    const poem = { role: "assistant", content: { type: "text", text: "Drip" }, model: "m" };
    expect((await poll({ state, answers: { who: { action: "accept" } }, samples: { poem } })).kind).toBe("task");
    expect(await asked).toEqual({ who: { action: "accept", content: { name: "Mina" } }, poem, roots: { roots: [] } });
  });

  test("is cancelled when the user declines its sampling request", async () => {
    const { task, poll } = await start();
    task.requireInput({ poem: SAMPLING_REQUEST }).catch(() => {});
    const { result } = await poll({ state: (await poll()).state, answers: {}, samples: { poem: null } });
    expect([result.cause, task.signal.aborted]).toEqual(["declined", true]);
  });

  test.each([
    ["task_failed", ({ task }) => task.fail({ code: -32603, message: "Out of ink" }), "Out of ink"],
    ["task_cancelled_by_server", ({ store, task }) => store.cancel(task.taskId), "cancelled at its server"],
    ["task_lost", ({ store }) => store.close(), "not called again"],
  ])("ends with the reason %s", async (reason, act, words) => {
    const started = await start();
    await act(started);
    const outcome = await started.poll();
    expect([outcome.result.reason, textOf(outcome)]).toEqual([reason, expect.stringContaining(words)]);
  });

  test("keeps the user's answer through an outage", async () => {
    const { server, task, poll } = await start();
    const asked = task.requireInput({ who: NAME_REQUEST });
    const answered = { state: (await poll()).state, answers: { who: { action: "decline" } } };
    const { intercept } = server.options;
    server.options.intercept = () => new Response("Down", { status: 503 });
    const failed = await poll(answered);
    expect(failed).toMatchObject({ kind: "task", problem: { reason: "server_down" } });
    server.options.intercept = intercept;
    await poll(failed.continuation);
    expect(await asked).toEqual({ who: { action: "decline" } });
  });
});

describe("a 2025 task", () => {
  async function pollOf(status, fetchResult, fields = {}) {
    const intercept = ({ rpc: { id, method } = {} }) =>
      method === "tasks/get" ? rpcResult(id, status) : method === "tasks/result" ? fetchResult(id) : undefined;
    const client = await connectToNewServer({ kind: "raw", intercept });
    const continuation = { ...taskContinuation({ id: "t", form: "core", answered: [] }), ...fields };
    return { outcome: await client.call("echo", {}, { continuation }), server: client.server };
  }

  test.each([
    [{ status: "working", pollInterval: 1 }, 500],
    [{ status: "working", pollInterval: 1e12 }, 60_000],
    [{ status: null, pollInterval: "soon", statusMessage: 7 }, 1000],
  ])("with the status %j is polled again in %i ms", async (status, pollMs) => {
    expect((await pollOf(status)).outcome).toMatchObject({ kind: "task", pollMs });
  });

  test("that has failed gives the reason from its status", async () => {
    const noResult = (id) => rpcError(id, { code: -32603, message: "No result stored" });
    const { outcome } = await pollOf({ status: "failed", statusMessage: "Out of ink" }, noResult);
    expect(textOf(outcome)).toBe("The task failed. Its server says: Out of ink");
  });

  test("is sent late answers under the ids of its requests", async () => {
    const fields = { answers: { 0: { action: "decline" } }, samples: { '"s"': null } };
    const { server } = await pollOf({ status: "working" }, null, fields);
    expect(server.requests.filter(({ rpc }) => rpc && !rpc.method).map(({ rpc }) => rpc)).toMatchObject([
      { id: 0, result: { action: "decline" } },
      { id: "s", error: { code: -1 } },
    ]);
  });
});

test("a 2026 server that asks only for roots is answered without the user, but not for ever", async () => {
  const inputRequests = { roots: { method: "roots/list" } };
  const intercept = vi.fn(({ rpc: { id, method, params } }) => {
    if (method !== "tools/call" || (params.inputResponses && params.name === "echo")) return undefined;
    return rpcResult(id, { resultType: "input_required", inputRequests });
  });
  const { call, server } = await connectToNewServer({ intercept });
  expect(textOf(await call("echo", { text: "hi" }))).toBe("hi");
  expect(server.calls()[1].inputResponses).toEqual({ roots: { roots: [] } });
  expect((await call("add")).result.cause).toBe("too_many_rounds");
});

test.each([
  ["no maxTokens", { maxTokens: undefined }],
  ["no message of the user's", { messages: [{ role: "assistant", content: { type: "text", text: "Hi" } }] }],
  ["audio", { messages: [{ role: "user", content: { type: "audio", mimeType: "audio/wav", data: "" } }] }],
  ["tools", { tools: [{ name: "search" }] }],
  ["too many messages", { messages: Array(201).fill(SAMPLING_REQUEST.params.messages[0]) }],
  ["too much text", { systemPrompt: "x".repeat(1_000_000) }],
])("a sampling request with %s is refused", (_name, fields) => {
  expect(toSamplingRequest({ ...SAMPLING_REQUEST.params, ...fields })).toBeNull();
});

test.each([
  [
    { level: "error", logger: "db", data: "Lost" },
    { level: "error", logger: "db", message: "Lost" },
  ],
  [
    { level: "info", data: { msg: "Wrapped", extra: null } },
    { level: "info", message: "Wrapped" },
  ],
  [
    { level: "info", data: { msg: "Wrapped", extra: { rows: 3 } } },
    { level: "info", message: 'Wrapped {"rows":3}' },
  ],
  [
    { level: "info", data: { msg: "Kept", rows: 3 } },
    { level: "info", message: '{"msg":"Kept","rows":3}' },
  ],
  [
    { level: "WARN", logger: null, data: { n: JSON.rawJSON("1.10") } },
    { level: "info", message: '{"n":1.10}' },
  ],
  [{ data: "x".repeat(3000) }, { level: "info", message: `${"x".repeat(1999)}…` }],
])("log message %# is read", (params, line) => {
  expect(toLogLine(params)).toEqual(line);
});
