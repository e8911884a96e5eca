import { startAgents } from "../contenders/agents.ts";
import { checkStored, type HostedContender, timeTurn } from "../contenders/contender.ts";
import { buildsToMeasure, startMadang } from "../contenders/madang.ts";
import { interleave, quantile, report } from "../statistics.ts";
import { newTurnSpec, type Upstreams } from "../upstreams.ts";
import { type RunningContenders, waitForBackgroundWork, warmUp } from "./setup.ts";

const DIALOGUES = 100;
/** Dialogues are opened in batches: on a busy machine, `agents` times out making 500 connections together. */
const OPENED_AT_ONCE = 10;

export async function measureRelay({ hosts }: RunningContenders): Promise<void> {
  const samples = await interleave(hosts, { rounds: 5, warmUp: 1 }, async ({ open, workerd }) => {
    const conversation = await open("2026");
    const spec = newTurnSpec({ deltas: 5000 });
    const before = workerd.cpuMs();
    await timeTurn(conversation, spec);
    await waitForBackgroundWork();
    const cpuMs = workerd.cpuMs() - before;
    await checkStored(conversation, spec).finally(conversation.close);
    return { cpuMs };
  });
  report("Relay 5,000 unpaced deltas: workerd CPU", "ms", samples("cpuMs"), { times: 0.3, of: "agents" });
}

/** Runs many dialogues at once. Peak memory is measured per process, so each round starts its hosts anew. */
export async function measureConcurrentDialogues(upstreams: Upstreams, rounds: number): Promise<void> {
  const starters = [
    ...buildsToMeasure().map((build) => ({ name: build.name, start: () => startMadang(upstreams, build) })),
    { name: "agents", start: () => startAgents(upstreams) },
  ];
  const samples = await interleave(starters, { rounds, warmUp: 0 }, async ({ start }) => {
    const host = await start();
    return runConcurrentDialogues(host).finally(host.stop).finally(upstreams.clearRequests);
  });
  const title = `${DIALOGUES} dialogues at once, a tool call and 200 deltas 20 ms apart`;
  report(`${title}: workerd CPU`, "ms", samples("cpuMs"), { times: 0.12, of: "agents" });
  report("The same: peak memory", "MB", samples("megabytes"), { times: 0.6, of: "agents" });
  report("The same: CPU of the turns alone, without making the dialogues", "ms", samples("turnsCpuMs"));
  report("The same: the median turn", "ms", samples("turnMs"));
}

async function runConcurrentDialogues(host: HostedContender) {
  const { open, workerd } = host;
  await warmUp(host, 3);
  const specs = Array.from({ length: DIALOGUES }, () => newTurnSpec({ call: true, deltas: 200, paceMs: 20 }));
  const before = workerd.cpuMs();
  const conversations = [];
  while (conversations.length < DIALOGUES) {
    conversations.push(...(await Promise.all(Array.from({ length: OPENED_AT_ONCE }, () => open("2026")))));
    for (const conversation of conversations) conversation.keepAwake?.();
  }
  const opened = workerd.cpuMs();
  const times = await Promise.all(specs.map((spec, index) => timeTurn(conversations[index], spec)));
  await waitForBackgroundWork();
  const after = workerd.cpuMs();
  const megabytes = workerd.peakMegabytes();
  for (const [index, spec] of specs.entries())
    await checkStored(conversations[index], spec).finally(conversations[index].close);
  const turnMs = quantile(
    times.map(({ wholeMs }) => wholeMs),
    0.5,
  );
  return { cpuMs: after - before, turnsCpuMs: after - opened, megabytes, turnMs };
}
