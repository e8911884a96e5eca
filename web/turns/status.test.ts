import { expect, test } from "vitest";
import { openMemoryDialogue, scriptedModel } from "../../test/support/memory-dialogue.ts";
import { listEndings } from "../../workers/host/store/journal.ts";
import { START_CURSOR } from "../../workers/host/stream/event-log.ts";
import { callStatus, turnStatus, writesOf } from "./status.ts";
import { applyEvent, callsOf, createDisplayTurn, turnsFromRecords } from "./turn.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: {} } };

/** Opens a dialogue whose model calls these tools in one step, and then says `answer`. Each step has a notice. */
function calling(names: string[], answer: string | object = "Done") {
  const withdrawal = new AbortController();
  const tools = {
    read: () => "Read",
    write: () => "Written",
    fail: () => ({ kind: "result", result: { isError: true, content: [] } }),
    hang: () => new Promise(() => {}),
    form: ({ continuation }) => (continuation ? "Thanks" : { kind: "input", elicitations: { sure: FORM } }),
    held: async (_request, { elicit }) => (await elicit(FORM, withdrawal.signal)).action,
    signIn: () => ({ kind: "auth", message: "Sign in" }),
  };
  const model = scriptedModel(({ messages, onEvent }, index) => {
    onEvent({ type: "notice", stage: "history_fitted", message: `Before step ${index}` });
    return messages.at(-1).role === "user" ? { text: "Let me.", calls: names.map((tool) => ({ tool })) } : answer;
  });
  return Object.assign(openMemoryDialogue({ model, tools, asks: ["write"] }), { withdrawal });
}

const viewOf = (events) =>
  events.reduce(applyEvent, createDisplayTurn("turn", { text: "Go", imageUrls: [] }, "scripted"));
const statusesOf = (turn) => [turnStatus(turn), ...callsOf(turn).map((call) => callStatus(call, turn))].join(" ");

/** What a tab shows that has followed the events all along, and one that joins now. */
function streamedViews(dialogue) {
  const replayed = Array.from(dialogue.runner.journal.log.after(START_CURSOR), ({ event }) => event);
  return [viewOf(dialogue.events), viewOf(replayed)];
}

const storedView = (dialogue) =>
  turnsFromRecords(dialogue.records(), listEndings(dialogue.store, dialogue.runner.journal))[0];

const pause = () => {};
const accept = (dialogue, request) => dialogue.answer(request, "accept");
const decline = (dialogue, request) => dialogue.answer(request, "decline");
const stop = (dialogue) => dialogue.stop();
const withdraw = (dialogue) => dialogue.withdrawal.abort();
const restart = (dialogue) => dialogue.restart();

test.each([
  ["read fail", pause, "done done failed"],
  ["write read", pause, "waiting waiting done"],
  ["write", accept, "done done"],
  ["write", decline, "done declined"],
  ["write write", decline, "waiting declined waiting"],
  ["write", stop, "stopped declined"],
  ["form", pause, "waiting waiting"],
  ["form", accept, "done done"],
  ["form", decline, "done declined"],
  ["form", stop, "stopped declined"],
  ["signIn", decline, "done declined"],
  ["held", pause, "waiting waiting"],
  ["held", accept, "done done"],
  ["held", decline, "done declined"],
  ["held", withdraw, "done lapsed"],
  ["held", restart, "done lapsed"],
])("a turn that calls %s is the same from events and from records (%#)", async (tools, act, statuses) => {
  const dialogue = calling(tools.split(" "));
  const { requests } = await dialogue.turn("Go", { id: "turn" });
  await act(dialogue, requests?.[0]);
  await dialogue.closed();

  const stored = storedView(dialogue);
  expect(statusesOf(stored)).toBe(statuses);
  expect(streamedViews(dialogue)).toEqual([stored, stored]);
  if (turnStatus(stored) === "waiting") return;
  await dialogue.turn("A later turn");
  expect(storedView(dialogue)).toEqual(stored);
});

test.each([
  ["hang write", "running running waiting", "stopped stopped declined"],
  ["hang form", "running running waiting", "stopped stopped declined"],
  ["hang held", "running running waiting", "stopped stopped declined"],
  [
    "hang hang hang hang hang read",
    "running running running running running running queued",
    "stopped stopped stopped stopped stopped stopped not_run",
  ],
])("of the calls %s, only those that run are shown as running", async (tools, during, after) => {
  const dialogue = calling(tools.split(" "));
  dialogue.begin("Go", { id: "turn" });
  await dialogue.until(() => statusesOf(viewOf(dialogue.events)) === during);
  expect(streamedViews(dialogue).map(statusesOf)).toEqual([during, during]);
  await dialogue.stop();
  expect([...streamedViews(dialogue), storedView(dialogue)].map(statusesOf)).toEqual([after, after, after]);
});

test.each([
  ["", "empty"],
  [" \n", "empty"],
  [{ text: "So far", end: "length" }, "length"],
  [{ end: { code: "model_failed", message: "No.", retryable: true } }, "failed"],
])("a turn whose last answer is %j is %s", async (answer, status) => {
  const dialogue = calling(["read"], answer);
  await dialogue.turn("Go", { id: "turn" });
  expect([...streamedViews(dialogue), storedView(dialogue)].map(turnStatus)).toEqual([status, status, status]);
});

test("a result of the first release gets its status from its cause, and counts as a write if it was sent", () => {
  const turn = viewOf(
    ["declined", "not_run", "stopped", "invalid_call", undefined].flatMap((cause, callId) => [
      { type: "tool_call", callId, server: "lab", tool: `${cause}`, arguments: {} },
      { type: "tool_result", callId, isError: Boolean(cause), content: [], durationMs: 0, cause },
    ]),
  );
  expect(statusesOf(turn)).toBe("running declined not_run stopped failed done");
  expect(writesOf(turn).map(({ result }) => result.cause)).toEqual(["stopped", undefined]);
});
