import * as fc from "fast-check";
import { expect, test } from "vitest";
import { indentJson } from "./json.ts";

test("lays out any JSON as JSON.stringify would", async () => {
  const expectSameIndentation = (value: unknown, spaces: number) => {
    expect(indentJson(JSON.stringify(value, null, spaces))).toBe(JSON.stringify(value, null, 2));
  };
  await fc.assert(fc.property(fc.jsonValue(), fc.nat(4), expectSameIndentation), { seed: 1 });
});

test("keeps large numbers and the order of keys as the server sent them", () => {
  expect(indentJson('{"2":9007199254740993,"1":1.0}')).toBe('{\n  "2": 9007199254740993,\n  "1": 1.0\n}');
});
