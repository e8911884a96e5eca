import { randomUUID } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import { partsOf } from "../../support/turns.ts";
import { followTurnToEnd } from "../scenario.ts";
import { beginAction } from "./visit.ts";

/** The model's reply to each message that has been sent, as a function of the results that it has had. */
const replies = new Map<string, (results: string[]) => Promise<object>>();

/** The model's script for every visit. Two messages arrive as one text if the turn between them failed. */
export function visitScript({ text, results, tools }) {
  // A sampling request has no tools, and neither has a visitor who has lost their server.
  return tools.length === 0 ? "Drip, drop" : replies.get(text.match(/action-\d+/g).at(-1))(results);
}

/** Prepares a turn that the visitor follows with `until`, if at all, and then with `finish`. */
function openTurn(visit, { caller }, fields) {
  const turn = { id: randomUUID(), ...fields };
  const events = [];
  const until = (isEnough?) => followTurnToEnd(caller, visit.dialogue.path, turn, events, isEnough);
  async function finish() {
    visit.events.push(...(await until()));
    const { code, reason } = events.at(-1);
    visit.count(`turn ended: ${code ?? reason}`);
    const results = events.filter(({ type }) => type === "tool_result");
    for (const { callId, tool } of partsOf([{ content: events }], "tool_call")) {
      if (results.some((each) => each.callId === callId && !each.isError)) visit.count(`answered in a turn: ${tool}`);
    }
    return events;
  }
  return { until, finish };
}

/** Prepares a message to which the model calls the tools of `steps`. It awaits `beforeStep` before each of them. */
export async function openChat(visit, steps: string[][], beforeStep = (_step: number): unknown => {}) {
  const action = await beginAction(visit);
  replies.set(action.name, async (results) => {
    const step = steps.findIndex((_, index) => steps.slice(0, index).flat().length === results.length);
    await beforeStep(step);
    const calls = steps[step]?.map((tool) => ({ name: `${visit.slug}__${tool}`, arguments: action.input() }));
    return { text: ["Step ", tick(), `after ${results.length} results. `], calls };
  });
  visit.texts.push(action.name);
  return openTurn(visit, action, { text: action.name });
}

/** Calls a tool by hand, and returns the call's id. */
export async function callByHand(visit, tool: string) {
  const action = await beginAction(visit);
  const call = { server: visit.slug, tool, arguments: action.input() };
  const events = await openTurn(visit, action, { call }).finish();
  return events.find(({ type }) => type === "tool_call").callId;
}
