import { expect } from "vitest";
import { expectSuccess } from "../../support/market.ts";
import { holdAndDecide } from "./actions.ts";
import { openDirectCall } from "./direct-calls.ts";
import { callByHand, openChat } from "./turns.ts";

/** The ways in which a team's member loses a server. */
const LOSSES = {
  "left the team": ({ admin, team, user }) => admin.delete(`/teams/${team}/members/${user.id}`),
  "item disabled": ({ admin, item }) => admin.put(item, { enabled: false }),
  "server deleted": ({ user, slug }) => user.delete(`/servers/${slug}`),
};

async function loseWhen(visit, lose, tool: string, isTime) {
  const turn = await openChat(visit, [[tool]]);
  await turn.until(isTime);
  await lose();
  return turn;
}

const isPause = ({ type }) => type === "input_required";

/** The moments of a turn at which that happens. At each, no call is on its way to the server. */
const MOMENTS = {
  "between two steps": (visit, lose) => openChat(visit, [["echo"], ["echo", "report"]], (step) => step === 1 && lose()),
  "at an approval": (visit, lose) => loseWhen(visit, lose, "save_note", isPause),
  "at a sampling request": (visit, lose) => loseWhen(visit, lose, "haiku", isPause),
  "in a task": (visit, lose) => loseWhen(visit, lose, "report", ({ stage }) => stage === "task"),
};

/**
 * Ends a team member's visit by taking the server from them in mid-turn. They then accept what the turn still asks, and
 * try each other way to the server: by hand, from an app that is open, and at the gateway with an unused approval.
 */
export async function loseAccess(visit) {
  const { server, random, key } = visit;
  const appCallId = await callByHand(visit, "show");
  const approved = await holdAndDecide(visit, "approve");
  const [[how, takeAway], [when, openTurn]] = [LOSSES, MOMENTS].map((each) => random.pick(Object.entries(each)));
  let lostAt: Promise<number>;
  const lose = () => (lostAt ??= expectSuccess(takeAway(visit)).then(() => server.requests.length));

  await (await openTurn(visit, lose)).finish();
  // A turn that failed may never have come to its moment.
  await lose();
  await approved.atGateway();
  await (await openDirectCall(visit, "echo")).atGateway();
  await (await openDirectCall(visit, "echo")).fromApp(appCallId);
  await (await openDirectCall(visit, "echo")).byHand();

  const afterwards = server.requests.slice(await lostAt).filter(({ headers, rpc }) => headers["x-key"] === key && rpc);
  const sent = afterwards.map(({ rpc }) => rpc.method ?? (rpc.result ? "an answer" : "a refusal"));
  const message = `what the server got after this: ${how} ${when}`;
  expect(
    sent.filter((what) => ["tools/call", "tasks/update", "an answer"].includes(what)),
    message,
  ).toEqual([]);
  // One poll may have been under way, and is sent again if its session was lost.
  expect(sent.filter((what) => what === "tasks/get").length, message).toBeLessThan(3);
  visit.count(`access lost: ${when}`);
}
