import { describe, expect, test } from "vitest";
import { connectionTo, openMemoryDialogue, scriptedModel, textOutcome } from "../../../test/support/memory-dialogue.ts";
import { shownText, storedText } from "../../../test/support/turns.ts";
import { LIMITS } from "../../contract/limits.ts";

const echo = ({ arguments: { text = "Echo" } }) => text;
const textsOf = (dialogue) => dialogue.results().map(({ content }) => content[0].text);
const rolesOf = (records) => records.map(({ role }) => role).join(" ");

/** Makes a model that takes one step for each list of calls, and then says "Done". */
function stepping(...steps: object[][]) {
  return scriptedModel((_request, index) => (steps[index] ? { calls: steps[index] } : "Done"));
}

describe("a turn", () => {
  test("without tools streams one answer and stores it", async () => {
    const dialogue = openMemoryDialogue({ model: scriptedModel(() => "Hello") });
    await dialogue.turn("Hi", { id: "first", unavailable: [{ message: "Old is gone." }] });
    expect(dialogue.events).toEqual([
      { type: "progress", stage: "accepted", turnId: "first", dialogueId: expect.any(String) },
      { type: "progress", stage: "server_unavailable", message: "Old is gone." },
      { type: "progress", stage: "model" },
      { type: "delta", kind: "text", text: "Hello", recordId: dialogue.records()[1].id },
      { type: "complete", turnId: "first", reason: "done", usage: { inputTokens: 10, outputTokens: 1 } },
    ]);
    expect(dialogue.records()).toMatchObject([
      { role: "user", content: [{ text: "Hi" }] },
      { role: "assistant", content: [{ text: "Hello" }], model: "scripted" },
    ]);
  });

  test("gives the model each step's results, and adds up the usage", async () => {
    const model = stepping([{ tool: "echo", arguments: { text: "One" } }], [{ tool: "echo" }]);
    const dialogue = openMemoryDialogue({ model, tools: { echo } });
    expect(await dialogue.turn()).toMatchObject({ reason: "done", usage: { inputTokens: 30, outputTokens: 3 } });
    expect(model.requests.map(({ messages }) => rolesOf(messages))).toEqual([
      "user",
      "user assistant tool",
      "user assistant tool assistant tool",
    ]);
    expect([textsOf(dialogue), dialogue.warmedUp]).toEqual([
      ["One", "Echo"],
      ["lab", "lab"],
    ]);
  });

  test("ends at the step limit, with a result for every call", async () => {
    const dialogue = openMemoryDialogue({
      model: scriptedModel(() => ({ calls: [{ tool: "echo" }] })),
      tools: { echo },
    });
    expect(await dialogue.turn()).toMatchObject({ reason: "step_limit" });
    expect(textsOf(dialogue)).toEqual(Array(LIMITS.stepsPerTurn).fill("Echo"));
  });

  test.each([
    ["length", { type: "complete", reason: "length" }],
    [
      { code: "model_quota", message: "Spent", retryable: false },
      { type: "error", code: "model_quota" },
    ],
  ])("whose answer ends with %j keeps what was said", async (end, closing) => {
    const dialogue = openMemoryDialogue({ model: scriptedModel(() => ({ text: "So far", end })) });
    expect(await dialogue.turn()).toMatchObject(closing);
    expect([shownText(dialogue.events), storedText(dialogue.records())]).toEqual(["So far", "So far"]);
  });

  test("with `fresh` offers the tools that were just listed, and lists them only once", async () => {
    const model = stepping([{ tool: "echo" }]);
    const dialogue = openMemoryDialogue({ model, tools: { echo }, asks: ["echo"] });
    dialogue.ports.refresh = async (toolbox) => {
      toolbox.connections = [connectionTo("lab", ["echo", "new"], { asks: ["echo"] })];
      return [{ message: "other: It is down." }];
    };
    const { requests } = await dialogue.turn("Go", { fresh: true });
    await dialogue.answer(requests[0], "accept");
    expect(model.requests[0].tools.map(({ tool }) => tool.name)).toEqual(["echo", "new"]);
    expect(dialogue.notices("server_unavailable")).toEqual(["other: It is down."]);
  });

  test("reads less history for its next step once the model's context has shrunk", async () => {
    const model = scriptedModel((_request, index) => {
      if (index !== 1) return "Done";
      model.contextTokens = 10;
      return { calls: [{ tool: "echo" }] };
    });
    const dialogue = openMemoryDialogue({ model, tools: { echo } });
    await dialogue.turn();
    await dialogue.turn();
    expect(model.requests.slice(1).map(({ messages, hasOlder }) => [rolesOf(messages), hasOlder])).toEqual([
      ["user assistant user", false],
      ["user assistant tool", true],
    ]);
  });

  test("that is a call by hand needs no model and no approval", async () => {
    const dialogue = openMemoryDialogue({ tools: { echo }, asks: ["echo"] });
    const content = [{ type: "tool_call", callId: "mine", server: "lab", tool: "echo", arguments: {} }];
    expect(await dialogue.turn("", { model: null, content })).toMatchObject({ reason: "done", usage: null });
    expect([rolesOf(dialogue.records()), textsOf(dialogue)]).toEqual(["user tool", ["Echo"]]);
  });

  test("that replaces another hides it from the model, and takes none of its positions", async () => {
    const model = scriptedModel(() => "Hello");
    const dialogue = openMemoryDialogue({ model });
    await dialogue.turn("Draft", { id: "draft" });
    await dialogue.turn("Edited", { replaces: "draft" });
    expect(model.requests[1].messages).toMatchObject([{ content: [{ text: "Edited" }] }]);
    expect(dialogue.records().map(({ position }) => position)).toEqual([3, 4]);
  });
});

