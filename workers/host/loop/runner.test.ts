import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkTurnsUnderRestarts } from "../../../test/faults/loop/check.ts";
import { openMemoryDialogue, scriptedModel } from "../../../test/support/memory-dialogue.ts";
import { shownText, storedText } from "../../../test/support/turns.ts";
import { MAX_RECOVERIES } from "./runner.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: {} } };
const hang = () => new Promise(() => {});
const TOOLS = {
  hang,
  write: () => "Written",
  form: () => ({ kind: "input", elicitations: { sure: FORM } }),
  heldForm: (_request, { elicit }) => elicit(FORM, new AbortController().signal),
  signIn: () => ({ kind: "auth", message: "Sign in" }),
};

/** Opens a dialogue whose model calls these tools in one step, and then says "Done". */
function calling(...names: string[]) {
  const model = scriptedModel(({ messages }) =>
    messages.at(-1).role === "user" ? { calls: names.map((tool) => ({ tool })) } : "Done",
  );
  return { model, dialogue: openMemoryDialogue({ model, tools: TOOLS, asks: ["write"] }) };
}
const causesOf = (dialogue) => dialogue.results().map(({ cause }) => cause);

describe("a stop", () => {
  test("before the run has opened asks no model", async () => {
    const { model, dialogue } = calling();
    dialogue.begin();
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect([model.requests, dialogue.records().length]).toEqual([[], 1]);
  });

  test("while the servers are listed does not wait for them", async () => {
    const { model, dialogue } = calling();
    dialogue.ports.refresh = hang;
    dialogue.begin("Go", { fresh: true });
    await dialogue.until(() => dialogue.notices("refreshing").length);
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect(model.requests).toEqual([]);
  });

  test("while the model speaks keeps what it said, and makes none of its calls", async () => {
    const model = scriptedModel(() => ({ text: "So far", calls: [{ tool: "hang" }], end: "hang" }));
    const dialogue = openMemoryDialogue({ model, tools: TOOLS });
    dialogue.begin();
    await dialogue.until(() => shownText(dialogue.events));
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect([storedText(dialogue.records()), dialogue.sent]).toEqual(["So far", []]);
  });

  test("while calls run cancels them, and never sends those that were queued", async () => {
    const { model, dialogue } = calling(...Array(6).fill("hang"));
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length === 5);
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect(causesOf(dialogue)).toEqual([...Array(5).fill("stopped"), "not_run"]);
    expect([dialogue.sent.length, model.requests.length, dialogue.closedToolboxes]).toEqual([5, 1, 1]);
  });

  test.each([
    ["write", "not_run"],
    ["form", "outcome_unknown"],
    ["signIn", "outcome_unknown"],
    ["heldForm", "stopped"],
  ])("while %s waits for the user ends it as %s, and closes its request", async (tool, cause) => {
    const { dialogue } = calling(tool);
    const { requests } = await dialogue.turn();
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect([causesOf(dialogue), dialogue.commitsWithoutAlarm]).toEqual([[cause], 0]);
    expect(() => dialogue.submit(requests[0], "accept")).toThrow("no longer open");
  });

  test("while a recovered turn waits for D1 ends the wait", async () => {
    const { dialogue } = calling("hang");
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length);
    dialogue.ports.readResources = () => Promise.reject(new Error("D1 is down"));
    await dialogue.restart();
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
  });

  test("holds across a restart, which does not say that the turn goes on", async () => {
    const { model, dialogue } = calling("hang");
    dialogue.ports.openModel = hang;
    dialogue.begin();
    void dialogue.runner.stop();
    await dialogue.restart();
    expect(await dialogue.closed()).toMatchObject({ reason: "stopped" });
    expect([model.requests, dialogue.notices("recovered")]).toEqual([[], []]);
  });

  test("after the turn has ended changes nothing", async () => {
    const { dialogue } = calling();
    const ended = await dialogue.turn();
    expect(await dialogue.stop()).toEqual(ended);
  });
});

