// Some limits are tested elsewhere: a message's length and the step limit in test/api/turns.test.ts, the toolbox's 50
// servers in test/api/toolbox.test.ts, and a call's ten minutes in workers/mcp, where the clock can be moved.
import { describe, expect, test } from "vitest";
import { rpcResult } from "../fixtures/mcp-raw.ts";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { anonymousCaller, signUpAdmin, withToken } from "../support/caller.ts";
import { addServer, callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const MB = 2 ** 20;
const testbed = useTestbed();
const [echo] = STANDARD_TOOLS;

const nested = (levels: number) => (levels === 1 ? {} : { items: nested(levels - 1) });
const toolsOf = (count: number) => Array.from({ length: count }, (_, index) => ({ ...echo, name: `tool_${index}` }));
const progressOf = (id) => ({
  jsonrpc: "2.0",
  method: "notifications/progress",
  params: { progressToken: id, progress: 1 },
});
const eventStream = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });

function endless(text: string) {
  const chunk = new TextEncoder().encode(text.repeat(65_536 / text.length));
  return new ReadableStream({ pull: (controller) => controller.enqueue(chunk) });
}

async function post(path: string, body: BodyInit) {
  const headers = { accept: "application/json" };
  const response = await testbed.user.fetch(`/api/v1${path}`, { method: "POST", headers, body, duplex: "half" });
  return [response.status, (await response.json()).error?.message];
}

describe("a request", () => {
  describe.each([
    ["with its length", (text) => text],
    ["in chunks", (text) => new Blob([text]).stream()],
  ])("sent %s", (_name, bodyOf) => {
    test("may have 1 MB, and not a byte more", async () => {
      expect(await post("/dialogues", bodyOf("{}".padEnd(MB)))).toEqual([201, undefined]);
      expect(await post("/dialogues", bodyOf("{}".padEnd(MB + 1)))).toEqual([413, expect.stringContaining("1 MB")]);
    });

    test.each([
      [1, "without images", (filler) => ({ call: { server: "calculator", tool: "calculate", arguments: { filler } } })],
      [10, "with images", (filler) => ({ images: [{ mimeType: "image/png", data: "AAAA".repeat(2e6) }], filler })],
    ])("may have %i MB for a turn %s, and not a byte more", async (limit, _kind, turnWith) => {
      const dialogue = await openDialogue(testbed.user, { servers: ["calculator"], model: "offline" });
      const room = limit * MB - JSON.stringify(turnWith("")).length;
      const send = (size) => post(`${dialogue.path}/turns`, bodyOf(JSON.stringify(turnWith("x".repeat(size)))));
      expect(await send(room + 1)).toEqual([413, expect.stringContaining(`of ${limit} MB`)]);
      expect(await dialogue.records()).toEqual([]);
      expect(await send(room)).toEqual([200, undefined]);
    });

    test("counts the whitespace of a turn without images", async () => {
      const dialogue = await openDialogue(testbed.user, { servers: [], model: "offline" });
      const send = (size) => post(`${dialogue.path}/turns`, bodyOf('{"text":"Hi"}'.padEnd(size)));
      expect(await send(MB + 1)).toEqual([413, expect.stringContaining("of 1 MB")]);
      expect(await dialogue.records()).toEqual([]);
      expect(await send(MB)).toEqual([200, undefined]);
    });
  });

  test("may nest 64 levels, and not 65", async () => {
    expect(await post("/dialogues", JSON.stringify(nested(64)))).toEqual([201, undefined]);
    expect(await post("/dialogues", JSON.stringify(nested(65)))).toEqual([400, expect.stringContaining("64 levels")]);
  });

  test("is held to both limits at every route that takes a body", async () => {
    const admin = await signUpAdmin(testbed.product);
    const described = Object.entries((await admin.get("/openapi.json")).body.paths).flatMap(([path, methods]) =>
      Object.keys(methods)
        .filter((method) => methods[method].requestBody)
        .map((method) => [admin, method.toUpperCase(), `/api/v1${path}`]),
    );
    const others = ["/api/auth/sign-up/email", "/api/auth/sign-in/email", "/oauth/register", "/oauth/token"];
    const routes = [
      ...described,
      ...others.map((path) => [anonymousCaller(testbed.product), "POST", path]),
      [await withToken(admin), "POST", "/mcp"],
    ];
    const { challenge } = (await admin.post("/backup/challenges")).body;
    for (const [caller, method, path] of routes) {
      const isBackupStep = path.endsWith("/backup/steps");
      const query = isBackupStep ? `?${new URLSearchParams({ challenge, number: "1", name: "describe" })}` : "";
      const send = async (body) => (await caller.fetch(path + query, { method, body })).text();
      const limit = /\/(turns|comparisons)$/.test(path) ? 10 : 1;
      expect.soft(await send("{}".padEnd(limit * MB + 1)), path).toContain(`limit of ${limit} MB`);
      // The token endpoint takes a form, and a backup's step takes ciphertext. Neither can nest.
      if (path !== "/oauth/token" && !isBackupStep)
        expect.soft(await send(JSON.stringify(nested(65))), path).toContain("64 levels");
    }
  });

  test("for a call is measured as it would be stored, which can be four times its length", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    const body = `{"call":{"server":"${server.slug}","tool":"echo","arguments":{"a":[${Array(200_000).fill("1e20")}]}}}`;
    expect(await post(`${dialogue.path}/turns`, body)).toEqual([413, expect.stringContaining("1 MB")]);
    expect(await dialogue.records()).toEqual([]);
  });

  test("may ask for 100 items, and not 101", async () => {
    expect((await testbed.user.get("/dialogues?limit=100")).status).toBe(200);
    expect((await testbed.user.get("/dialogues?limit=101")).body.error.message).toMatch(/^limit: .*100/);
  });
});

