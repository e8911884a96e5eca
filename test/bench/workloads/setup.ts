import { setTimeout as sleep } from "node:timers/promises";
import { startAgents } from "../contenders/agents.ts";
import { type Contender, checkStored, type HostedContender, timeTurn } from "../contenders/contender.ts";
import { startFloor } from "../contenders/floor.ts";
import { buildsToMeasure, startMadang } from "../contenders/madang.ts";
import { newTurnSpec, type Upstreams } from "../upstreams.ts";

/**
 * The pause after a turn. It lets a host finish its background work, so that the work counts in that host's CPU time
 * and does not slow the next contender's turn.
 */
const BACKGROUND_WORK_MS = 40;

export interface RunningContenders {
  floor: Contender;
  hosts: HostedContender[];
}

export function waitForBackgroundWork(): Promise<void> {
  return sleep(BACKGROUND_WORK_MS);
}

/** Starts the contenders, and runs enough turns for V8 to have compiled their hot paths. */
export async function startContenders(upstreams: Upstreams): Promise<RunningContenders> {
  const floor = await startFloor(upstreams);
  const hosts: HostedContender[] = [];
  for (const build of buildsToMeasure()) hosts.push(await startMadang(upstreams, build));
  hosts.push(await startAgents(upstreams));
  await Promise.all([floor, ...hosts].map((contender) => warmUp(contender)));
  return { floor, hosts };
}

export async function warmUp(contender: Contender, turns = 30): Promise<void> {
  for (const era of ["2026", "2025"] as const) {
    const conversation = await contender.open(era);
    for (let turn = 0; turn < turns; turn++) {
      const spec = newTurnSpec({ call: true, delayMs: 0 });
      await timeTurn(conversation, spec);
      await checkStored(conversation, spec);
    }
    conversation.close?.();
  }
}