describe("calls", () => {
  test("are warmed up only as far as they can run together", async () => {
    const model = stepping(Array(LIMITS.parallelCalls + 3).fill({ tool: "echo" }));
    const dialogue = openMemoryDialogue({ model, tools: { echo } });
    await dialogue.turn("Go");
    expect(dialogue.warmedUp).toHaveLength(LIMITS.parallelCalls);
  });

  test("run together up to the limit, and each one that ends lets another begin", async () => {
    const gates = Array.from({ length: LIMITS.parallelCalls + 2 }, () => Promise.withResolvers());
    const model = stepping(gates.map((_gate, at) => ({ tool: "wait", arguments: { at } })));
    const dialogue = openMemoryDialogue({ model, tools: { wait: (call) => gates[call.arguments.at].promise } });
    const startedCount = () => dialogue.runner.journal.turn.calls.filter(({ state }) => state === "started").length;
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length >= LIMITS.parallelCalls);
    expect(startedCount()).toBe(LIMITS.parallelCalls);

    gates[3].resolve("Fourth");
    await dialogue.until(() => dialogue.sent.length > LIMITS.parallelCalls);
    expect([startedCount(), textsOf(dialogue), model.requests.length]).toEqual([LIMITS.parallelCalls, ["Fourth"], 1]);

    for (const gate of gates) gate.resolve("Other");
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect(dialogue.results()).toHaveLength(gates.length);
  });

  test("are stored as started before they reach their server", async () => {
    const storedState = () => JSON.parse(dialogue.disk.get("checkpoint")).turn.calls[0].state;
    const dialogue = openMemoryDialogue({ model: stepping([{ tool: "storedState" }]), tools: { storedState } });
    await dialogue.turn();
    expect(textsOf(dialogue)).toEqual(["started"]);
  });

  test("relay their progress", async () => {
    function slow(_request, { onProgress }) {
      onProgress({ progress: 1, total: 2 });
      return "Done";
    }
    const dialogue = openMemoryDialogue({ model: stepping([{ tool: "slow" }]), tools: { slow } });
    await dialogue.turn();
    const [{ callId }] = dialogue.sent;
    expect(dialogue.events).toContainEqual({ type: "progress", stage: "tool", callId, progress: 1, total: 2 });
  });

  test("that are invalid are counted, and are neither sent nor put to the user", async () => {
    const model = stepping([
      { tool: "write", refusal: "Wrong arguments" },
      { server: "", tool: "made_up", refusal: "No such tool" },
      { tool: "echo" },
    ]);
    const dialogue = openMemoryDialogue({ model, tools: { echo, write: echo }, asks: ["write"] });
    expect(await dialogue.turn()).toMatchObject({ reason: "done" });
    expect(dialogue.results().map(({ cause }) => cause)).toEqual(["invalid_call", "invalid_call", undefined]);
    expect(textsOf(dialogue)).toEqual(["Wrong arguments", "No such tool", "Echo"]);
    expect([dialogue.sent.length, dialogue.invalid]).toEqual([1, ["write"]]);
  });

  test("keep a result that is too large for a record as a file", async () => {
    const text = "x".repeat(LIMITS.inlineResultBytes);
    const dialogue = openMemoryDialogue({ model: stepping([{ tool: "large" }]), tools: { large: () => text } });
    await dialogue.turn();
    const [{ truncated, url, content }] = dialogue.results();
    expect([truncated, content[0].text.length]).toEqual([true, 36_000]);
    expect(JSON.parse(atob(dialogue.runner.journal.files.load(url).data))).toEqual(textOutcome(text).result);
  });

  test("keep less of each result in its record once a turn has megabytes of them, and lose none", async () => {
    const text = "x".repeat(250_000);
    const calls = Array.from({ length: 80 }, () => ({ tool: "large" }));
    const dialogue = openMemoryDialogue({ model: stepping(calls), tools: { large: () => text } });
    await dialogue.turn();
    const results = dialogue.results();
    expect([16, 17, 79].map((at) => results[at].content[0].text.length)).toEqual([250_000, 36_000, 2000]);
    const whole = dialogue.runner.journal.files.load(results[79].url);
    expect(JSON.parse(atob(whole.data))).toEqual(textOutcome(text).result);
  });
});