describe("a turn", () => {
  test("may use its 20th step for its answer", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw" });
    testbed.scriptModel((_request, index) =>
      index < 19 ? { calls: [server.toolCall("echo", { text: "again" })] } : "Done",
    );
    expect((await dialogue.turn({ text: "Go" })).last.reason).toBe("done");
  });

  test("starts five calls at once, and a sixth only when one has ended", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw" });
    testbed.scriptModel(callThenReport(...Array(6).fill(server.toolCall("echo", { text: "hi" }))));
    const events = await (await dialogue.streamTurn({ text: "Go" })).all();
    const order = events.flatMap(({ type, stage }) => (type === "tool_result" ? "-" : stage === "tool" ? "+" : []));
    expect(order.join("")).toMatch(/^\+{5}-+\+-+$/);
  });

  test("may name 50 servers, and not 51", async () => {
    const naming = (count) => post("/dialogues", JSON.stringify({ servers: Array(count).fill("calculator") }));
    expect(await naming(50)).toEqual([201, undefined]);
    expect(await naming(51)).toEqual([400, expect.stringMatching(/^servers: .*50/)]);
  });
});

/** Each entry gives a server's options for a tool list that is `over` past the limit: 0 is exactly at it. */
const LIST_LIMITS = {
  "500 tools": (over) => ({ tools: toolsOf(500 + over) }),
  "64 pages": (over) => ({ tools: toolsOf(64 + over), pageSize: 1 }),
  "1.5 MB"(over) {
    const room = 1.5 * MB - JSON.stringify([{ ...echo, description: "" }]).length;
    return { tools: [{ ...echo, description: "".padEnd(room + over, "Says it again. ") }] };
  },
  // The message, its result, the list and the tool are the first four levels.
  "64 levels": (over) => ({ tools: [{ ...echo, inputSchema: { type: "object", ...nested(60 + over) } }] }),
};

test.each(Object.entries(LIST_LIMITS))(
  "a tool list may have %s; one past that is refused by name, and the stored one stays in use",
  async (limit, optionsOf) => {
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw", ...optionsOf(0) });
    const path = `/servers/${server.slug}`;
    const stored = (await testbed.user.get(path)).body;
    expect(stored.tools).toHaveLength(server.options.tools.length);

    Object.assign(server.options, optionsOf(1));
    const refusal = { code: "response_too_large", message: expect.stringContaining(limit) };
    for (const [route, fields] of [[`${path}/refresh`], ["/servers", { url: server.url, slug: "refused" }]]) {
      expect(await testbed.user.post(route, fields)).toMatchObject({ status: 422, body: { error: refusal } });
    }
    expect((await testbed.user.get("/servers/refused")).status).toBe(404);
    expect((await testbed.user.get(path)).body).toMatchObject({ revision: 1, tools: stored.tools });
    testbed.scriptModel(() => "Fine");
    expect((await dialogue.turn({ text: "Go", fresh: true })).last.reason).toBe("done");
  },
);

describe("a tool's result", () => {
  async function answerWith(characters: number) {
    const text = "x".repeat(characters);
    const { server, dialogue } = await testbed.openDialogueWithServer({
      kind: "raw",
      tools: [{ ...echo, run: () => textResult(text) }],
    });
    const requests = testbed.scriptModel(callThenReport(server.toolCall("echo", { text: "" })));
    const [result] = partsOf((await dialogue.turn({ text: "Go" })).records, "tool_result");
    return { result, modelInput: requests.at(-1).results[0] };
  }

  test.each([
    [32_000, /^x{32000}$/],
    [32_001, /^x{32000}\s+\S.*32,?000/s],
  ])("of %i characters reaches the model whole, or cut with a note", async (characters, expected) => {
    const { result, modelInput } = await answerWith(characters);
    expect(modelInput).toMatch(expected);
    expect(result.content[0].text).toHaveLength(characters);
  });

  test("just under 8 MB is kept whole for the user", async () => {
    const { result } = await answerWith(8 * MB - 200);
    const whole = await (await testbed.user.fetch(result.url)).json();
    expect([result.isError, whole.content[0].text.length]).toEqual([false, 8 * MB - 200]);
  });

  test("just over 8 MB is an error that names the limit", async () => {
    const { result, modelInput } = await answerWith(8 * MB);
    expect([result.isError, modelInput]).toEqual([true, expect.stringContaining("limit of 8 MB")]);
  });

  test("may nest 64 levels, and not 65", async () => {
    // The message and its result are the first two levels.
    const run = ({ levels }) => ({ ...textResult("Whole"), structuredContent: nested(levels - 2) });
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw", tools: [{ ...echo, run }] });
    const textAt = async (levels) => {
      const { records } = await dialogue.turn({ call: { server: server.slug, tool: "echo", arguments: { levels } } });
      return partsOf(records, "tool_result")[0].content[0].text;
    };
    expect([await textAt(64), await textAt(65)]).toEqual(["Whole", expect.stringContaining("64 levels")]);
  });
});

