import * as fc from "fast-check";
import { vi } from "vitest";
import { MAX_RECOVERIES } from "../../../workers/host/loop/runner.ts";
import { openMemoryDialogue, scriptedModel } from "../../support/memory-dialogue.ts";
import { scriptedServer } from "./server.ts";

/** The most turns of the event loop that a plan may take. */
const MAX_TICKS = 2000;
/** How far the clock moves in each of them, so that a task sleeps for a few. */
const MS_PER_TICK = 250;

const call = fc.record({
  tool: fc.constantFrom(...Object.keys(scriptedServer().tools)),
  arguments: fc.record({ ticks: fc.nat(6), polls: fc.nat(3), asks: fc.constantFrom("form", "sampling") }),
});

const sometimesAtTick = fc.oneof({ weight: 3, arbitrary: fc.constant(null) }, fc.nat(60));

/** A turn's calls, step by step, and all that befalls it. */
export const turnPlan = fc.record({
  steps: fc.array(fc.array(call, { minLength: 1, maxLength: 7 }), { minLength: 1, maxLength: 3 }),
  crashes: fc.dictionary(fc.integer({ min: 1, max: 50 }).map(String), fc.constantFrom("before", "after"), {
    maxKeys: MAX_RECOVERIES + 3,
  }),
  /** What becomes of each open request, in a cycle. */
  replies: fc.array(fc.constantFrom("accept", "accept", "decline", "lapse", "wait"), { maxLength: 8 }),
  stopAtTick: sometimesAtTick,
  /** When the user loses access to the server, as by leaving its team. */
  leaveAtTick: sometimesAtTick,
});

/** Plays one turn to its end, as a user who repeats whatever a restart made the object forget. */
export async function play({ steps, crashes, replies, stopAtTick, leaveAtTick }) {
  const server = scriptedServer();
  /** The calls whose requests the user accepted while they had access. */
  const accepted = new Set<string>();
  let pollsBeforeLeaving = Number.POSITIVE_INFINITY;
  const model = scriptedModel(({ messages, maxOutputTokens }) => {
    if (maxOutputTokens) return "Drip";
    const calls = steps[messages.filter(({ role }) => role === "assistant").length] ?? [];
    return { text: "Next. ", calls: calls.map((call) => ({ ...call, refusal: call.tool === "refused" && "No" })) };
  });
  const dialogue = openMemoryDialogue({ model, tools: server.tools, asks: ["write"], crashes });

  const cycle = [...replies, "accept"];
  for (let ticks = 0; ticks < MAX_TICKS && dialogue.runner.journal?.status !== "idle"; ticks++) {
    vi.setSystemTime(Date.now() + MS_PER_TICK);
    if (ticks === leaveAtTick) {
      server.hasAccess = false;
      dialogue.resources = { ...dialogue.resources, connections: [] };
      pollsBeforeLeaving = server.polled.length;
    }
    const { journal } = dialogue.runner;
    const questions = journal?.turn.calls.flatMap((call) => call.questions) ?? [];
    const request = questions[ticks % questions.length]?.request;
    const reply = cycle[ticks % cycle.length];
    if (!journal) dialogue.begin();
    else if (stopAtTick !== null && ticks >= stopAtTick) void dialogue.runner.stop();
    else if (request && reply === "lapse") server.heldOpen.get(request.callId)?.abort();
    else if (request && reply !== "wait" && !journal.turn.ending) {
      const isGranted = reply === "accept" && server.hasAccess;
      if (isGranted) (request.kind === "auth" ? server.signedIn : accepted).add(request.callId);
      dialogue.submit(request, reply);
    }
    await dialogue.advance();
  }
  return { dialogue, model, server, accepted, pollsAfterLeaving: server.polled.slice(pollsBeforeLeaving) };
}
