import { expect, test } from "vitest";
import { MAX_MESSAGE_CHARACTERS, openMessageBudget } from "./message-budget.ts";

const cyclic = { self: {} };
cyclic.self = cyclic;

test.each([
  ["a long text", { text: "x".repeat(MAX_MESSAGE_CHARACTERS) }],
  ["a value that holds itself", cyclic],
  ["one list that is named 2^60 times", Array.from({ length: 60 }).reduce((inner) => [inner, inner], [])],
  ["a list of a billion holes", new Array(1e9)],
  ["a BigInt", { id: 1n }],
])("%s is refused, and the next message is not", (_name, message) => {
  const judge = openMessageBudget();
  expect([judge(message), judge({ method: "ping" })]).toEqual(["too_large", "allowed"]);
});

test("an app may animate its height for as long as it likes, and may not flood the page", () => {
  let time = 0;
  const judge = openMessageBudget(() => time);
  const verdicts = new Set();
  for (; time < 60_000; time += 8) verdicts.add(judge({ params: { height: time } }));
  expect([...verdicts]).toEqual(["allowed"]);
  expect(Array.from({ length: 1001 }, () => judge({})).at(-1)).toBe("too_many");
});

test("a few large messages are a flood too", () => {
  const judge = openMessageBudget(() => 0);
  const large = "x".repeat(900_000);
  expect(Array.from({ length: 12 }, () => judge(large)).slice(-2)).toEqual(["allowed", "too_many"]);
});