describe("a restart", () => {
  test("while the model speaks withdraws its text, and asks again", async () => {
    const model = scriptedModel((_request, index) => (index === 0 ? { text: "Lost", end: "hang" } : "Found"));
    const dialogue = openMemoryDialogue({ model });
    dialogue.begin();
    await dialogue.until(() => shownText(dialogue.events) === "Lost");
    await dialogue.restart();
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect([shownText(dialogue.events), storedText(dialogue.records())]).toEqual(["Found", "Found"]);
  });

  test.each(["hang", "heldForm"])("in mid-call does not send %s again, and the turn goes on", async (tool) => {
    const { dialogue } = calling(tool);
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length);
    await dialogue.restart();
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect([causesOf(dialogue), dialogue.sent.length]).toEqual([["outcome_unknown"], 1]);
  });

  test("during a pause goes unnoticed, however often", async () => {
    const { dialogue } = calling("write");
    const { requests } = await dialogue.turn();
    for (let count = 0; count <= MAX_RECOVERIES; count++) await dialogue.restart();
    expect(await dialogue.answer(requests[0], "accept")).toMatchObject({ reason: "done" });
    expect([causesOf(dialogue), dialogue.notices("recovered")]).toEqual([[undefined], []]);
  });

  test("does not lose an answer that arrives before the new run has opened", async () => {
    const { dialogue } = calling("write", "hang");
    dialogue.begin();
    await dialogue.until(() => dialogue.sent.length);
    const { promise, resolve } = Promise.withResolvers();
    dialogue.ports.readResources = () => promise;
    await dialogue.restart();
    dialogue.submit({ id: "request-1-1" }, "accept");
    resolve(dialogue.resources);
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect(dialogue.sent.map(({ tool }) => tool)).toEqual(["hang", "write"]);
  });

  test("too many times gives the turn up, and the next turn works", async () => {
    const model = scriptedModel(({ messages }) => (messages.length === 1 ? { end: "hang" } : "Fine"));
    const dialogue = openMemoryDialogue({ model });
    dialogue.begin();
    await dialogue.advance();
    for (let count = 0; count <= MAX_RECOVERIES; count++) await dialogue.restart();
    expect(await dialogue.closed()).toMatchObject({ code: "recovery_failed" });
    expect(model.requests).toHaveLength(MAX_RECOVERIES + 1);
    expect(await dialogue.turn()).toMatchObject({ reason: "done" });
  });

  test("at arbitrary commits lets the turn end, runs no tool twice and gives each call one result", () =>
    checkTurnsUnderRestarts(1, 200));
});

describe("a turn ends with an error, and every call with a result,", () => {
  test("when its model was taken away during a pause", async () => {
    const { dialogue } = calling("write");
    const { requests } = await dialogue.turn();
    dialogue.resources.modelChoices = [];
    expect(await dialogue.answer(requests[0], "accept")).toMatchObject({
      code: "model_failed",
      message: "The model scripted is no longer available.",
    });
    expect([causesOf(dialogue), dialogue.sent]).toEqual([["not_run"], []]);
  });

  test("when a port throws", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const model = scriptedModel(() => ({ calls: [{ tool: "hang" }, { tool: "broken" }] }));
    const dialogue = openMemoryDialogue({ model, tools: { hang, broken: () => Promise.reject(new Error("A bug")) } });
    expect(await dialogue.turn()).toMatchObject({ code: "recovery_failed", retryable: true });
    expect(causesOf(dialogue)).toEqual(["outcome_unknown", "outcome_unknown"]);
    expect([logged.mock.calls.join(), dialogue.closedToolboxes]).toEqual([expect.stringContaining("A bug"), 1]);
  });
});

test("a queued call waits for approval if its tool's rule has become ask meanwhile", async () => {
  const { dialogue } = calling(...Array(5).fill("hang"), "write");
  const [connection] = dialogue.resources.connections;
  connection.asks = [];
  dialogue.begin();
  await dialogue.until(() => dialogue.sent.length === 5);
  connection.asks = ["write"];
  await dialogue.restart();
  const { requests } = await dialogue.closed();
  expect([requests, dialogue.sent.length]).toMatchObject([[{ kind: "approval" }], 5]);
  expect(await dialogue.answer(requests[0], "accept")).toMatchObject({ reason: "done" });
  expect(dialogue.sent.slice(5)).toMatchObject([{ tool: "write" }]);
});
