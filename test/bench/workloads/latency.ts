import { setTimeout as sleep } from "node:timers/promises";
import { type Contender, type Conversation, checkStored, timeTurn } from "../contenders/contender.ts";
import { type Goal, interleave, report } from "../statistics.ts";
import { type Era, newTurnSpec, type TurnSpec } from "../upstreams.ts";
import { type RunningContenders, waitForBackgroundWork } from "./setup.ts";

const ROUNDS = { rounds: 21, warmUp: 2 };
const MAX_IDLE_ROUNDS = 11;
/** The time allotted to each first turn. Any contender fits in it, so first and second turns keep the same spacing. */
const IDLE_SLOT_MS = 360;
/** How long before a turn its user begins to type. */
const TYPING_MS = 400;

export const TOOL_TURN_GOAL: Goal = { times: 1.12, of: "floor", shareOfBaseline: 0.65 };

export async function measureFirstDelta({ floor, hosts }: RunningContenders): Promise<void> {
  const inNew = await interleave([floor, ...hosts], ROUNDS, async (contender) =>
    onlyTurn(await contender.open("2026"), newTurnSpec()),
  );
  report("First delta, in a dialogue just made", "ms", inNew("firstDeltaMs"), {
    times: 1.15,
    of: "floor",
    shareOfBaseline: 0.6,
  });

  const withMaking = await interleave([floor, ...hosts], ROUNDS, async (contender) => {
    const start = performance.now();
    const conversation = await (contender.openWithFirstTurn ?? contender.open)("2026");
    const openMs = performance.now() - start;
    return { ms: openMs + (await onlyTurn(conversation, newTurnSpec())).firstDeltaMs };
  });
  report("First delta, with making the dialogue", "ms", withMaking("ms"), {
    times: 1.25,
    of: "floor",
    shareOfBaseline: 0.5,
  });
}

export async function measureNewToolTurn({ floor, hosts }: RunningContenders, era: Era, times: number): Promise<void> {
  const samples = await interleave([floor, ...hosts], ROUNDS, async (contender) =>
    onlyTurn(await contender.open(era), newTurnSpec({ call: true })),
  );
  report(`Tool turn, new dialogue, ${era} server`, "ms", samples("wholeMs"), { times, of: "floor" });
}

export async function measurePreparedToolTurn({ floor, hosts }: RunningContenders): Promise<void> {
  const samples = await interleave([floor, ...hosts], ROUNDS, async (contender) => {
    const conversation = await contender.open("2025");
    await Promise.all([conversation.prepare?.(), sleep(TYPING_MS)]);
    return onlyTurn(conversation, newTurnSpec({ call: true }));
  });
  report(`Tool turn, new dialogue, 2025 server, prepared ${TYPING_MS} ms earlier`, "ms", samples("wholeMs"), {
    times: 1.15,
    of: "floor",
    shareOfBaseline: 0.2,
  });
}

export async function measureWarmToolTurn({ floor, hosts }: RunningContenders): Promise<void> {
  const contenders = [floor, ...hosts];
  const conversations = await openEach(contenders);
  await Promise.all([...conversations.values()].map((conversation) => toolTurn(conversation)));
  const samples = await interleave(contenders, ROUNDS, (contender) => toolTurn(conversations.get(contender)));
  for (const conversation of conversations.values()) conversation.close?.();
  report("Tool turn, warm", "ms", samples("wholeMs"), TOOL_TURN_GOAL);
}

/**
 * Times a turn in a dialogue that has been idle for `seconds`. Each sample has its own dialogue. All of them get a
 * first turn, and then, in the same order, the second turn that is measured.
 */
export async function measureIdleToolTurn(
  { floor, hosts }: RunningContenders,
  seconds: number,
  goal?: Goal,
): Promise<void> {
  const contenders = [floor, ...hosts];
  // All first turns must be over before the first dialogue's idle time is.
  const fitting = Math.floor((seconds * 1000) / (IDLE_SLOT_MS * contenders.length));
  const plan = { rounds: Math.min(fitting, MAX_IDLE_ROUNDS), warmUp: 0 };
  const rounds = await Promise.all(Array.from({ length: plan.rounds }, () => openEach(contenders)));
  const idleSince = new Map<Conversation, number>();
  await interleave(contenders, plan, async (contender, round) => {
    const conversation = rounds[round].get(contender);
    const turn = toolTurn(conversation).finally(() => idleSince.set(conversation, performance.now()));
    return (await Promise.all([turn, sleep(IDLE_SLOT_MS)]))[0];
  });
  const samples = await interleave(contenders, plan, async (contender, round) => {
    const conversation = rounds[round].get(contender);
    await sleep(Math.max(0, idleSince.get(conversation) + seconds * 1000 - performance.now()));
    return toolTurn(conversation).finally(conversation.close);
  });
  report(`Tool turn, after ${seconds} s idle`, "ms", samples("wholeMs"), goal);
}

async function openEach(contenders: Contender[]): Promise<Map<Contender, Conversation>> {
  return new Map(
    await Promise.all(contenders.map(async (contender) => [contender, await contender.open("2026")] as const)),
  );
}

function toolTurn(conversation: Conversation) {
  return checkedTurn(conversation, newTurnSpec({ call: true }));
}

function onlyTurn(conversation: Conversation, spec: TurnSpec) {
  return checkedTurn(conversation, spec).finally(conversation.close);
}

async function checkedTurn(conversation: Conversation, spec: TurnSpec) {
  const times = await timeTurn(conversation, spec);
  await checkStored(conversation, spec);
  await waitForBackgroundWork();
  return times;
}
