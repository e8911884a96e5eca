import { expect, test } from "vitest";
import { startRig } from "../faults/rig.ts";
import { signUp } from "../support/caller.ts";
import { askForConsent, askGateway } from "../support/gateway.ts";
import { succeeding } from "../support/market.ts";
import { useStage } from "../support/stage.ts";
import { openDialogue } from "../support/turns.ts";

const stage = useStage({}, startRig);

test("a revoked gateway client stays revoked when another user approves its old request", async () => {
  const { product, user } = stage;
  const client = await askForConsent(product);
  const tokens = await client.approve(user);
  const status = async () => (await askGateway(product, tokens.access_token, "tools/list")).status;
  expect(await status()).toBe(200);
  const [{ id }] = (await user.get("/gateway/clients")).body.items;
  await succeeding(user.delete(`/gateway/clients/${id}`));

  await client.approve(await signUp(product));
  expect(await status()).toBe(401);
  expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: "invalid_grant" });
});

test("API tokens that are made at once stop at 100", async () => {
  const user = await signUp(stage.product);
  const answers = await Promise.all(Array.from({ length: 110 }, () => user.post("/tokens", { name: "one of many" })));
  const refusals = answers.filter(({ status }) => status !== 201).map(({ body }) => body.error.message);
  expect(refusals).toEqual(Array(10).fill(expect.stringContaining("100 API tokens")));
});

/** Sends a turn, and does something while its object waits for D1 to say whether the turn may begin. */
async function duringAdmission(send, meanwhile) {
  await stage.product.limitTrips(1);
  const turn = send();
  await expect.poll(stage.product.heldRequests).toBe(1);
  await meanwhile().finally(() => stage.product.limitTrips(null));
  return turn;
}

/** A dialogue with one turn, all of which has reached D1. */
async function rested(turn) {
  const dialogue = await openDialogue(stage.user, { servers: [] });
  await dialogue.turn(turn);
  await stage.product.object(dialogue.id, "alarmIn", 0);
  return dialogue;
}

test("a turn has its history though the object lets it go just as the turn begins", async () => {
  const requests = stage.script(({ text }) => `${text}!`);
  const dialogue = await rested({ text: "Remember" });
  await duringAdmission(
    () => dialogue.turn({ text: "Again" }),
    () => stage.product.object(dialogue.id, "alarmIn", 8),
  );
  expect(requests[1].body.messages.slice(1).map(({ content }) => content)).toEqual(["Remember", "Remember!", "Again"]);
});

test("a turn is refused when its dialogue is being deleted just as it begins", async () => {
  const requests = stage.script(() => "Hello");
  const dialogue = await rested({ text: "One" });
  const { error } = await duringAdmission(
    () => dialogue.turn({ text: "Two" }),
    () => stage.product.object(dialogue.id, "empty"),
  );
  expect([error.code, requests.length]).toEqual(["not_found", 1]);
  expect(await stage.product.object(dialogue.id, "contents")).toEqual({ keys: [], alarm: null });
});
