import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { STANDARD_TOOLS, startMcpServer, textResult } from "../fixtures/mcp-server.ts";
import { useTestbed } from "../support/testbed.ts";
import { partsOf } from "../support/turns.ts";

// The MCP client's own tests run in Node. These repeat what depends on the runtime: sockets, streams and aborts.
const testbed = useTestbed();

const events = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });
const textOf = ({ records }) => partsOf(records, "tool_result")[0].content[0].text;

async function open(options) {
  const { server, dialogue } = await testbed.openDialogueWithServer(options);
  const call = (tool, args = {}) => ({ call: { server: server.slug, tool, arguments: args } });
  return { server, dialogue, call, run: (tool, args) => dialogue.turn(call(tool, args)) };
}

describe.each(["modern", "session", "sse"])("a %s server", (kind) => {
  test("is called in turn after turn, also across its restart, and traced", async () => {
    const { server, dialogue, run } = await open({ kind });
    expect(textOf(await run("echo", { text: "하나" }))).toBe("하나");
    expect(textOf(await run("echo", { text: "two" }))).toBe("two");
    server.restart();
    expect(textOf(await run("echo", { text: "three" }))).toBe("three");
    const last = (await dialogue.trace()).findLast(({ label }) => label === "tools/call");
    expect([last.request.body, last.response.body]).toEqual(Array(2).fill(expect.stringContaining("three")));
  });

  test("has its call cancelled by a stop", async () => {
    const cancelled = vi.fn();
    const run = async (_args, { signal, progress }) => {
      signal.addEventListener("abort", cancelled);
      await progress(0);
      return new Promise(() => {});
    };
    const { dialogue, call } = await open({ kind, tools: [{ name: "slow", run }] });
    await (await dialogue.streamTurn(call("slow"))).until((event) => event.progress === 0);
    await testbed.user.post(`${dialogue.path}/stop`);
    await vi.waitFor(() => expect(cancelled).toHaveBeenCalled(), 20_000);
  });
});

test("a question that a 2025 server sends on its own stream is asked, in a later turn too", async () => {
  const question = { message: "Sure?", requestedSchema: { type: "object", properties: {} }, onStandaloneStream: true };
  const streams = () => server.requests.filter(({ method }) => method === "GET").length;
  const ask = async (_args, { elicit }) => {
    await vi.waitUntil(() => streams() === server.calls().length, 20_000);
    return textResult((await elicit(question)).action);
  };
  const { server, dialogue, run } = await open({ kind: "session", tools: [{ name: "ask", run: ask }] });
  for (const action of ["accept", "decline", "accept"]) {
    const [request] = (await run("ask")).last.requests;
    expect(textOf(await dialogue.answer({ requestId: request.id, action, content: {} }))).toBe(action);
  }
});

test("a stream is closed when its turn ends", async () => {
  const streams = [];
  const intercept = ({ method }, { signal }) => void (method === "GET" && streams.push(signal));
  const { run } = await open({ kind: "sse", intercept });
  await run("echo", { text: "hi" });
  await vi.waitFor(() => expect(streams.map(({ aborted }) => aborted)).toEqual([true, true]), 20_000);
});

test("an endless response fails only its own call, and its connection is closed", async () => {
  const { server, run } = await open({ kind: "raw", tools: STANDARD_TOOLS });
  const cancel = vi.fn();
  const line = Buffer.from(`: ${"x".repeat(60_000)}\n`);
  server.options.intercept = ({ rpc }) =>
    rpc.params?.name === "hang"
      ? events(new ReadableStream({ pull: (body) => body.enqueue(line), cancel }))
      : undefined;
  const refusal = textOf(await run("hang"));
  expect(refusal).toContain("limit of 8 MB");
  expect(refusal).toContain("the tool may have run");
  expect(textOf(await run("echo", { text: "hi" }))).toBe("hi");
  await vi.waitFor(() => expect(cancel).toHaveBeenCalled(), 20_000);
});

test("a server that dies during a call is an error result", async () => {
  const { server, dialogue, call } = await open({ kind: "modern" });
  const stream = await dialogue.streamTurn(call("hang"));
  await stream.until((event) => event.progress === 0);
  await server.close();
  const result = (await stream.all()).find(({ type }) => type === "tool_result");
  expect([result.isError, result.content[0].text]).toEqual([true, expect.stringContaining("broke")]);
});

test("each way to fail an inspection reads differently", async () => {
  const server = await startMcpServer({ key: { "x-key": "right-key" } });
  onTestFinished(server.close);
  const closed = await startMcpServer();
  await closed.close();
  const attempts = [
    { url: closed.url },
    { url: `${server.origin}/wrong` },
    { url: `${testbed.product.url}/` },
    { url: server.url },
    { url: server.url, credentials: { "x-key": "wrong-key" } },
    { url: ` ${server.url.toUpperCase()} `, credentials: server.options.key },
    { url: server.url.replace("http://", ""), credentials: server.options.key },
  ];
  const answers = await Promise.all(attempts.map((attempt) => testbed.user.post("/inspections", attempt)));
  expect(answers.map(({ body }) => body.problem?.code ?? "ok")).toEqual([
    "unreachable",
    "endpoint_not_found",
    "not_mcp",
    "auth_required",
    "auth_rejected",
    "ok",
    "ok",
  ]);
});

describe.each([
  [
    "2026",
    () => new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } }),
    StreamableHTTPClientTransport,
  ],
  ["2025", () => new OldClient({ name: "test", version: "1" }), OldTransport],
])("an outside client of %s", (_era, createClient, Transport) => {
  test.each([
    ["calculator", "calculate", { op: "multiply", a: 128, b: 7 }, "896"],
    ["animations", "ListAnimation", { genre: "comedy" }, "Shrek"],
    ["weather", "get_weather", { date: "2027-03-01" }, "Made-up"],
  ])("can use the %s sample", async (slug, name, args, text) => {
    const client = createClient();
    const requestInit = { headers: { "X-API-Key": "madang-demo" } };
    await client.connect(new Transport(new URL(`/samples/${slug}/mcp`, testbed.product.url), { requestInit }));
    onTestFinished(() => client.close());
    expect((await client.callTool({ name, arguments: args })).content[0].text).toContain(text);
  });
});

test("none of this has left an error in the log", () => {
  expect(testbed.product.log()).not.toMatch(/uncaught|unhandled|failed:/i);
});
