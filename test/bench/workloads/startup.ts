import { rmSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../../support/command.ts";
import { checkStored, timeTurn } from "../contenders/contender.ts";
import { startMadang } from "../contenders/madang.ts";
import { quantile, report } from "../statistics.ts";
import { newTurnSpec, type Upstreams } from "../upstreams.ts";
import { wrangler } from "../wrangler.ts";

const RUNS = 5;
const GOAL_MS = 250;

/** Measures the CPU time of loading the Worker, as `wrangler check startup` profiles it. */
export function measureStartup(): void {
  const folder = tempFolder();
  try {
    const bundle = join(folder, "bundle");
    const [size] = /Total Upload.*/.exec(wrangler("deploy", "--dry-run", "--outfile", bundle));
    const check = () => wrangler("check", "startup", "--worker", bundle, "--outfile", join(folder, "profile"));
    const times = Array.from({ length: RUNS }, () => Number(/Active: ([\d.]+) ms/.exec(check())[1]));
    report("Worker start-up", "ms", { Madang: times });
    console.log(`  goal ${GOAL_MS} ms: ${quantile(times, 0.5) < GOAL_MS ? "met" : "MISSED"}. ${size}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Times an isolate's first turn, which loads what start-up defers: the model's provider and the MCP client. */
export async function measureColdToolTurn(upstreams: Upstreams): Promise<void> {
  const madang = await startMadang(upstreams);
  const times = [];
  try {
    while (times.length < RUNS) {
      const [conversation, spec] = [await madang.open("2026"), newTurnSpec({ call: true })];
      await madang.product.restart();
      times.push((await timeTurn(conversation, spec)).wholeMs);
      await checkStored(conversation, spec);
    }
  } finally {
    await madang.stop();
  }
  report("Tool turn, the first after a start", "ms", { Madang: times });
}
