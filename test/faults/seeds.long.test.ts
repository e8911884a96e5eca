import { expect, test } from "vitest";
import { addServer, useTestbed } from "../support/testbed.ts";
import { openDialogue, storedText } from "../support/turns.ts";
import { startFaultyProduct } from "./faulty-product.ts";
import { runScenarios, scenarioScript, seededFaultPlans } from "./scenario.ts";

const testbed = useTestbed({}, startFaultyProduct);

test.each([
  ["modern", 1000],
  ["session", 2000],
])("nothing is lost under 150 seeded mixtures of faults, with a %s server", async (kind, firstSeed) => {
  const server = await addServer(testbed.user, { kind, key: { "x-key": "a-secret-key" } });
  testbed.scriptModel(scenarioScript(server));
  await runScenarios(testbed, server, await seededFaultPlans(firstSeed, 150));
});

test("a turn that nobody watches finishes after more than three minutes, without a restart", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  const finished = Promise.withResolvers();
  async function* slowly() {
    for (let count = 0; count < 20; count++) {
      yield ".";
      await new Promise((resolve) => setTimeout(resolve, 10_000));
    }
    finished.resolve();
  }
  const requests = testbed.scriptModel(() => ({ text: slowly() }));
  await (await dialogue.streamTurn({ text: "Take your time" })).drop();
  await finished.promise;
  const inD1 = () => testbed.product.query("select status from dialogues where id = ?", dialogue.id);
  await expect.poll(inD1).toEqual([{ status: "idle" }]);
  expect([storedText(await dialogue.records()), requests.length]).toEqual([".".repeat(20), 1]);
});
