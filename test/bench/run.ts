/** Measures Madang beside the floor and beside Cloudflare's `agents`. Arguments choose among the workloads. */
import { cpus, loadavg } from "node:os";
import { build } from "../../cli/build.ts";
import { buildAgents } from "./contenders/agents.ts";
import { startUpstreams, type Upstreams } from "./upstreams.ts";
import { type Field, startField } from "./workloads/field.ts";
import { dialogueLength, marketSize, storage } from "./workloads/growth.ts";
import { firstDelta, idleToolTurn, newToolTurn, warmToolTurn } from "./workloads/latency.ts";
import { crowd, relay } from "./workloads/load.ts";
import { coldToolTurn, startup } from "./workloads/startup.ts";

/** These share one set of running contenders. */
const SHARING: Record<string, (field: Field) => Promise<void>> = {
  first: firstDelta,
  warm: warmToolTurn,
  idle: (field) => idleToolTurn(field, 12, { times: 1.25, of: "floor" }),
  evicted: (field) => idleToolTurn(field, 25),
  "new-2026": (field) => newToolTurn(field, "2026", 1.3),
  "new-2025": (field) => newToolTurn(field, "2025", 2),
  relay,
};
const APART: Record<string, (upstreams: Upstreams) => unknown> = {
  // A round takes most of a minute, so only a run of this workload alone has several.
  crowd: (upstreams) => crowd(upstreams, wanted.length === 1 ? 3 : 1),
  length: dialogueLength,
  market: marketSize,
  storage,
  startup,
  cold: coldToolTurn,
};

const names = Object.keys({ ...SHARING, ...APART });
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
    upstreams.forget();
  }
}

if (wanted.some((name) => name in SHARING)) {
  const field = await startField(upstreams);
  await runWanted(SHARING, field).finally(() => Promise.all(field.hosts.map((host) => host.stop())));
}
await runWanted(APART, upstreams);
await upstreams.close();
console.log(`\nThat took ${Math.round(process.uptime())} s, and ended under a load of ${loadavg()[0].toFixed(1)}`);
