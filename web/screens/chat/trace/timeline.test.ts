import { expect, test } from "vitest";
import { coveredMs } from "./timeline.ts";

test("counts parallel calls once, and gaps not at all", () => {
  const spans = [
    [0, 50],
    [10, 20],
    [40, 60],
    [100, 110],
  ].map(([start, end]) => ({ start, end }));
  expect(coveredMs(spans)).toBe(70);
});