describe("an approval", () => {
  const open = (calls, tools = {}) =>
    openMemoryDialogue({ model: stepping(calls), tools: { echo, write: echo, ...tools }, asks: ["write"] });

  test("pauses the turn once the other calls have run", async () => {
    const dialogue = open([{ tool: "write" }, { tool: "echo" }]);
    const { requests } = await dialogue.turn();
    expect(requests).toMatchObject([{ kind: "approval", server: "lab", message: "Allow lab to run write?" }]);
    expect([dialogue.sent.map(({ tool }) => tool), dialogue.runner.journal.status]).toEqual([["echo"], "waiting"]);
    expect(await dialogue.answer(requests[0], "accept")).toMatchObject({ reason: "done" });
    expect(dialogue.sent.map(({ tool }) => tool)).toEqual(["echo", "write"]);
  });

  test("is answered for each call alone: one is declined, and one runs with edited arguments", async () => {
    const dialogue = open([{ tool: "write" }, { tool: "write" }]);
    const [first, second] = (await dialogue.turn()).requests;
    expect(await dialogue.answer(first, "decline")).toEqual({ type: "input_required", requests: [second] });
    await dialogue.answer(second, "accept", { arguments: { text: "Edited" } });
    expect(dialogue.sent).toMatchObject([{ callId: second.callId, arguments: { text: "Edited" } }]);
    expect(dialogue.results()).toMatchObject([{ cause: "declined" }, { editedArguments: { text: "Edited" } }]);
  });

  test("that is given while another call runs starts its call at once", async () => {
    const dialogue = open([{ tool: "write" }, { tool: "hang" }], { hang: () => new Promise(() => {}) });
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length);
    dialogue.submit({ id: "request-1-1" }, "accept");
    await dialogue.until(() => dialogue.results().length);
    expect([textsOf(dialogue), dialogue.runner.journal.status]).toEqual([["Echo"], "running"]);
  });

  test("does not reach a server that was removed during the pause", async () => {
    const dialogue = open([{ tool: "write" }]);
    const { requests } = await dialogue.turn();
    dialogue.resources.connections = [];
    await dialogue.answer(requests[0], "accept");
    expect([dialogue.results()[0].cause, dialogue.sent]).toEqual(["tool_unavailable", []]);
  });

  test("stays open after an answer that is refused, and cannot be answered twice", async () => {
    const dialogue = open([{ tool: "write" }]);
    const [request] = (await dialogue.turn()).requests;
    const tooLarge = { arguments: { text: "x".repeat(LIMITS.inlineResultBytes) } };
    expect(() => dialogue.submit(request, "accept", tooLarge)).toThrow("Over the limit");
    expect(() => dialogue.submit({ id: "request-1-2" }, "accept")).toThrow("no such request");
    dialogue.submit(request, "accept");
    expect(() => dialogue.submit(request, "accept")).toThrow("no longer open");
    await dialogue.closed();
    expect(textsOf(dialogue)).toEqual(["Echo"]);
  });
});