describe("beside a server that misbehaves, another one's call in the same turn succeeds", () => {
  async function turnBeside(method: string, answer, fields = {}) {
    const [bad, good] = await Promise.all([addServer(testbed.user, { kind: "raw" }), addServer(testbed.user)]);
    bad.options.intercept = ({ rpc }) => (rpc?.method === method ? answer(rpc.id) : undefined);
    const dialogue = await openDialogue(testbed.user, { servers: [bad.slug, good.slug] });
    const requests = testbed.scriptModel(
      callThenReport(bad.toolCall("echo", { text: "bad" }), good.toolCall("echo", { text: "good" })),
    );
    const events = await (await dialogue.streamTurn({ text: "Go", ...fields })).all();
    expect(events.at(-1)).toMatchObject({ type: "complete", reason: "done" });
    const [modelInput, goodModelInput] = requests.at(-1).results;
    expect(goodModelInput).toBe("good");
    return { modelInput, notice: events.find(({ stage }) => stage === "server_unavailable")?.message };
  }

  const FLOODS = [
    ["an endless body", () => new Response(endless('"x",'), { headers: { "content-type": "application/json" } }), "MB"],
    ["one endless event", () => eventStream(endless("x")), "MB"],
    [
      "endless notifications",
      () => eventStream(endless('data: {"jsonrpc":"2.0","method":"notifications/x"}\n\n')),
      "MB",
    ],
    ["endless progress", (id) => eventStream(endless(`data: ${JSON.stringify(progressOf(id))}\n\n`)), "MB"],
    ["endless comments", () => eventStream(endless(": still here\n\n")), "MB"],
    ["1,000 levels", (id) => rpcResult(id, { content: [], tools: [{ ...echo, inputSchema: nested(1000) }] }), "levels"],
  ];

  test.each(FLOODS)("when it answers a call with %s", async (_name, answer, unit) => {
    expect((await turnBeside("tools/call", answer)).modelInput).toMatch(new RegExp(`limit of [\\d.]+ ${unit}`));
  });

  test.each(FLOODS)("when it answers a fresh listing with %s", async (_name, answer, unit) => {
    const { modelInput, notice } = await turnBeside("tools/list", answer, { fresh: true });
    expect([modelInput, notice]).toEqual(["bad", expect.stringMatching(new RegExp(`limit of [\\d.]+ ${unit}`))]);
  });

  test("when it stalls before its answer, or in the middle of it", async () => {
    await testbed.product.restart({ TOOL_TIMEOUT_MS: "3000" });
    const half = new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from('data: {"jsonrpc"')) });
    for (const answer of [() => forever, () => eventStream(half)]) {
      expect((await turnBeside("tools/call", answer)).modelInput).toContain("did not answer within 3 seconds");
    }
  });
});

const level = (at: number) => ({ $ref: `#/$defs/${at}` });
const doubling = Array.from({ length: 60 }, (_, at) => ({ allOf: [level(at + 1), level(at + 1)] }));

describe.each([
  ["references that double 60 times", { properties: { text: level(0) }, $defs: { ...[...doubling, {}] } }],
  ["a pattern that backtracks for ever", { properties: { text: { type: "string", pattern: "^(a+)+$" } } }],
])("a schema with %s does not stall validation", (_name, keywords) => {
  const schema = { type: "object", ...keywords };
  const values = { text: `${"a".repeat(60)}!` };

  test("as a tool's input schema", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({
      kind: "raw",
      tools: [{ ...echo, inputSchema: schema }],
    });
    const requests = testbed.scriptModel(callThenReport(server.toolCall("echo", values)));
    await dialogue.turn({ text: "Go" });
    expect(requests.at(-1).results).toEqual([values.text]);
  });

  test("as a form's schema", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    const form = { method: "elicitation/create", params: { mode: "form", message: "Say it", requestedSchema: schema } };
    server.options.intercept = ({ rpc }) =>
      rpc.params.inputResponses
        ? rpcResult(rpc.id, { resultType: "complete", ...textResult(rpc.params.inputResponses.form.content.text) })
        : rpcResult(rpc.id, { resultType: "input_required", inputRequests: { form } });
    const { last } = await dialogue.turn({ call: { server: server.slug, tool: "echo" } });
    const { records } = await dialogue.answer({ requestId: last.requests[0].id, action: "accept", content: values });
    expect(partsOf(records, "tool_result")).toMatchObject([textResult(values.text)]);
  });
});
