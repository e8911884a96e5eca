import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const MAX_GARBAGE_BYTES = 12 * 2 ** 20;

// The young generation would otherwise grow to several times what a step needs.
setFlagsFromString("--semi-space-growth-factor=1");
// This is the only way to get `gc` in a process that was started without the flag.
setFlagsFromString("--expose-gc");
const collect: () => void = runInNewContext("gc");

let liveBytes = 0;

function usedBytes(): number {
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/**
 * Collects garbage once enough has built up. Call it between steps, when little is live. Left to itself on a large
 * machine, V8 keeps hundreds of MB of the copies that earlier steps made.
 */
export function limitGarbage(): void {
  const used = usedBytes();
  liveBytes = Math.min(liveBytes, used);
  if (used - liveBytes < MAX_GARBAGE_BYTES) return;
  collect();
  liveBytes = usedBytes();
}
