import { expect, test } from "vitest";
import { parseJson } from "../../../../workers/contract/json.ts";
import { findDifference, workingTimeOf } from "./measures.ts";

const call = (tool, values = "{}", server = "s") => ({ server, tool, arguments: parseJson(values) });
const done = (...calls) => ({ calls, isComplete: true });
const running = (...calls) => ({ calls, isComplete: false });

test.each([
  ["no calls", [done(), done()], undefined],
  [
    "keys in another order",
    [done(call("a", '{"x":{"p":1,"q":2}}')), done(call("a", '{"x":{"q":2.0,"p":1}}'))],
    undefined,
  ],
  ["a model that has not come that far", [done(call("a"), call("b")), running(call("a"))], undefined],
  ["a call that one model never made", [done(call("a"), call("b")), done(call("a"))], [1, []]],
  ["another tool", [running(), done(call("a")), running(call("b"))], [0, []]],
  ["another server", [done(call("a")), done(call("a", "{}", "other"))], [0, []]],
  ["other arguments", [done(call("a", '{"x":1,"y":1}')), done(call("a", '{"x":2,"y":1,"z":null}'))], [0, ["x", "z"]]],
  [
    "the last digit",
    [done(call("a", '{"x":9007199254740993}')), done(call("a", '{"x":9007199254740992}'))],
    [0, ["x"]],
  ],
])("the difference for %s", (_name, sequences, expected) => {
  const difference = findDifference(sequences);
  expect(difference && [difference.index, difference.argumentNames]).toEqual(expected);
});

test("a turn's time has the model's steps and each step's longest call, and no wait for approval", () => {
  const at = (ms, role, durationMs?) => ({
    role,
    createdAt: new Date(ms).toISOString(),
    content: durationMs ? [{ type: "tool_result", durationMs }] : [],
  });
  const paused = [at(0, "user"), at(100, "assistant"), at(130, "tool", 30), at(60_000, "tool", 20)];
  expect([workingTimeOf(paused), workingTimeOf([...paused, at(60_200, "assistant")])]).toEqual([130, 330]);
});
