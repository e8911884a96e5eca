import { expect, test } from "vitest";
import { bringForward } from "./clock.ts";

const RECORDED_AT = Date.parse("2027-01-10T12:00:00Z");
const HOUR = 3_600_000;

test.each(["2027-01-10T12:00:01Z", "2027-01-11T11:59:59Z", "2036-02-29T00:00:00Z", "2025-06-01T18:00:00Z"])(
  "at %s, the recording is less than a day old and an hour's token still has its hour",
  (time) => {
    const now = Date.parse(time);
    const move = bringForward(RECORDED_AT, now);
    expect(move(RECORDED_AT)).toBeLessThanOrEqual(now);
    expect(move(RECORDED_AT)).toBeGreaterThan(now - 24 * HOUR);
    expect(move(RECORDED_AT + HOUR)).toBeGreaterThanOrEqual(now + HOUR);
  },
);

const move = bringForward(RECORDED_AT, Date.parse("2030-01-10T13:00:00Z"));

test("a time moves alike in each form that it is stored in", () => {
  const formsOf = (time: string) => {
    const ms = Date.parse(time);
    const integers = [BigInt(ms), BigInt(ms) * 1_000_000n];
    return {
      time,
      ms,
      integers,
      seconds: ms / 1000,
      inside: [`key:${ms}`, `{"at":${ms / 1000}}`],
      day: time.slice(0, 10),
    };
  };
  expect(move(formsOf("2027-01-10T11:59:00.000Z"))).toEqual(formsOf("2030-01-10T11:59:00.000Z"));
});

test("what only looks like a time stays", () => {
  const others = ["2026-07-28", "2027-06-01", "0000000001", `f${RECORDED_AT}`, 42, 0.5, 2 ** 53 - 1, 2n ** 62n, null];
  expect(move(others)).toEqual(others);
});
