/** Measures Madang against direct requests (the "floor") and Cloudflare's `agents`. Arguments select workloads. */
import { cpus, loadavg } from "node:os";
import { build } from "../../cli/build.ts";
import { buildAgents } from "./contenders/agents.ts";
import { startUpstreams, type Upstreams } from "./upstreams.ts";
import { measureGateway } from "./workloads/gateway.ts";
import { measureDialogueLength, measureMarketSize, measureStorage } from "./workloads/growth.ts";
import {
  measureFirstDelta,
  measureIdleToolTurn,
  measureNewToolTurn,
  measurePreparedToolTurn,
  measureWarmToolTurn,
  TOOL_TURN_GOAL,
} from "./workloads/latency.ts";
import { measureConcurrentDialogues, measureRelay } from "./workloads/load.ts";
import { type RunningContenders, startContenders } from "./workloads/setup.ts";
import { measureColdToolTurn, measureStartup } from "./workloads/startup.ts";

/** These workloads share one set of running contenders. The standalone ones start their own. */
const SHARED_WORKLOADS: Record<string, (running: RunningContenders) => Promise<void>> = {
  first: measureFirstDelta,
  warm: measureWarmToolTurn,
  idle: (running) => measureIdleToolTurn(running, 12, TOOL_TURN_GOAL),
  evicted: (running) => measureIdleToolTurn(running, 25),
  "new-2026": (running) => measureNewToolTurn(running, "2026", 1.3),
  "new-2025": (running) => measureNewToolTurn(running, "2025", 2),
  prepared: measurePreparedToolTurn,
  relay: measureRelay,
};
const STANDALONE_WORKLOADS: Record<string, (upstreams: Upstreams) => unknown> = {
  // A round takes most of a minute, so only a run of this workload alone has several.
  crowd: (upstreams) => measureConcurrentDialogues(upstreams, wanted.length === 1 ? 3 : 1),
  length: measureDialogueLength,
  market: measureMarketSize,
  storage: measureStorage,
  gateway: measureGateway,
  startup: measureStartup,
  cold: measureColdToolTurn,
};

const names = Object.keys({ ...SHARED_WORKLOADS, ...STANDALONE_WORKLOADS });
const wanted = process.argv.length > 2 ? process.argv.slice(2) : names;
const unknown = wanted.find((name) => !names.includes(name));
if (unknown) {
  console.error(`There is no workload "${unknown}". Choose among: ${names.join(", ")}`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, under a load of ${loadavg()[0].toFixed(1)}`);
await build();
buildAgents();
const upstreams = await startUpstreams();

async function runWanted<Given>(workloads: Record<string, (given: Given) => unknown>, given: Given) {
  for (const [name, workload] of Object.entries(workloads)) {
    if (wanted.includes(name)) await workload(given);
    upstreams.clearRequests();
  }
}

if (wanted.some((name) => name in SHARED_WORKLOADS)) {
  const running = await startContenders(upstreams);
  await runWanted(SHARED_WORKLOADS, running).finally(() => Promise.all(running.hosts.map((host) => host.stop())));
}
await runWanted(STANDALONE_WORKLOADS, upstreams);
await upstreams.close();
console.log(`\nThat took ${Math.round(process.uptime())} s, and ended under a load of ${loadavg()[0].toFixed(1)}`);
