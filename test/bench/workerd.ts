import { globSync, readFileSync } from "node:fs";

export interface Workerd {
  /** Gives the CPU time that all threads of the process have used so far. */
  cpuMs(): number;
  peakMegabytes(): number;
}

/** Runs `start`, and finds the one workerd process that it left running. This reads /proc, and so needs Linux. */
export async function withWorkerd<Started>(start: () => Promise<Started>): Promise<[Started, Workerd]> {
  const before = workerdsUnder(process.pid);
  const started = await start();
  const [pid, ...others] = workerdsUnder(process.pid).filter((found) => !before.includes(found));
  if (!pid || others.length > 0) throw new Error("Expected exactly one new workerd process in /proc.");
  const cpuMs = () => readAll(`/proc/${pid}/task/*/schedstat`).reduce((sum, line) => sum + parseFloat(line) / 1e6, 0);
  const peakMegabytes = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  return [started, { cpuMs, peakMegabytes }];
}

function workerdsUnder(pid: number): number[] {
  if (readAll(`/proc/${pid}/comm`)[0] === "workerd\n") return [pid];
  const children = readAll(`/proc/${pid}/task/*/children`).join(" ").match(/\d+/g) ?? [];
  return children.map(Number).flatMap(workerdsUnder);
}

function readAll(pattern: string): string[] {
  return globSync(pattern).map((path) => readFileSync(path, "utf8"));
}
