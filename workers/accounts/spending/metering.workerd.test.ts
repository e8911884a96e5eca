import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, expect, test } from "vitest";
import type { ModelAnswer } from "../../models/types.ts";
import { ledgerOf } from "./ledger.ts";
import { failedAnswer, withMetering } from "./metering.ts";

/** With an empty prompt, a reservation is the allowance for the answer. */
const ESTIMATE = 500;
const REQUEST = { system: "", messages: [], tools: [] };
const DONE = { content: [], replay: null, refusals: {}, usage: { inputTokens: 70, outputTokens: 30 }, end: "done" };
const OVERLOADED = { code: "model_overloaded", message: "Busy", retryable: true };

const limited = {
  ...env,
  DB: undefined,
  RATE_LIMITS: "on",
  USER_DAILY_TOKENS: 3 * ESTIMATE,
  DEPLOYMENT_DAILY_TOKENS: 5 * ESTIMATE,
};

function modelFor(payer: object, answer: () => unknown = () => DONE, bindings: object = limited) {
  const model = { id: "compatible:scripted", contextTokens: 1000, maxTools: 1, ask: async () => answer() };
  const { ask } = withMetering(bindings, model, { userId: "ann", ownKey: false, dailyTokens: null, ...payer });
  return (): Promise<ModelAnswer> => ask(REQUEST);
}

const inLedger = (query: string) => runInDurableObject(ledgerOf(env), (_, { storage }) => void storage.sql.exec(query));
const used = async (userId: string | null = "ann") => (await ledgerOf(env).report(userId)).used;

beforeEach(() => inLedger("delete from spending; delete from reservations"));

test("a metered model shows its context window as it shrinks", () => {
  const model = { contextTokens: 1000 };
  const metered = withMetering(limited, model, { userId: "ann", ownKey: false, dailyTokens: null });
  model.contextTokens = 500;
  expect(metered.contextTokens).toBe(500);
});

test("concurrent calls exceed neither cap, and are then recorded at what they used", async () => {
  const gate = Promise.withResolvers();
  const outcomes: string[] = [];
  const burst = async (userId: string) => {
    const answer = () => outcomes.push(`${userId} asked`) && gate.promise;
    const calls = Array.from({ length: 10 }, async () => {
      const { end } = await modelFor({ userId }, answer)();
      if (typeof end === "object") outcomes.push(`${userId} ${end.code} ${/your|deployment/.exec(end.message)}`);
    });
    await expect.poll(() => outcomes.filter((line) => line.startsWith(userId))).toHaveLength(10);
    return calls;
  };
  const calls = [...(await burst("ann")), ...(await burst("bob"))];
  expect(outcomes.toSorted()).toEqual([
    ...Array(3).fill("ann asked"),
    ...Array(7).fill("ann quota_exceeded your"),
    ...Array(2).fill("bob asked"),
    ...Array(8).fill("bob quota_exceeded deployment"),
  ]);
  gate.resolve(DONE);
  await Promise.all(calls);
  await expect.poll(() => used(null)).toBe(500);
});

test("a step is measured against what the steps before it really used", async () => {
  const ask = modelFor({ dailyTokens: ESTIMATE + 200 });
  const ends = [];
  for (let step = 0; step < 4; step++) ends.push((await ask()).end);
  expect(ends).toMatchObject(["done", "done", "done", { code: "quota_exceeded", retryable: false }]);
});

test("unknown usage keeps the estimate, and a call that failed before any output costs nothing", async () => {
  await modelFor({}, () => failedAnswer(OVERLOADED))();
  await expect.poll(() => used()).toBe(0);
  await modelFor({}, () => ({ ...DONE, usage: null, end: "stopped" }))();
  await expect
    .poll(async () => (await ledgerOf(env).report("ann")).days)
    .toMatchObject([{ calls: 1, inputTokens: 0, estimatedTokens: ESTIMATE }]);
  expect(await used()).toBe(ESTIMATE);
});

test("a reservation that is never settled expires, and yesterday does not count", async () => {
  const ask = modelFor({ dailyTokens: ESTIMATE });
  const orphan = { id: "orphan", userId: "ann", model: "compatible:scripted", ownKey: false };
  await ledgerOf(env).reserve(orphan, ESTIMATE, { user: ESTIMATE, deployment: ESTIMATE });
  expect((await ask()).end).toMatchObject({ code: "quota_exceeded" });
  await inLedger("update reservations set lapsesAt = lapsesAt - 15 * 60000");
  expect((await ask()).end).toBe("done");
  expect((await ask()).end).toMatchObject({ code: "quota_exceeded" });
  await inLedger("update spending set day = date(day, '-1 day')");
  expect((await ask()).end).toBe("done");
  await expect.poll(() => used()).toBe(100);
});

test.each([
  ["with limits off", {}, env, 100],
  ["on the user's own key", { ownKey: true }, limited, 0],
])("%s, the model is asked at once and the usage is still recorded", async (_name, payer, bindings, counted) => {
  let asked = false;
  const answer = () => {
    asked = true;
    return DONE;
  };
  const answered = modelFor({ ...payer, dailyTokens: 0 }, answer, bindings)();
  expect(asked).toBe(true);
  await answered;
  await expect.poll(async () => (await ledgerOf(env).report("ann")).days).toMatchObject([DONE.usage]);
  expect(await used()).toBe(counted);
});

test("without the ledger a capped call is not made, and any other is", async () => {
  const broken = { ...limited, LEDGER: { getByName: () => ({ reserve: fail, settle: fail }) } };
  expect((await modelFor({}, fail, broken)()).end).toMatchObject({ code: "model_failed", retryable: true });
  expect((await modelFor({ ownKey: true }, undefined, broken)()).end).toBe("done");
});

test("a forgotten user's spending stays in the deployment's total only", async () => {
  await modelFor({})();
  await expect.poll(() => used()).toBe(100);
  await ledgerOf(env).forget("ann");
  expect([await used(), await used(null)]).toEqual([0, 100]);
});

async function fail() {
  throw new Error("The ledger is down");
}