const NAME_FORM = {
  mode: "form",
  message: "Your name?",
  schema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
};
const openWithTool = (ask) => openMemoryDialogue({ model: stepping([{ tool: "ask" }]), tools: { ask } });

describe("an elicitation of a 2026 server", () => {
  test("is answered by calling again with its state, once all its questions have answers", async () => {
    const elicitations = { name: NAME_FORM, pay: { mode: "url", message: "Pay", url: "https://shop.test/" } };
    const dialogue = openWithTool(({ continuation }) =>
      continuation ? "Thanks" : { kind: "input", elicitations, state: "opaque" },
    );
    const [name, pay] = (await dialogue.turn()).requests;
    expect([name.kind, pay.kind, pay.url]).toEqual(["form", "url", "https://shop.test/"]);
    expect(() => dialogue.submit(name, "accept", { content: { name: 7 } })).toThrow("content.name");
    await dialogue.answer(name, "accept", { content: { name: "Ann" } });
    expect(dialogue.sent).toHaveLength(1);

    expect(await dialogue.answer(pay, "decline")).toMatchObject({ reason: "done" });
    expect(dialogue.sent[1].continuation).toEqual({
      state: "opaque",
      answers: { name: { action: "accept", content: { name: "Ann" } }, pay: { action: "decline" } },
    });
  });

  test("that never ends fails its call after ten rounds", async () => {
    const dialogue = openWithTool(() => ({ kind: "input", elicitations: { name: NAME_FORM } }));
    let last = await dialogue.turn();
    while (last.type === "input_required") last = await dialogue.answer(last.requests[0], "decline");
    expect([last.reason, dialogue.results()[0].cause, dialogue.sent.length]).toEqual(["done", "too_many_rounds", 10]);
  });
});

describe("an elicitation that an older server holds open", () => {
  const askWith =
    (signal: AbortSignal) =>
    async (_request, { elicit }) =>
      JSON.stringify(await elicit(NAME_FORM, signal));

  test.each([
    ["accept", { content: { name: "Ann" } }],
    ["decline", {}],
  ])("pauses the turn, and gets %s within the same call", async (action, fields) => {
    const dialogue = openWithTool(askWith(new AbortController().signal));
    const { requests } = await dialogue.turn();
    expect(await dialogue.answer(requests[0], action, fields)).toMatchObject({ reason: "done" });
    expect([textsOf(dialogue), dialogue.sent.length]).toEqual([[JSON.stringify({ action, ...fields })], 1]);
  });

  test("lapses when the server withdraws it, and the turn goes on", async () => {
    const withdrawal = new AbortController();
    const dialogue = openWithTool(askWith(withdrawal.signal));
    const { requests } = await dialogue.turn();
    withdrawal.abort();
    expect(() => dialogue.submit(requests[0], "decline")).toThrow("no longer open");
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect(textsOf(dialogue)).toEqual(['{"action":"cancel"}']);
  });

  test("lapses when its call ends without it", async () => {
    const gaveUp = Promise.withResolvers();
    const dialogue = openWithTool((...call) =>
      Promise.race([askWith(new AbortController().signal)(...call), gaveUp.promise]),
    );
    const { requests } = await dialogue.turn();
    gaveUp.resolve("Too late");
    await dialogue.until(() => dialogue.runner.journal.status === "idle");
    expect(() => dialogue.submit(requests[0], "decline")).toThrow("no longer open");
    expect([textsOf(dialogue), storedText(dialogue.records())]).toEqual([["Too late"], "Done"]);
  });
});

