import { expect, test } from "vitest";
import { applyEvent, callsOf, createDisplayTurn, turnsFromRecords } from "./turn.ts";

const message = { text: "Add them", imageUrls: [] };
const call = { type: "tool_call", callId: "c", server: "math", tool: "add", arguments: { a: 1 } };
const result = { type: "tool_result", callId: "c", isError: false, content: [], durationMs: 3 };
const delta = (recordId: string, text: string, kind = "text") => ({ type: "delta", recordId, kind, text });
const record = (id: string, role: string, ...content) => ({ id, turnId: "t", role, content, model: null, usage: null });
const applyEvents = (events, turn = createDisplayTurn("t", message, null)) => events.reduce(applyEvent, turn);

const EVENTS = [
  { type: "progress", stage: "accepted", turnId: "t" },
  delta("lost", "Withdrawn"),
  { type: "discard", recordId: "lost" },
  delta("a", "Hm", "reasoning"),
  delta("a", "Let me "),
  delta("a", "add."),
  call,
  result,
  delta("b", "Done."),
  { type: "complete", turnId: "t", reason: "done", usage: null },
];

const RECORDS = [
  record("u", "user", { type: "text", text: "Add them" }),
  record("a", "assistant", { type: "reasoning", text: "Hm" }, { type: "text", text: "Let me add." }, call),
  record("r", "tool", result),
  record("b", "assistant", { type: "text", text: "Done." }),
];

test("a turn is the same from its events, from its records, and from its events replayed over its records", () => {
  const [stored] = turnsFromRecords(RECORDS);
  expect(applyEvents(EVENTS)).toEqual(stored);
  expect(applyEvents(EVENTS, stored)).toEqual(stored);
});

test("a call made by hand has no message", () => {
  const [turn] = turnsFromRecords([record("u", "user", call), record("r", "tool", result)]);
  expect(turn.message).toBeNull();
  expect(callsOf(turn)).toMatchObject([{ tool: "add", result }]);
});

test("a request stays open until its own call has a result", () => {
  const requests = ["c", "d"].map((callId) => ({ id: callId, callId, kind: "approval", server: "math" }));
  const turn = applyEvents([call, { ...call, callId: "d" }, { type: "input_required", requests }, result]);
  expect(turn).toMatchObject({ ending: null, requests: [{ callId: "d" }] });
});
