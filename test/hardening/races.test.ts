import { expect, test } from "vitest";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { signUp } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";

const testbed = useTestbed({}, startFaultyProduct);

test("a revoked gateway client stays revoked when another user approves its old request", async () => {
  const { product, user } = testbed;
  const client = await askForConsent(product);
  const tokens = await client.approve(user);
  const status = async () => (await sendToGateway(product, tokens.access_token, "tools/list")).status;
  expect(await status()).toBe(200);
  const [{ id }] = (await user.get("/gateway/clients")).body.items;
  await expectSuccess(user.delete(`/gateway/clients/${id}`));

  await client.approve(await signUp(product));
  expect(await status()).toBe(401);
  expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: "invalid_grant" });
});

test("API tokens that are made at once stop at 100", async () => {
  const user = await signUp(testbed.product);
  const answers = await Promise.all(Array.from({ length: 110 }, () => user.post("/tokens", { name: "one of many" })));
  const refusals = answers.filter(({ status }) => status !== 201).map(({ body }) => body.error.message);
  expect(refusals).toEqual(Array(10).fill(expect.stringContaining("100 API tokens")));
});

/** Sends a turn, and runs `meanwhile` while the dialogue's object waits for D1 to say whether the turn may begin. */
async function duringTurnStart(send, meanwhile) {
  await testbed.product.limitTrips(1);
  const turn = send();
  await expect.poll(testbed.product.heldRequests).toBe(1);
  await meanwhile().finally(() => testbed.product.limitTrips(null));
  return turn;
}

/** Opens a dialogue with one turn, all of whose records have reached D1. */
async function openDrainedDialogue(turn) {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  await dialogue.turn(turn);
  await testbed.product.callObject(dialogue.id, "alarmIn", 0);
  return dialogue;
}

test("a turn has its history even if the object expires its records just as the turn begins", async () => {
  const requests = testbed.scriptModel(({ text }) => `${text}!`);
  const dialogue = await openDrainedDialogue({ text: "Remember" });
  let alarm: Promise<unknown> | undefined;
  async function expire() {
    alarm = testbed.product.callObject(dialogue.id, "alarmIn", 8);
    // The alarm has deleted the records once it waits for D1 too, to report the object's new size.
    await expect.poll(testbed.product.heldRequests).toBe(2);
  }
  await duringTurnStart(() => dialogue.turn({ text: "Again" }), expire);
  await alarm;
  expect(requests[1].body.messages.slice(1).map(({ content }) => content)).toEqual(["Remember", "Remember!", "Again"]);
});

test("a turn is refused when its dialogue is being deleted just as it begins", async () => {
  const requests = testbed.scriptModel(() => "Hello");
  const dialogue = await openDrainedDialogue({ text: "One" });
  const { error } = await duringTurnStart(
    () => dialogue.turn({ text: "Two" }),
    () => testbed.product.callObject(dialogue.id, "empty"),
  );
  expect([error.code, requests.length]).toEqual(["not_found", 1]);
  expect(await testbed.product.callObject(dialogue.id, "contents")).toEqual({ keys: [], alarm: null });
});
