import { expect, vi } from "vitest";
import { approvalIdIn, decide } from "../../support/approvals.ts";
import { expectSuccess } from "../../support/market.ts";
import { openDirectCall } from "./direct-calls.ts";
import { callByHand, openChat } from "./turns.ts";

/** Runs a turn whose reader drops the stream at the first event of a type or stage, and comes back after `meanwhile`. */
async function chat(visit, steps: string[][], dropAt: string, meanwhile = (): unknown => {}) {
  const turn = await openChat(visit, steps);
  await turn.until(({ type, stage }) => type === dropAt || stage === dropAt);
  await meanwhile();
  await turn.finish();
}

/** Sends a write to the gateway until it is held, and has the visitor decide on it. */
export async function holdAndDecide(visit, decision: string) {
  const call = await openDirectCall(visit, "save_note");
  const id = await vi.waitUntil(async () => approvalIdIn((await call.atGateway()) ?? null), 60_000);
  expect(call.hasRun(), "a call that waits has run").toBe(false);
  await expectSuccess(decide(visit.user, id, decision));
  visit.count(`approval: ${decision}`);
  return call;
}

/** What a visitor may do next. */
export const ACTIONS = {
  "turn with approval": (visit) => chat(visit, [["echo", "save_note"], ["echo"]], "input_required"),
  "turn with a reconnect": (visit) => chat(visit, [["echo", "save_note"], ["show"]], "delta"),
  "turn with a task": (visit) => chat(visit, [["report", visit.random.pick(["echo", "save_note", "haiku"])]], "task"),
  "turn with sampling": (visit) => chat(visit, [["haiku", "echo"]], "input_required"),
  "stopped turn"(visit) {
    const stop = () => visit.user.post(`${visit.dialogue.path}/stop`);
    const steps = [["echo", visit.random.pick(["save_note", "report", "haiku"])], ["save_note"]];
    const stopAt = visit.random.pick(["delta", "tool_call", "task", "input_required"]);
    return chat(visit, steps, stopAt, () => expect.poll(stop).toMatchObject({ status: 200 }));
  },
  "call by hand": (visit) => callByHand(visit, visit.random.pick(["echo", "report", "haiku"])),
  async "app's calls"(visit) {
    const callId = await callByHand(visit, "show");
    const calls = await Promise.all(["echo", "save_note", "report"].map((tool) => openDirectCall(visit, tool)));
    await Promise.all(calls.map((call) => call.fromApp(callId)));
  },
  "gateway call": async (visit) => (await openDirectCall(visit, visit.random.pick(["echo", "report"]))).atGateway(),
  async "held gateway call"(visit) {
    const decision = visit.random.pick(["approve", "approve", "deny"]);
    const call = await holdAndDecide(visit, decision);
    // An impatient client races itself, and then tries once more.
    await Promise.all([call.atGateway(), call.atGateway(), call.atGateway()]);
    await call.atGateway();
    if (decision === "deny") expect(call.hasRun(), "a denied call has run").toBe(false);
  },
};
