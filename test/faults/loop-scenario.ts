import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect } from "vitest";
import { MAX_RECOVERIES } from "../../workers/host/loop/runner.ts";
import { openMemoryDialogue, scriptedModel } from "../support/memory-dialogue.ts";
import { partsOf, shownText, storedText } from "../support/turns.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: {} } };
/** The most turns of the event loop that a scenario may take. */
const MAX_TICKS = 2000;

const call = fc.record({
  tool: fc.constantFrom("read", "write", "form", "heldForm", "signIn", "refused"),
  arguments: fc.record({ ticks: fc.nat(6) }),
});

const scenario = fc.record({
  steps: fc.array(fc.array(call, { minLength: 1, maxLength: 7 }), { minLength: 1, maxLength: 3 }),
  crashes: fc.dictionary(fc.integer({ min: 1, max: 30 }).map(String), fc.constantFrom("before", "after"), {
    maxKeys: MAX_RECOVERIES + 3,
  }),
  /** What becomes of each open request, in a cycle. */
  replies: fc.array(fc.constantFrom("accept", "accept", "decline", "lapse", "wait"), { maxLength: 8 }),
  stopAtTick: fc.oneof({ weight: 3, arbitrary: fc.constant(null) }, fc.nat(40)),
});

/** Plays one turn to its end, as a user who repeats whatever a restart made the object forget. */
async function play({ steps, crashes, replies, stopAtTick }) {
  const ran: string[] = [];
  const approved = new Set<string>();
  const signedIn = new Set<string>();
  const heldOpen = new Map<string, AbortController>();
  async function work({ callId, arguments: { ticks } }) {
    ran.push(callId);
    for (let count = 0; count < ticks; count++) await tick();
    return "Done";
  }
  const tools = {
    read: work,
    write: work,
    refused: work,
    form: (request) => (request.continuation ? work(request) : { kind: "input", elicitations: { sure: FORM } }),
    signIn: (request) => (signedIn.has(request.callId) ? work(request) : { kind: "auth", message: "Sign in" }),
    async heldForm(request, { elicit }) {
      await work(request);
      heldOpen.set(request.callId, new AbortController());
      return (await elicit(FORM, heldOpen.get(request.callId).signal)).action;
    },
  };
  const model = scriptedModel(({ messages }) => {
    const calls = steps[messages.filter(({ role }) => role === "assistant").length] ?? [];
    return { text: "Next. ", calls: calls.map((call) => ({ ...call, refusal: call.tool === "refused" && "No" })) };
  });
  const dialogue = openMemoryDialogue({ model, tools, asks: ["write"], crashes });

  const cycle = [...replies, "accept"];
  for (let ticks = 0; ticks < MAX_TICKS && dialogue.runner.journal?.status !== "idle"; ticks++) {
    const { journal } = dialogue.runner;
    const questions = journal?.turn.calls.flatMap((call) => call.questions) ?? [];
    const request = questions[ticks % questions.length]?.request;
    const reply = cycle[ticks % cycle.length];
    if (!journal) dialogue.begin();
    else if (stopAtTick !== null && ticks >= stopAtTick) void dialogue.runner.stop();
    else if (request && reply === "lapse") heldOpen.get(request.callId)?.abort();
    else if (request && reply !== "wait" && !journal.turn.ending) {
      if (reply === "accept") (request.kind === "auth" ? signedIn : approved).add(request.callId);
      dialogue.submit(request, reply);
    }
    await dialogue.advance();
  }
  return { dialogue, model, ran, approved };
}

const callIdsOf = (records, type: string) =>
  partsOf(records, type)
    .map(({ callId }) => callId)
    .sort();

/**
 * Plays `count` seeded turns whose object dies at arbitrary commits. In each, the turn must end, no tool may run twice
 * or without leave, and every call must get exactly one result, which tells the truth.
 */
export async function checkTurnsUnderRestarts(seed: number, count: number) {
  const seen = new Set<string>();
  const property = fc.asyncProperty(scenario, async (plan) => {
    const { dialogue, model, ran, approved } = await play(plan);
    const records = dialogue.records();
    const last = dialogue.events.at(-1);
    const ending = last.code ?? last.reason;

    expect([
      "done",
      ...(plan.stopAtTick === null ? [] : ["stopped"]),
      ...(dialogue.restarts > MAX_RECOVERIES ? ["recovery_failed"] : []),
    ]).toContain(ending);
    if (ending === "done") expect(partsOf(records, "tool_call")).toHaveLength(plan.steps.flat().length);
    expect(ran).toEqual([...new Set(ran)]);
    expect(callIdsOf(records, "tool_call")).toEqual(expect.arrayContaining(ran));
    for (const history of [records, ...model.requests.map(({ messages }) => messages)]) {
      expect(callIdsOf(history, "tool_result")).toEqual(callIdsOf(history, "tool_call"));
    }
    for (const { callId, tool } of partsOf(records, "tool_call")) {
      const { cause = "success" } = dialogue.results().find((result) => result.callId === callId);
      const isForbidden = tool === "refused" || (tool === "write" && !approved.has(callId));
      if (cause === "success") expect(ran).toContain(callId);
      if (isForbidden || ["declined", "not_run", "invalid_call"].includes(cause)) expect(ran).not.toContain(callId);
      seen.add(cause);
    }
    expect(dialogue.events.filter(({ type }) => type === "tool_result")).toEqual(dialogue.results());
    expect(shownText(dialogue.events)).toBe(storedText(records));
    expect(dialogue.commitsWithoutAlarm).toBe(0);
    seen.add(ending);
  });
  await fc.assert(property, { seed, numRuns: count, unbiased: true });

  // This shows that the scenarios reached every way in which a call and a turn can end here.
  expect([...seen].sort().join(" ")).toBe(
    "declined done invalid_call not_run outcome_unknown recovery_failed stopped success",
  );
}
