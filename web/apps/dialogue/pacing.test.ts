import { expect, onTestFinished, test, vi } from "vitest";
import { coalesce, limitConcurrency } from "./pacing.ts";

test("work waits for a place, takes that of one that failed, and is refused when the queue is full", async () => {
  const limit = limitConcurrency({ atOnce: 1, waiting: 1 });
  const first = Promise.withResolvers();
  const second = vi.fn(async () => "second");
  const outcomes = Promise.allSettled([limit(() => first.promise), limit(second), limit(second)]);
  expect(second).not.toHaveBeenCalled();
  first.reject(new Error("first"));
  expect((await outcomes).map(({ value, reason }) => value ?? reason.message)).toEqual([
    "first",
    "second",
    "More than 1 requests are waiting.",
  ]);
  expect(await limit(second)).toBe("second");
});

test("of many quick values, the first and the last are sent, also after a failure", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const work = vi.fn().mockRejectedValueOnce(new Error("refused")).mockResolvedValue(undefined);
  const send = coalesce(300, work);
  await expect(send(0)).rejects.toThrow("refused");
  const later = [1, 2, 3].map(send);
  await vi.advanceTimersByTimeAsync(300);
  await Promise.all(later);
  expect(work.mock.calls).toEqual([[0], [3]]);
});
