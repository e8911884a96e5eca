import { describe, expect, test } from "vitest";
import { openMemoryDialogue, scriptedModel } from "../../../test/support/memory-dialogue.ts";
import { shownText, storedText } from "../../../test/support/turns.ts";

const TOOLS = { read: () => "Read", write: () => "Written", hang: () => new Promise(() => {}) };

/** Opens a dialogue whose model gives this reply to its first request, and says "Done" to the others. */
function open(reply) {
  const model = scriptedModel((_request, index) => (index === 0 ? reply : "Done"));
  return openMemoryDialogue({ model, tools: TOOLS, asks: ["write"] });
}

/** Starts the object again on a checkpoint that another version of Madang is made to have stored. */
function restartOn(dialogue, rewrite) {
  dialogue.disk.set("checkpoint", JSON.stringify(rewrite(JSON.parse(dialogue.disk.get("checkpoint")))));
  return dialogue.restart();
}

test.each([undefined, 1])("a checkpoint of version %s goes on, and is stored again as version 2", async (version) => {
  const dialogue = open({ calls: [{ tool: "write" }] });
  const { requests } = await dialogue.turn();
  await restartOn(dialogue, ({ key, turn, log }) => ({ version, key, turn, log }));
  expect(await dialogue.answer(requests[0], "accept")).toMatchObject({ reason: "done" });
  expect(dialogue.results()).toMatchObject([{ content: [{ text: "Written" }] }]);
  expect(dialogue.store.get("checkpoint").version).toBe(2);
});

describe("a checkpoint of a newer version", () => {
  /** This keeps only what every version must. Its `calls` would be run if they were read as today's. */
  const toNewerVersion = ({ key, turn: { id, number, draftId, calls }, log }) => ({
    version: 3,
    key,
    turn: { id, number, draftId, calls: calls.map((call) => ({ ...call, state: "ready" })) },
    log,
  });
  const ERROR = { type: "error", code: "recovery_failed", message: expect.stringContaining("newer version of Madang") };

  test.each([
    ["paused", "write", "waiting"],
    ["in mid-call", "hang", "running"],
  ])("ends a turn that was %s with an error, keeps its records and sends nothing", async (_when, tool, status) => {
    const dialogue = open({ text: "On it", calls: [{ tool: "read" }, { tool }] });
    dialogue.begin();
    await dialogue.until(() => dialogue.results().length && dialogue.runner.journal.status === status);
    const [records, sent] = [dialogue.records(), dialogue.sent.length];
    await restartOn(dialogue, toNewerVersion);

    expect(dialogue.events.at(-1)).toMatchObject(ERROR);
    const { callId } = records[1].content.at(-1);
    expect(dialogue.records()).toMatchObject([...records, { content: [{ callId, cause: "outcome_unknown" }] }]);
    expect(() => dialogue.submit({ id: "request-1-1" }, "accept")).toThrow("no longer open");
    expect(await dialogue.turn()).toMatchObject({ reason: "done" });
    expect([dialogue.sent.length, dialogue.runner.journal.turn.number]).toEqual([sent, 2]);
  });

  test("withdraws the text that the model had streamed", async () => {
    const dialogue = open({ text: "Lost", end: "hang" });
    dialogue.begin();
    await dialogue.until(() => shownText(dialogue.events));
    await restartOn(dialogue, toNewerVersion);
    expect([dialogue.events.at(-1), shownText(dialogue.events)]).toMatchObject([ERROR, ""]);
  });

  test("leaves a turn that had ended as it ended", async () => {
    const dialogue = open("Hello");
    const ended = await dialogue.turn();
    await restartOn(dialogue, toNewerVersion);
    expect([await dialogue.closed(), dialogue.store.get("checkpoint").version]).toEqual([ended, 3]);
    await dialogue.turn();
    expect(storedText(dialogue.records())).toBe("HelloDone");
  });
});
