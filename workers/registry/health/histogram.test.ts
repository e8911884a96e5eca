import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bucketOf, percentile } from "./histogram.ts";

test("a percentile is within a tenth of the true one, give or take the rounding to a whole number", () => {
  const durations = fc.array(fc.integer({ min: 1, max: 600_000 }), { minLength: 1, maxLength: 200, size: "max" });
  const property = fc.property(durations, fc.constantFrom(0.5, 0.95, 0.99), (values, fraction) => {
    const histograms = values.map((value) => ({ [bucketOf(value)]: 1 }));
    const exact = values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];
    expect(Math.abs(percentile(histograms, fraction) - exact)).toBeLessThanOrEqual(exact / 10 + 0.5);
  });
  return fc.assert(property, { seed: 1 });
});
