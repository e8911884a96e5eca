import { expect, test } from "vitest";
import { axisTop, lastDays } from "./scale.ts";

test("days are UTC's, and run across a year's end", () => {
  expect(lastDays(3, Date.parse("2027-01-02T08:00:00+09:00"))).toEqual(["2026-12-30", "2026-12-31", "2027-01-01"]);
});

test.each([
  [0, 2],
  [1, 2],
  [3, 4],
  [9, 10],
  [100, 100],
  [101, 200],
  [54_321, 60_000],
])("an axis for %i ends at %i", (highest, top) => {
  expect(axisTop(highest)).toBe(top);
});
