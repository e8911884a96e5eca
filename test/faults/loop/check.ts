import * as fc from "fast-check";
import { expect, onTestFinished, vi } from "vitest";
import { MAX_RECOVERIES } from "../../../workers/host/loop/runner.ts";
import { partsOf, shownText, storedText } from "../../support/turns.ts";
import { play, turnPlan } from "./play.ts";

/** The causes by which a result says that its tool did not run. */
const NOT_RUN = ["declined", "not_run", "invalid_call", "tool_unavailable"];

const callIdsOf = (records, type: string) =>
  partsOf(records, type)
    .map(({ callId }) => callId)
    .sort();

function expectNothingLost(plan, { dialogue, model, records, calls, ending }) {
  expect([
    "done",
    ...(plan.stopAtTick === null ? [] : ["stopped"]),
    ...(dialogue.restarts > MAX_RECOVERIES ? ["recovery_failed"] : []),
  ]).toContain(ending);
  if (ending === "done") expect(calls).toHaveLength(plan.steps.flat().length);
  for (const history of [records, ...model.requests.map(({ messages }) => messages)]) {
    expect(callIdsOf(history, "tool_result")).toEqual(callIdsOf(history, "tool_call"));
  }
  expect(dialogue.events.filter(({ type }) => type === "tool_result")).toEqual(dialogue.results());
  expect(shownText(dialogue.events)).toBe(storedText(records));
  expect(dialogue.commitsWithoutAlarm).toBe(0);
}

function expectEachRunOnceAndReported({ server: { ran }, calls }) {
  expect(ran, "the calls that ran").toEqual([...new Set(ran)]);
  expect(calls.map(({ callId }) => callId)).toEqual(expect.arrayContaining(ran));
  for (const { callId, cause } of calls) {
    if (cause === "success") expect(ran).toContain(callId);
    if (NOT_RUN.includes(cause)) expect(ran, `a call that ended as ${cause}`).not.toContain(callId);
  }
}

function expectNothingWithoutLeave({ server, model, calls, accepted, pollsAfterLeaving }) {
  const ran = calls.filter(({ callId }) => server.ran.includes(callId));
  const writes = ran.filter(({ tool }) => tool === "write").map(({ callId }) => callId);
  const samplings = model.requests.filter(({ maxOutputTokens }) => maxOutputTokens).map(({ system }) => system);
  expect(ran.map(({ tool }) => tool)).not.toContain("refused");
  expect([...accepted], "what the user accepted while they had access").toEqual(
    expect.arrayContaining([...writes, ...samplings, ...server.accepted]),
  );
  // One poll of each task may have been under way.
  expect(pollsAfterLeaving, "the polls after access ended").toEqual([...new Set(pollsAfterLeaving)]);
}

/** A task that readers have been told of survives restarts. If the turn ends first, the task is cancelled. */
function expectNoTaskLost({ dialogue, server, calls, ending }) {
  // Cancelling takes access to the server, and one more run than a turn that is given up gets.
  if (!server.hasAccess || dialogue.restarts > MAX_RECOVERIES) return;
  const tasks = dialogue.events.filter(({ stage }) => stage === "task").map(({ callId }) => callId);
  for (const { callId, cause } of calls.filter(({ callId }) => tasks.includes(callId))) {
    expect(cause === "success" ? [...server.finishedTasks] : dialogue.cancelled, "an ended task").toContain(callId);
    if (ending === "done") expect(cause, "a task's ending").not.toBe("outcome_unknown");
  }
}

function expectOneEntryPerCall({ dialogue, calls }) {
  const entries = dialogue.auditEntries().map(({ tool, detail = "success" }) => `${tool} ${detail}`);
  expect(entries.sort(), "the audit entries").toEqual(calls.map(({ tool, cause }) => `${tool} ${cause}`).sort());
}

/** Plays `count` seeded turns whose object dies at arbitrary commits, and holds each to the rules above. */
export async function checkTurnsUnderRestarts(seed: number, count: number) {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const seen = new Set<string>();
  const property = fc.asyncProperty(turnPlan, async (plan) => {
    const played = await play(plan);
    const records = played.dialogue.records();
    const causes = new Map(partsOf(records, "tool_result").map(({ callId, cause = "success" }) => [callId, cause]));
    const calls = partsOf(records, "tool_call").map((call) => ({ ...call, cause: causes.get(call.callId) }));
    const { code, reason } = played.dialogue.events.at(-1);
    const turn = { ...played, records, calls, ending: code ?? reason };

    expectNothingLost(plan, turn);
    expectEachRunOnceAndReported(turn);
    expectNothingWithoutLeave(turn);
    expectNoTaskLost(turn);
    expectOneEntryPerCall(turn);
    for (const { tool, cause } of calls) seen.add(cause === "success" ? tool : cause);
    seen.add(turn.ending);
  });
  await fc.assert(property, { seed, numRuns: count, unbiased: true });

  // This shows that each tool has succeeded, and that the plans reached the ways in which a call and a turn can end.
  const tools = ["read", "write", "signIn", "question", "heldQuestion", "task", "askingTask", "heldTask"];
  const endings = [...NOT_RUN, "outcome_unknown", "done", "stopped", "recovery_failed"];
  expect([...seen]).toEqual(expect.arrayContaining([...tools, ...endings]));
}
