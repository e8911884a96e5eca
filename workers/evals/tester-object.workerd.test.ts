import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { replaceBindings } from "../../test/support/faults.ts";

/** Builds the plan of a run for a server that D1 does not have. */
function planFor(serverId) {
  return {
    id: "run",
    serverId,
    ownerId: "owner",
    server: "weather",
    revision: 1,
    models: ["offline"],
    repeats: 1,
    similar: null,
    cases: [{ server: "weather", prompt: "Is it raining?", expected: { type: "any" } }],
    offered: [{ slug: "weather", instructions: null, tools: [] }],
  };
}

test("a run whose every slice fails is given up after five recoveries", async () => {
  let slices = 0;
  const prepare = () => {
    slices++;
    throw new Error("D1 is down");
  };
  replaceBindings({ DB: { prepare } });
  const tester = env.TESTER.getByName("broken");
  await tester.start(planFor("broken"));
  expect(await tester.start(planFor("broken")), "a repeated start").toMatchObject({ value: { number: 1 } });

  await expect
    .poll(async () => {
      await runDurableObjectAlarm(tester);
      return tester.report("run");
    })
    .toMatchObject({ status: "failed", error: { code: "recovery_failed" } });
  expect(slices, "with the report of the size at the start").toBe(6 + 1);
});

test("a run that started as its server was deleted leaves nothing behind", async () => {
  const tester = env.TESTER.getByName("deleted");
  expect(await tester.start(planFor("deleted"))).toMatchObject({ value: { status: "running" } });
  await expect.poll(() => tester.list()).toEqual([]);
});
