import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, textOf } from "../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../test/fixtures/mcp-raw.ts";
import { textResult } from "../../test/fixtures/mcp-server.ts";

const named = { action: "accept", content: { name: "Mina" } };
const page = { mode: "url", message: "Pay first", url: "https://shop.example/pay", elicitationId: "1" };
const asking = (question) => [
  { name: "ask", run: async (_args, { elicit }) => textResult(JSON.stringify(await elicit(question))) },
];

describe.each(["session", "sse"])("a %s server's elicitation", (kind) => {
  test("is answered while its call is held open, with defaults for what was left out", async () => {
    const { call, trace } = await connectToNewServer({ kind });
    const elicit = vi.fn(async () => named);
    expect(textOf(await call("ask_name", {}, { elicit }))).toBe("Hello, Mina.");
    expect(elicit.mock.calls[0][0]).toMatchObject({
      mode: "form",
      message: "What is your name?",
      schema: { required: ["name"] },
    });
    expect(trace.find(({ label }) => label === "tools/call").response.body).toContain("elicitation/create");
  });

  test("may be a page to open", async () => {
    const { call } = await connectToNewServer({ kind, tools: asking(page) });
    const elicit = vi.fn(async () => named);
    expect(textOf(await call("ask", {}, { elicit }))).toBe('{"action":"accept"}');
    expect(elicit.mock.calls[0][0]).toEqual({ mode: "url", message: "Pay first", url: page.url });
  });

  test("is refused if its page is not http", async () => {
    const { call } = await connectToNewServer({ kind, tools: asking({ ...page, url: "javascript:alert(1)" }) });
    const elicit = vi.fn();
    expect((await call("ask", {}, { elicit })).result.isError).toBe(true);
    expect(elicit).not.toHaveBeenCalled();
  });

  test("is cancelled when there is nobody to ask", async () => {
    expect(textOf(await (await connectToNewServer({ kind })).call("ask_name"))).toBe("No name: cancel.");
  });

  test("lapses when its call is stopped", async () => {
    const { call } = await connectToNewServer({ kind });
    const stop = new AbortController();
    const elicit = vi.fn(() => new Promise(() => stop.abort()));
    expect(textOf(await call("ask_name", {}, { elicit, signal: stop.signal }))).toContain("stopped");
    expect(elicit.mock.calls[0][1].aborted).toBe(true);
  });
});

test("an elicitation on a 2025 server's standalone stream reaches the user, though the first call to take it ends", async () => {
  const bothRunning = Promise.withResolvers();
  const firstAsked = Promise.withResolvers();
  const tools = [
    { name: "bystander", run: () => firstAsked.promise.then(() => textResult("done")) },
    {
      name: "ask",
      run: async (args, context) =>
        bothRunning.promise.then(() => asking({ ...page, onStandaloneStream: true })[0].run(args, context)),
    },
  ];
  const { call, server, trace } = await connectToNewServer({ kind: "session", tools });
  const bystander = call("bystander", {}, { elicit: () => new Promise(() => firstAsked.resolve()) });
  const asker = call("ask", {}, { elicit: async () => ({ action: "decline" }) });
  await vi.waitUntil(() => server.calls().length === 2 && trace.some(({ label }) => label === "stream"), 20_000);
  bothRunning.resolve();
  expect([textOf(await bystander), textOf(await asker)]).toEqual(["done", '{"action":"decline"}']);
});

describe("a 2025 server's required URL elicitation", () => {
  async function requiringUrl() {
    const client = await connectToNewServer({ kind: "raw" });
    const error = { code: -32042, message: "Needs a visit", data: { elicitations: [page] } };
    client.server.options.intercept = ({ rpc }) => (rpc.method === "tools/call" ? rpcError(rpc.id, error) : undefined);
    const { elicitations, state } = await client.call("echo", { text: "paid" });
    client.server.options.intercept = undefined;
    expect(Object.values(elicitations)).toEqual([{ mode: "url", message: "Pay first", url: page.url }]);
    const answer = (action) => {
      const continuation = { state, answers: { [Object.keys(elicitations)[0]]: { action } } };
      return client.call("echo", { text: "paid" }, { continuation });
    };
    return { answer, server: client.server };
  }

  test("is followed by the same call once the user accepts", async () => {
    const { answer, server } = await requiringUrl();
    expect(textOf(await answer("accept"))).toBe("paid");
    expect(Object.keys(server.calls()[1])).toEqual(["name", "arguments", "_meta"]);
  });

  test("ends the call when the user declines", async () => {
    const { answer, server } = await requiringUrl();
    expect((await answer("decline")).result.isError).toBe(true);
    expect(server.calls()).toHaveLength(1);
  });
});

describe("a 2026 server's elicitation", () => {
  const inputRequired =
    (rest) =>
    ({ rpc }) =>
      rpc.method === "tools/call" && !rpc.params.requestState
        ? rpcResult(rpc.id, { resultType: "input_required", ...rest })
        : undefined;

  test.each([
    [named, "Hello, Mina."],
    [{ action: "decline" }, "No name: decline."],
  ])("is answered with %j by calling again, from nothing but what was stored", async (answer, text) => {
    const client = await connectToNewServer();
    const { kind, elicitations, state } = structuredClone(await client.call("ask_name"));
    expect([kind, elicitations.question.mode]).toEqual(["input", "form"]);
    await client.nextTurn();
    expect(textOf(await client.call("ask_name", {}, { continuation: { state, answers: { question: answer } } }))).toBe(
      text,
    );
    expect(client.server.calls().map(({ requestState }) => requestState)).toEqual([undefined, "asked"]);
  });

  test("that holds only state is answered without the user", async () => {
    const { call } = await connectToNewServer({ intercept: inputRequired({ requestState: "later" }) });
    expect(textOf(await call("echo", { text: "hi" }))).toBe("hi");
  });

  test("for sampling fails in plain words where there is no model", async () => {
    const { call } = await connectToNewServer({
      intercept: inputRequired({ inputRequests: { a: { method: "sampling/createMessage" } } }),
    });
    expect((await call("echo")).problem.hint).toContain("sampling only in a dialogue");
  });
});
