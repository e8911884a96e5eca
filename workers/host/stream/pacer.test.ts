import { expect, test } from "vitest";
import { createPacer } from "./pacer.ts";

/** Has each stream send as soon as it may, and returns the wait that the last was given. */
function waitAmong(streams, pace = createPacer()) {
  const due = Array(streams).fill(0);
  let wait = 0;
  for (let now = 0; now < 2000; now++) {
    for (const index of due.keys()) {
      if (due[index] > now) continue;
      due[index] = pace(now);
      wait = due[index] - now;
    }
  }
  return wait;
}

test.each([
  [1, 16],
  [16, 16],
  [50, 50],
  [500, 100],
])("%i streams each merge deltas for %i ms", (streams, ms) => {
  expect(waitAmong(streams)).toBe(ms);
});

test("a crowd that has left slows no later stream", () => {
  const pace = createPacer();
  waitAmong(500, pace);
  expect(pace(2100)).toBe(2116);
});
