import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { exactJson, ODD_NUMBERS } from "../../test/support/digits.ts";
import { isJsonObject, parseJson } from "./json.ts";
import { isInteger, isSameJson, mapNumbers, parseNumber, toText, withDoubles } from "./numbers.ts";

test("any JSON is written back as it came, and only a number that needs it is raw", () => {
  const check = (value: unknown, indent: number) => {
    const text = JSON.stringify(value, null, indent);
    const parsed = parseJson(text);
    expect(JSON.stringify(parsed, null, indent)).toBe(text);
    expect(withDoubles(parsed)).toEqual(JSON.parse(text));
    mapNumbers(parsed, (number) => {
      if (typeof number !== "number") expect(number.rawJSON).not.toBe(JSON.stringify(Number(number.rawJSON)));
      return number;
    });
  };
  fc.assert(fc.property(exactJson, fc.nat(2), check), { seed: 1, numRuns: 2000 });
});

test("ordinary JSON is parsed without a reviver, whatever its strings hold", () => {
  const parse = vi.spyOn(JSON, "parse");
  const text = JSON.stringify([0, -12, 0.25, 0.1 + 0.2, 1e21, 2 ** 53, JSON.stringify(["\\", 1]), "1.0\\", "-0"]);
  parseJson(text);
  expect(parse.mock.calls).toEqual([[text]]);
  parse.mockRestore();
});

test("a number is found after a string of very many escapes, and broken JSON still throws", () => {
  const text = `["${'\\"'.repeat(2_000_000)}",1.0]`;
  expect(JSON.stringify(parseJson(text)[1])).toBe("1.0");
  for (const broken of ['["\\', '["a', "[-]", "[1.0", "[01]"]) expect(() => parseJson(broken)).toThrow(SyntaxError);
});

test("a raw number is not an object", () => {
  expect(ODD_NUMBERS.map(parseJson).filter(isJsonObject)).toEqual([]);
});

test.each([
  ["1.0", "1", true],
  ["-0", "0", true],
  ["1E3", "1000.00", true],
  ["1e400", "10e399", true],
  ["9007199254740993", "9007199254740993.0", true],
  ["9007199254740993", "9007199254740992", false],
  ["0.1", "0.10000000000000000001", false],
  ["1e400", "1e401", false],
  ["1e-400", "0", false],
  ["1.0", '"1.0"', false],
])("%s and %s are the same value: %s", (a, b, same) => {
  expect(isSameJson(parseJson(a), parseJson(b))).toBe(same);
});

test("a number is an integer by its exact value", () => {
  const integers = ["1.0", "-0", "1e400", "12345678901234567890123", "1.5e1", "3"];
  const others = ["9007199254740993.5", "1.00000000000000000001", "1e-400", "1.10", '"1"'];
  expect([...integers, ...others].filter((text) => isInteger(parseJson(text)))).toEqual(integers);
});

test("a typed number keeps its digits, and loses only what JSON forbids", () => {
  const typed = ["007", "+1.10", "-.5", "5.", "0", "9007199254740993", "1E3"];
  expect(typed.map(parseNumber).map(toText)).toEqual(["7", "1.10", "-0.5", "5", "0", "9007199254740993", "1E3"]);
  expect(["", "-", ".", "1e", "0x1", "one"].map(parseNumber)).toEqual(Array(6).fill(undefined));
});
