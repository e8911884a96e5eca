import { setTimeout as sleep } from "node:timers/promises";
import { type Contender, type Conversation, checkStored, timeTurn } from "../contenders/contender.ts";
import { type Goal, interleave, report } from "../figures.ts";
import { type Era, newOrder, type Order } from "../upstreams.ts";
import { type Field, settle } from "./field.ts";

const ROUNDS = { rounds: 21, warmUp: 2 };
const IDLE_ROUNDS = { rounds: 11, warmUp: 0 };
/** Room for one turn of any contender, so that the turns before and after a pause keep the same spacing. */
const IDLE_SLOT_MS = 360;

export async function firstDelta(field: Field): Promise<void> {
  const samples = await newDialogues(field, "2026", false);
  const goal: Goal = { times: 1.35, of: "floor" };
  report("New dialogue, time to the first delta", "ms", samples("firstDeltaMs"), goal);
  report("The same, with making the dialogue", "ms", samples("openAndFirstDeltaMs"), goal);
}

export async function newToolTurn(field: Field, era: Era, times: number): Promise<void> {
  const samples = await newDialogues(field, era, true);
  const goal: Goal = { times, of: "floor" };
  report(`Tool turn, new dialogue, ${era} server`, "ms", samples("wholeMs"), goal);
  report("The same, with making the dialogue", "ms", samples("openAndWholeMs"), goal);
}

export async function warmToolTurn({ floor, hosts }: Field): Promise<void> {
  const contenders = [floor, ...hosts];
  const conversations = await openEach(contenders);
  await Promise.all([...conversations.values()].map((conversation) => toolTurn(conversation)));
  const samples = await interleave(contenders, ROUNDS, (contender) => toolTurn(conversations.get(contender)));
  for (const conversation of conversations.values()) conversation.close?.();
  report("Tool turn, warm", "ms", samples("wholeMs"), { times: 1.25, of: "floor" });
}

/** Each sample has a dialogue of its own. All get one turn, and then in the same order a second, `seconds` later. */
export async function idleToolTurn({ floor, hosts }: Field, seconds: number, goal?: Goal): Promise<void> {
  const contenders = [floor, ...hosts];
  const rounds = await Promise.all(Array.from({ length: IDLE_ROUNDS.rounds }, () => openEach(contenders)));
  const idleSince = new Map<Conversation, number>();
  await interleave(contenders, IDLE_ROUNDS, async (contender, round) => {
    const conversation = rounds[round].get(contender);
    const turn = toolTurn(conversation).finally(() => idleSince.set(conversation, performance.now()));
    return (await Promise.all([turn, sleep(IDLE_SLOT_MS)]))[0];
  });
  const samples = await interleave(contenders, IDLE_ROUNDS, async (contender, round) => {
    const conversation = rounds[round].get(contender);
    await sleep(Math.max(0, idleSince.get(conversation) + seconds * 1000 - performance.now()));
    return toolTurn(conversation).finally(conversation.close);
  });
  report(`Tool turn, after ${seconds} s idle`, "ms", samples("wholeMs"), goal);
}

function newDialogues({ floor, hosts }: Field, era: Era, call: boolean) {
  return interleave([floor, ...hosts], ROUNDS, async (contender) => {
    const start = performance.now();
    const conversation = await contender.open(era);
    const openMs = performance.now() - start;
    const times = await checkedTurn(conversation, newOrder({ call })).finally(conversation.close);
    return { ...times, openAndFirstDeltaMs: openMs + times.firstDeltaMs, openAndWholeMs: openMs + times.wholeMs };
  });
}

async function openEach(contenders: Contender[]): Promise<Map<Contender, Conversation>> {
  return new Map(
    await Promise.all(contenders.map(async (contender) => [contender, await contender.open("2026")] as const)),
  );
}

function toolTurn(conversation: Conversation) {
  return checkedTurn(conversation, newOrder({ call: true }));
}

async function checkedTurn(conversation: Conversation, order: Order) {
  const times = await timeTurn(conversation, order);
  await checkStored(conversation, order);
  await settle();
  return times;
}
