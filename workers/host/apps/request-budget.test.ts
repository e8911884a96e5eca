import { expect, test } from "vitest";
import { openRequestBudget } from "./request-budget.ts";

test("an app's 301st request in a minute is refused, and neither another app's nor the next minute's", async () => {
  let time = 0;
  const budget = openRequestBudget(() => time);
  const ask = (callId) => budget(callId, async () => "answered").catch((error) => error.code);
  for (let count = 0; count < 300; count++) expect(await ask("busy")).toBe("answered");
  expect([await ask("busy"), await ask("other")]).toEqual(["rate_limited", "answered"]);
  time = 60_000;
  expect(await ask("busy")).toBe("answered");
});
