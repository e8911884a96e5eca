import { expect, test } from "vitest";
import { createSharingParser } from "./shared-json.ts";

test("the same text gives the same value, with its digits", () => {
  const parse = createSharingParser(100);
  expect(parse("[1.10]")).toBe(parse("[1.10]"));
  expect(JSON.stringify(parse("[1.10]"))).toBe("[1.10]");
});

test("the text that was read longest ago is forgotten first, and one over the limit displaces none", () => {
  const parse = createSharingParser(6);
  const [one, two] = [parse("[1]"), parse("[2]")];
  parse("[1]");
  parse("[3]");
  expect(parse("[1,2,3]")).not.toBe(parse("[1,2,3]"));
  expect(parse("[1]")).toBe(one);
  expect(parse("[2]")).not.toBe(two);
});
