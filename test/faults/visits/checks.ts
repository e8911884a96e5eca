import { expect, vi } from "vitest";
import { readAudit } from "../../support/activity.ts";
import { allPages } from "../../support/market.ts";
import { partsOf } from "../../support/turns.ts";
import { expectNothingLost } from "../scenario.ts";
import { actionOf } from "./visit.ts";

/** After a restart or a failure of D1, an object drains its audit entries at a later alarm. */
const DRAINED = { timeout: 180_000, interval: 3000 };

export const readRecords = ({ user, dialogue }) => allPages(user, `${dialogue.path}/records?limit=100`);

/** Checks a visit's dialogue and its server's log, and returns the visit with its `records` and the calls that `reached`. */
export async function endVisit(visit) {
  const records = await vi.waitFor(() => readRecords(visit), DRAINED);
  expectNothingLost({ ...visit, records });

  const turnCalls = partsOf(records, "tool_call");
  const actions = new Set([...visit.directCalls, ...turnCalls.map((call) => actionOf(call.arguments))]);
  const toolCalls = visit.server.requests.filter(({ rpc }) => rpc?.method === "tools/call");
  const reached = toolCalls.filter(({ headers }) => headers["x-key"] === visit.key);
  const ofVisit = toolCalls.filter(({ rpc }) => actions.has(actionOf(rpc.params.arguments)));
  expect(reached, "the calls that came with the visit's key").toEqual(ofVisit);

  const texts = reached
    .map(({ rpc }) => rpc.params.arguments)
    .filter((input) => !visit.directCalls.includes(actionOf(input)));
  expect(turnCalls.map((call) => call.arguments)).toEqual(expect.arrayContaining(texts));
  return { ...visit, records, reached: reached.map(({ rpc }) => rpc.params.arguments) };
}

function expectEntriesOfVisit({ user, team, records, reached, directCalls }, entries) {
  const reachedActions = new Set(reached.map(actionOf));
  const own = entries.filter(({ actor }) => actor?.id === user.id);
  const runs = own.filter(({ outcome }) => outcome !== "denied");

  const ofTurns = own.filter(({ tokenName }) => !directCalls.includes(tokenName));
  const stored = partsOf(records, "tool_call").map((call) => `${actionOf(call.arguments)} ${call.tool}`);
  expect(ofTurns.map(({ tokenName, tool }) => `${tokenName} ${tool}`).sort(), "the turns' entries").toEqual(
    stored.sort(),
  );

  // A call that a restart cut off has an entry even if it never left, and each try that was held has a `denied` one.
  for (const action of directCalls) {
    const { length } = runs.filter(({ tokenName }) => tokenName === action);
    expect(length, `the entries of the run of ${action}`).toBeOneOf(reachedActions.has(action) ? [1] : [0, 1]);
  }
  for (const { tokenName, credential } of runs.filter(({ outcome }) => outcome === "ok")) {
    expect([reachedActions.has(tokenName), credential]).toEqual([true, team ? "shared" : "own"]);
  }
}

/** Waits until each call of the ended visits has exactly one entry of its run, and returns how many entries there are. */
export function expectOneEntryPerCall(admin, visits) {
  return vi.waitFor(async () => {
    const entries = await readAudit(admin, { action: "tool.called" });
    for (const visit of visits) expectEntriesOfVisit(visit, entries);
    const users = visits.map(({ user }) => user.id);
    return entries.filter(({ actor }) => users.includes(actor?.id)).length;
  }, DRAINED);
}
