import { expect, test } from "vitest";
import { checkDelayMs } from "./check-delay.ts";

test("a stream is checked every second at first, and every ten seconds once all is quiet", () => {
  expect([0, 10_000, 50_000, 3_600_000].map((quietMs) => checkDelayMs(quietMs, 1))).toEqual([1000, 1000, 5000, 10_000]);
});

test.each([1, 6, 50, 500])("%i streams of one caller make at most five checks a second", (streams) => {
  for (const quietMs of [0, 3_600_000])
    expect((streams * 1000) / checkDelayMs(quietMs, streams)).toBeLessThanOrEqual(5);
});
