import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { expect } from "vitest";
import { openDialogue, partsOf, readEvents, shownText, storedText } from "../support/turns.ts";

/**
 * The model's script for the fault scenario, a turn of three steps: two calls at once, of which one needs approval; one
 * more call; the answer. Each call's text is a unique mark, so the server's log shows whether any call ran twice.
 */
export function scenarioScript(server) {
  const marked = (tool) => server.toolCall(tool, { text: randomUUID() });
  return ({ results }) => {
    const text = ["Step ", new Promise((resolve) => setImmediate(resolve)), `after ${results.length} results. `];
    const calls = { 0: [marked("echo"), marked("save_note")], 2: [marked("echo")] }[results.length];
    return { text, calls };
  };
}

/**
 * Follows a turn to its end as a careful client does. It sends the turn again under the same id, resumes with
 * Last-Event-ID, and accepts every request for input. It drops the stream early at an event that `isEnough` matches.
 */
export async function followTurnToEnd(user, path, turn, events = [], isEnough = (_event) => false) {
  for (let tries = 0; tries < 100; tries++) {
    const last = events.at(-1);
    if (last?.type === "complete" || last?.type === "error") return events;
    const post = (route, body) => user.fetch(`/api/v1${path}/${route}`, { method: "POST", body: JSON.stringify(body) });
    const resume = () => user.fetch(`/api/v1${path}/events`, { headers: { "last-event-id": last.id } });
    const accept = () => post("answers", { requestId: last.requests[0].id, action: "accept" });
    // A Durable Object that restarts just as its stream begins breaks the connection before any header is sent.
    const response = await (last ? resume() : post("turns", turn))
      .then((first) => (first.status === 204 ? accept() : first))
      .catch(() => undefined);
    if (!response?.ok) continue;
    const stream = readEvents(response);
    await stream
      .until(isEnough)
      .then(stream.drop)
      .catch(() => "The connection broke.");
    events.push(...stream.seen);
    if (stream.seen.some(isEnough)) return events;
  }
  throw new Error(`The turn did not end: ${JSON.stringify(events.slice(-3))}`);
}

/**
 * Checks what must hold of any turn under any fault: every message is stored, every call has one result, no call ran
 * twice, and the streamed text equals the stored text.
 */
export function expectNothingLost({ records, events, server, texts }) {
  const userParts = partsOf(
    records.filter(({ role }) => role === "user"),
    "text",
  );
  expect(userParts.map(({ text }) => text)).toEqual(texts);

  const callIds = (parts) => parts.map(({ callId }) => callId).sort();
  const calls = partsOf(records, "tool_call");
  expect(callIds(partsOf(records, "tool_result"))).toEqual(callIds(calls));
  for (const type of ["tool_call", "tool_result"]) {
    expect(callIds(events.filter((event) => event.type === type))).toEqual(callIds(calls));
  }

  const marks = server.calls().map((call) => call.arguments.text);
  expect(marks.length - new Set(marks).size, "the runs that repeated a call").toBe(0);
  for (const { callId, arguments: input } of calls) {
    const { isError } = partsOf(records, "tool_result").find((result) => result.callId === callId);
    if (!isError) expect(marks).toContain(input.text);
  }
  expect(shownText(events)).toBe(storedText(records));
}

/**
 * Runs the scenario's turn under a fault plan. The result's `drained` waits until the records have reached D1, which
 * can take until the next heartbeat.
 */
export async function runScenario({ product, user }, server, plan) {
  const dialogue = await openDialogue(user, { servers: [server.slug] });
  await product.setFaultPlan(dialogue.id, plan);
  const events = await followTurnToEnd(user, dialogue.path, { id: "trial", text: "Go" });
  const records = await dialogue.records();
  try {
    expect(events.at(-1)).toMatchObject({ type: "complete", reason: "done" });
    expect(partsOf(records, "tool_call")).toHaveLength(3);
    expectNothingLost({ records, events, server, texts: ["Go"] });
  } catch (error) {
    throw new Error(`Under the faults ${JSON.stringify(plan)}`, { cause: error });
  }
  const inD1 = () => product.query("select id from records where dialogue_id = ? order by position", dialogue.id);
  return {
    counts: await product.operationCounts(dialogue.id),
    recovered: events.some(({ stage }) => stage === "recovered"),
    marks: partsOf(records, "tool_call").map((call) => call.arguments.text),
    drained: () => expect.poll(inD1, { timeout: 90_000 }).toEqual(records.map(({ id }) => ({ id }))),
  };
}

/** Runs the plans five at a time, then checks that D1 got everything, and that no tool ran without a record. */
export async function runScenarios(testbed, server, plans) {
  const earlier = server.calls().length;
  const runs = [];
  for (let from = 0; from < plans.length; from += 5) {
    runs.push(...(await Promise.all(plans.slice(from, from + 5).map((plan) => runScenario(testbed, server, plan)))));
  }
  for (const { drained } of runs) await drained();
  // These two checks show that the plans held faults, and that the faults took effect.
  expect(plans).not.toContain(undefined);
  expect(runs.filter(({ recovered }) => recovered).length).toBeGreaterThan(plans.length / 4);
  const ran = server.calls().slice(earlier);
  expect(runs.flatMap(({ marks }) => marks)).toEqual(expect.arrayContaining(ran.map((call) => call.arguments.text)));
}

/** Up to `most` faults among the first `operations` of one kind. Each comes before or after its operation takes effect. */
export const faultsAmong = (operations: number, most: number) =>
  fc.dictionary(fc.integer({ min: 1, max: operations }).map(String), fc.constantFrom("before", "after"), {
    maxKeys: most,
  });

export const drawWithSeed = async (arbitrary, seed: number) =>
  (await fc.sample(arbitrary, { seed, numRuns: 1, unbiased: true }))[0];

/** Makes a fault plan for each seed: up to four restarts, and up to three faults each of D1 and KV. */
export function seededFaultPlans(first: number, count: number) {
  const plan = fc.record({ checkpoint: faultsAmong(18, 4), d1: faultsAmong(5, 3), kv: faultsAmong(3, 3) });
  return Promise.all(Array.from({ length: count }, (_, index) => drawWithSeed(plan, first + index)));
}
