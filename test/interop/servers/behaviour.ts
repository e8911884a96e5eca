// What Madang must do with a server on any SDK. Each server in programs/ is started as `COMMAND stdio`,
// `COMMAND sessions PORT` or `COMMAND stateless PORT`, and has these tools:
//
//   echo {text}     answers with the text
//   divide {a, b}   answers with the structured result {quotient}, or with a tool error if b is 0
//   refuse          raises a JSON-RPC error
//   count           reports three steps of progress
//   wait            runs until it is cancelled, and prints "wait began" and "wait was cancelled" on stderr
//   greet           asks for a name in a form, in the way of the revision that is spoken
//   report          logs "Looking" at the level debug, and "Nearly full" at warning
//   ask_model       asks for sampling in the same way, and answers with what the model said
//
// It also has the prompt `introduce {who}`, the text note://welcome, the binary note://bytes, and the template
// note://people/{name}.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withToken } from "../../support/caller.ts";
import { type Command, startCli } from "../../support/command.ts";
import { freePort } from "../../support/loopback.ts";
import { expectSuccess } from "../../support/market.ts";
import { useTestbed } from "../../support/testbed.ts";
import { openDialogue, partsOf } from "../../support/turns.ts";
import { startListening } from "../start.ts";

export interface ServerCase {
  command: string[];
  mode: "sessions" | "stateless" | "stdio";
  /** Makes Madang speak an older revision than the server's newest. */
  pinnedProtocol?: string;
  /** The revision that Madang must end up speaking. */
  speaks: string;
  /** What the counterpart cannot do in this setup, and why. Those tests are skipped with the reason. */
  lacks?: { progress?: string; cancellation?: string; logs?: string; questions?: string };
  /** Set if the server keeps to the level `info`, whatever it was asked for. */
  dropsDebugLogs?: boolean;
  /** Set if the server sends a form and then refuses the answer with an HTTP error. It is part of that error's text. */
  refusesAnswerWith?: string;
  /** Set if the server has the tool `greet_mid_call`, which calls Python's `ctx.elicit` under any revision. */
  hasMidCallTool?: boolean;
}

const TOOLS = ["ask_model", "count", "divide", "echo", "greet", "refuse", "report", "wait"];
const STATELESS_REVISION = "2026-07-28";

/** Why a server of a 2025 revision cannot ask for a form or for sampling when it keeps no sessions. */
export const NO_SESSION_FOR_ANSWER = "Without a session, the SDK cannot match an answer to the call that asked";

/** Starts one Madang, and runs every test on each case. */
export function describeServers(cases: ServerCase[]) {
  const testbed = useTestbed();
  for (const each of cases) {
    const title = `${each.mode}, ${each.pinnedProtocol ? "pinned to" : "speaking"} ${each.speaks}`;
    describe(title, () => testServer(testbed, each));
  }
}

/** Starts a server over HTTP and registers it, or has `madang link` do both. */
async function connectServer(user, { command, mode, pinnedProtocol }: ServerCase) {
  const slug = `s${randomUUID().slice(0, 8)}`;
  const port = await freePort();
  async function start(): Promise<Command> {
    if (mode !== "stdio") return startListening([...command, mode, String(port)], port);
    const env = { MADANG_URL: user.url, MADANG_TOKEN: (await withToken(user)).token };
    const link = startCli(["link", "--name", slug, "--", ...command, mode], { env });
    await link.waitFor(/Linked with|Not linked/);
    expect(link.log()).toContain("Linked with");
    return link;
  }
  let program = await start();
  // `madang link` has to end its server itself, which runs in a process group of its own.
  const stop = () => (mode === "stdio" ? program.stop() : program.kill());
  const url = `http://127.0.0.1:${port}/mcp`;
  if (mode !== "stdio") await expectSuccess(user.post("/servers", { url, slug, pinnedProtocol }));
  return {
    slug,
    stop,
    log: () => program.log(),
    async restart() {
      await stop();
      program = await start();
    },
  };
}