describe("a request to sign in", () => {
  const SIGN_IN = { kind: "auth", message: "Sign in to lab.", url: "https://madang.test/authorize" };

  test("is made again until the server accepts the call", async () => {
    const dialogue = openWithTool(() => (dialogue.sent.length < 3 ? SIGN_IN : "Welcome"));
    const { requests } = await dialogue.turn();
    expect(requests).toMatchObject([SIGN_IN]);
    const again = await dialogue.answer(requests[0], "accept");
    expect(await dialogue.answer(again.requests[0], "accept")).toMatchObject({ reason: "done" });
    expect(textsOf(dialogue)).toEqual(["Welcome"]);
  });

  test("can be declined, which the model is told", async () => {
    const dialogue = openWithTool(() => ({ ...SIGN_IN, unsent: true }));
    await dialogue.answer((await dialogue.turn()).requests[0], "decline");
    expect(textsOf(dialogue)).toEqual(["The user declined to connect to lab. The tool did not run."]);
    expect(dialogue.sent).toHaveLength(1);
  });
});

describe("tool search", () => {
  const search = (query: string) => ({ calls: [{ server: "madang", tool: "search_tools", arguments: { query } }] });
  const offeredIn = ({ requests }) => requests.map(({ tools }) => tools.map(({ tool }) => tool.name).join(" "));
  const numbered = (word: string) => [1, 2, 3, 4, 5].map((number) => `${word}_${number}`);
  const connections = [
    connectionTo("lab", ["weather", ...numbered("paint")], { instructions: "Lab notes", asks: ["weather"] }),
    connectionTo("shop", numbered("order"), { instructions: "Shop notes" }),
  ];

  test("is not offered while every tool fits", async () => {
    const model = scriptedModel(() => "Hello", { maxTools: 11 });
    const dialogue = openMemoryDialogue({ model, connections });
    await dialogue.turn();
    expect([model.requests[0].tools.length, dialogue.notices("tool_search")]).toEqual([11, []]);
  });

  test("loads tools, with their server's notes, for the rest of the dialogue, and says so once a turn", async () => {
    const steps = [search("nothing"), search("weather"), { calls: [{ tool: "weather" }] }];
    const model = scriptedModel((_request, index) => steps[index] ?? "Done", { maxTools: 10 });
    const dialogue = openMemoryDialogue({ model, connections, tools: { weather: () => "Sunny" } });
    await dialogue.answer((await dialogue.turn()).requests[0], "accept");
    await dialogue.restart();
    await dialogue.turn();

    expect(offeredIn(model)).toEqual([...Array(2).fill("search_tools"), ...Array(3).fill("search_tools weather")]);
    expect(model.requests.slice(1, 3).map(({ system }) => system.match(/\w+ notes$/gm))).toEqual([null, ["Lab notes"]]);
    expect(textsOf(dialogue)).toEqual([expect.stringMatching(/^No tool/), expect.stringMatching(/- weather/), "Sunny"]);
    expect(dialogue.notices("tool_search")).toEqual(Array(2).fill(expect.stringContaining("11 tools")));
  });

  test("drops the oldest tools when newer ones need their room", async () => {
    const steps = [search("paint"), search("order")];
    const model = scriptedModel((_request, index) => steps[index] ?? "Done", { maxTools: 8 });
    const dialogue = openMemoryDialogue({ model, connections });
    await dialogue.turn();
    await dialogue.turn();
    expect(offeredIn(model)[2]).toBe(["search_tools", "paint_4", "paint_5", ...numbered("order")].join(" "));
    expect(dialogue.notices("tool_search")[1]).toContain("3 that it loaded earlier no longer fit");
  });
});
