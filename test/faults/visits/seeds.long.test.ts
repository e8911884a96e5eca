import * as fc from "fast-check";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { type SignedInUser, signUpAdmin } from "../../support/caller.ts";
import { seededRandom } from "../../support/random.ts";
import { useTestbed } from "../../support/testbed.ts";
import { startFaultyProduct } from "../faulty-product.ts";
import { drawWithSeed, faultsAmong } from "../scenario.ts";
import { ACTIONS } from "./actions.ts";
import { endVisit, expectOneEntryPerCall } from "./checks.ts";
import { loseAccess } from "./departure.ts";
import { openTally } from "./tally.ts";
import { visitScript } from "./turns.ts";
import { beginVisit } from "./visit.ts";
import { addFlakyWebhook } from "./webhook.ts";
import { startWorkshop } from "./workshop.ts";

const VISITS = Number(process.env.VISITS ?? 40);
const VISITS_AT_ONCE = 5;
const ACTIONS_PER_VISIT = 5;

/** A dialogue restarts five times at most, which is as often as one turn recovers. */
const PLANS = {
  dialogue: fc.record({ checkpoint: faultsAmong(45, 3), audit: faultsAmong(10, 2), d1: faultsAmong(15, 3) }),
  gateway: fc.record({ audit: faultsAmong(8, 3), d1: faultsAmong(8, 3) }),
  webhook: fc.constant({ cursor: { 2: "before", 3: "after", 5: "after", 6: "before" } }),
};

const testbed = useTestbed({ SAMPLES: "false" }, startFaultyProduct);
let admin: SignedInUser;
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
});

/** Gives an object a seeded plan. The result counts the faults that have struck since. */
async function setFaults({ product, count }, object: string, name: string, seed: number) {
  const plan = await drawWithSeed(PLANS[object], seed);
  await product.setFaultPlan(name, plan);
  return async () => {
    const operations = await product.operationCounts(name);
    for (const [kind, faults] of Object.entries(plan)) {
      count(`fault: ${object} ${kind}`, Object.keys(faults).filter((nth) => nth <= operations[kind]).length);
    }
  };
}

async function playVisit(deployment, server, seed: number) {
  const random = seededRandom(`visit ${seed}`);
  const visit = await beginVisit(deployment, server, random);
  const faultCounters = [
    await setFaults(deployment, "dialogue", visit.dialogue.id, seed),
    await setFaults(deployment, "gateway", visit.user.id, seed),
  ];
  for (let step = 0; step < ACTIONS_PER_VISIT; step++) await random.pick(Object.values(ACTIONS))(visit);
  if (visit.team) await loseAccess(visit);
  for (const countFaults of faultCounters) await countFaults();
  return endVisit(visit);
}

test.each([
  ["modern", 3000],
  ["session", 4000],
])(`${VISITS} seeded visits keep every promise while their objects restart, with a %s server`, async (kind, first) => {
  const { count, counts, report } = openTally();
  const deployment = { product: testbed.product, admin, count };
  const server = await startWorkshop(kind);
  testbed.scriptModel(visitScript);
  const webhook = await addFlakyWebhook(deployment, seededRandom(`webhook ${first}`));
  onTestFinished(() => admin.delete(`/webhooks/${webhook.id}`));
  const countWebhookFaults = await setFaults(deployment, "webhook", webhook.id, first);

  const seeds = Array.from({ length: VISITS }, (_, index) => first + index).values();
  const visits = [];
  async function playVisits() {
    for (const seed of seeds) {
      const fail = (cause) => Promise.reject(new Error(`In the visit of seed ${seed}`, { cause }));
      visits.push(await playVisit(deployment, server, seed).catch(fail));
    }
  }
  await Promise.all(Array.from({ length: VISITS_AT_ONCE }, playVisits));

  await expectOneEntryPerCall(admin, visits);
  await webhook.expectAllDelivered();
  count("audit entries of calls", await expectOneEntryPerCall(admin, visits));
  await countWebhookFaults();
  report();
  const namesOf = (group: string) => Object.keys(counts).filter((name) => name.startsWith(group));
  expect(namesOf("turn ended").sort()).toEqual(["turn ended: done", "turn ended: stopped"]);
  expect(
    namesOf("fault").filter((name) => counts[name] === 0),
    "the faults that never struck",
  ).toEqual([]);
});