function testServer(testbed: ReturnType<typeof useTestbed>, serverCase: ServerCase) {
  const { mode, speaks, lacks = {}, dropsDebugLogs, refusesAnswerWith, hasMidCallTool } = serverCase;
  let server: Awaited<ReturnType<typeof connectServer>>;
  beforeAll(async () => {
    server = await connectServer(testbed.user, serverCase);
  });
  afterAll(() => server?.stop());

  const callOf = (tool: string, values = {}) => ({ call: { server: server.slug, tool, arguments: values } });
  const resultOf = ({ records }) => partsOf(records, "tool_result")[0];
  const textOf = (turn) => resultOf(turn).content[0].text;
  const call = async (tool: string, values = {}) => (await openDialogue(testbed.user)).turn(callOf(tool, values));

  /** Calls a tool that asks for a name, and gives the text of its result after this answer. */
  async function answerForm(tool: string, answer: object) {
    const dialogue = await openDialogue(testbed.user);
    const turn = await dialogue.turn(callOf(tool));
    expect(turn.last.requests, JSON.stringify(turn.records)).toMatchObject([
      { kind: "form", message: "What is your name?", schema: { required: ["name"] } },
    ]);
    return textOf(await dialogue.answer({ requestId: turn.last.requests[0].id, ...answer }));
  }

  /** Stops a call of `wait` once the server is in it. `log` gives what the server has printed since the call. */
  async function stopWaitingCall() {
    const offset = server.log().length;
    const log = () => server.log().slice(offset);
    const dialogue = await openDialogue(testbed.user);
    const events = await dialogue.streamTurn(callOf("wait"));
    await expect.poll(log).toContain("wait began");
    await expectSuccess(testbed.user.post(`${dialogue.path}/stop`));
    return { dialogue, log, events: await events.all() };
  }

  test("is registered with its revision and its tools", async () => {
    const { protocolVersion, tools } = await expectSuccess(testbed.user.get(`/servers/${server.slug}`));
    expect(protocolVersion).toBe(speaks);
    expect(tools.map(({ name }) => name).sort()).toEqual(hasMidCallTool ? [...TOOLS, "greet_mid_call"].sort() : TOOLS);
    expect(tools.find(({ name }) => name === "divide")).toMatchObject({
      inputSchema: { required: ["a", "b"] },
      outputSchema: { required: ["quotient"] },
    });
  });

  test("gets and returns text unchanged", async () => {
    const text = '마당 😀 "quoted" \\ \n\u2028 end';
    expect(resultOf(await call("echo", { text }))).toMatchObject({ isError: false, content: [{ text }] });
  });

  test("returns a structured result that fits its schema", async () => {
    const { isError, structuredContent, warning } = resultOf(await call("divide", { a: 7, b: 2 }));
    expect([isError, structuredContent, warning]).toEqual([false, { quotient: 3.5 }, undefined]);
  });

  test.for([
    ["a tool's error", "divide", { a: 1, b: 0 }, "Cannot divide by zero."],
    ["a protocol error", "refuse", {}, "The server refuses this call."],
  ])("has %s shown in its own words, and not as a connection problem", async ([, tool, values, message]) => {
    const { isError, content, problem } = resultOf(await call(tool, values));
    expect([isError, content[0].text, problem]).toEqual([true, expect.stringContaining(message), undefined]);
  });

  test("reports progress before its result", async ({ skip }) => {
    skip(Boolean(lacks.progress), lacks.progress);
    const events = await (await (await openDialogue(testbed.user)).streamTurn(callOf("count"))).all();
    expect(events.filter((event) => "progress" in event || event.type === "tool_result")).toMatchObject([
      ...[1, 2, 3].map((progress) => ({ progress, total: 3, message: `Step ${progress}` })),
      { content: [{ text: "Counted." }] },
    ]);
  });

  test("can be called again after a stop", async () => {
    const { dialogue, events } = await stopWaitingCall();
    expect(events.find(({ type }) => type === "tool_result")).toMatchObject({ isError: true });
    expect(textOf(await dialogue.turn(callOf("echo", { text: "again" })))).toBe("again");
  });

  test("sees a stop as a cancellation", async ({ skip }) => {
    skip(Boolean(lacks.cancellation), lacks.cancellation);
    await expect.poll((await stopWaitingCall()).log).toMatch(/wait began.*wait was cancelled/s);
  });

  test.for([
    ["filled in", { action: "accept", content: { name: "마당" } }, "Hello, 마당."],
    ["declined", { action: "decline" }, "Nobody to greet."],
  ])("has its form %s", async ([, answer, text], { skip }) => {
    skip(Boolean(lacks.questions), lacks.questions);
    expect(await answerForm("greet", answer)).toBe(text);
  });

  if (refusesAnswerWith) {
    test("refuses the answer to its own form, and the call ends with that reason", async () => {
      expect(await answerForm("greet", { action: "accept", content: { name: "Kim" } })).toContain(refusesAnswerWith);
    });
  }

  if (hasMidCallTool && speaks === STATELESS_REVISION) {
    test("cannot use ctx.elicit, and the result names the setting that helps", async () => {
      const result = resultOf(await call("greet_mid_call"));
      expect([result.isError, JSON.stringify(result)]).toEqual([true, expect.stringContaining("pinnedProtocol")]);
    });
  } else if (hasMidCallTool && !lacks.questions) {
    test("can use ctx.elicit", async () => {
      expect(await answerForm("greet_mid_call", { action: "accept", content: { name: "Kim" } })).toBe("Hello, Kim.");
    });
  }

  describe("beyond tools", () => {
    const read = (uri: string) => testbed.user.post(`/toolbox/${server.slug}/resources/read`, { uri });

    test("has its prompt and its template pinned, and its resources listed", async () => {
      expect(await expectSuccess(testbed.user.get(`/servers/${server.slug}`))).toMatchObject({
        prompts: [{ name: "introduce", arguments: [{ name: "who", required: true }] }],
        resourceTemplates: [{ uriTemplate: "note://people/{name}" }],
      });
      const { resources } = await expectSuccess(testbed.user.get(`/toolbox/${server.slug}/resources`));
      expect(resources.map(({ uri }) => uri).sort()).toEqual(["note://bytes", "note://welcome"]);
    });

    test("starts a turn from its prompt, with a resource and a filled template attached", async () => {
      const requests = testbed.scriptModel(() => "Done.");
      const prompt = { server: server.slug, name: "introduce", arguments: { who: "민아" } };
      const attachments = ["note://welcome", "note://people/mina"].map((uri) => ({ server: server.slug, uri }));
      await (await openDialogue(testbed.user, { servers: [server.slug] })).turn({ prompt, attachments });
      for (const text of ["Introduce 민아.", "어서 오세요", "About mina"])
        expect(JSON.stringify(requests)).toContain(text);
    });

    test("gives a binary resource unchanged, and refuses a missing one in its own words", async () => {
      expect((await expectSuccess(read("note://bytes"))).contents).toMatchObject([{ blob: "AP8B" }]);
      const { status, body } = await read("note://missing");
      expect([status, body.error.message]).toEqual([422, expect.stringMatching(/not found|unknown resource|no such/i)]);
    });

    test("has its log lines kept with the call", async ({ skip }) => {
      skip(Boolean(lacks.logs), lacks.logs);
      expect(resultOf(await call("report"))).toMatchObject({
        content: [{ text: "Reported." }],
        logs: [
          ...(dropsDebugLogs ? [] : [{ level: "debug", message: "Looking" }]),
          { level: "warning", message: "Nearly full" },
        ],
      });
    });

    test.for([
      ["accept", { isError: false, content: [{ text: "The model said: 파랑" }] }, 1],
      ["decline", { isError: true }, 0],
    ])("asks for sampling, which the user may %s", async ([action, result, timesAsked], { skip }) => {
      skip(Boolean(lacks.questions), lacks.questions);
      const requests = testbed.scriptModel(() => "파랑");
      const dialogue = await openDialogue(testbed.user);
      const { last, records } = await dialogue.turn(callOf("ask_model"));
      expect(last.requests, JSON.stringify(records)).toMatchObject([{ kind: "sampling", maxTokens: 20 }]);
      expect(resultOf(await dialogue.answer({ requestId: last.requests[0].id, action }))).toMatchObject(result);
      expect(requests.map(({ text }) => text)).toEqual(Array(timesAsked).fill("Name a colour."));
    });
  });

  test("is called in the same dialogue after it has restarted", async () => {
    const dialogue = await openDialogue(testbed.user);
    expect(textOf(await dialogue.turn(callOf("echo", { text: "before" })))).toBe("before");
    await server.restart();
    expect(textOf(await dialogue.turn(callOf("echo", { text: "after" })))).toBe("after");
    if (mode === "stdio") return;
    // The trace is that of the last turn. A 404 in it shows that there was a session to lose.
    const calls = (await dialogue.trace()).filter(({ label }) => label === "tools/call");
    const hasSession = mode === "sessions" && speaks !== STATELESS_REVISION;
    expect(calls.map(({ response }) => response?.status)).toEqual(hasSession ? [404, 200] : [200]);
  });
}
