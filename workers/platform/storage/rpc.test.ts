import * as fc from "fast-check";
import { expect, test } from "vitest";
import { exactJson } from "../../../test/support/digits.ts";
import { parseJson } from "../../contract/json.ts";
import { packNumbers, unpackNumbers } from "./rpc.ts";

test("packed JSON crosses RPC with its digits, and an earlier release finds the doubles that it expects", () => {
  const check = (value: unknown) => {
    const text = JSON.stringify({ value });
    const received = structuredClone(packNumbers(parseJson(text)));
    expect(JSON.stringify(unpackNumbers(received))).toBe(text);
    expect(received.value).toEqual(JSON.parse(text).value);
  };
  fc.assert(fc.property(exactJson, check), { seed: 1, numRuns: 500 });
});

test("a value without raw numbers is sent as it is", () => {
  const value = { turn: { count: 1, text: "1.0" } };
  expect(packNumbers(value)).toBe(value);
});
