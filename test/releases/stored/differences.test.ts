import { expect, test } from "vitest";
import { lossesOf } from "./differences.ts";

const recorded = { name: "notes", note: null, items: [{ on: true }] };

test("an answer may gain fields", () => {
  expect(lossesOf(recorded, { ...recorded, team: null, items: [{ on: true, holder: "own" }] })).toEqual([]);
});

test.each([
  [{ name: undefined }, 'name is missing, and was "notes"'],
  [{ note: undefined }, "note is missing, and was null"],
  [{ note: {} }, "note is {}, and was null"],
  [{ items: [{ on: false }] }, "items.0.on is false, and was true"],
  [{ items: [null] }, 'items.0 is null, and was {"on":true}'],
  [{ items: [] }, "items is a list of 0, and was a list of 1"],
  [{ items: [{ on: true }, { on: true }] }, "items is a list of 2, and was a list of 1"],
])("%j is a loss", (change, loss) => {
  expect(lossesOf(recorded, { ...recorded, ...change })).toEqual([loss]);
});
