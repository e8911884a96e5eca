import { sleep } from "../../platform/waits.ts";

// All of an isolate's requests and objects share its 128 MB, and a response is in memory whole before it is parsed. So
// large responses take turns. One that waits is not read, and the rest of it stays with its server.

/** How much of a response is read before it needs a place. */
export const LARGE_RESPONSE_BYTES = 512 * 1024;

const PLACES = 2;
/** A place lapses after this long, because its server may be slow, or its request may have died without leaving it. */
const LEASE_MS = 5000;
/** After this long a response is read without a place, so that others' slow servers cannot make a call time out. */
const MAX_WAIT_MS = 20_000;
/** Waiting is by polling, so that no request depends on a promise of another, which may be gone. */
const POLL_MS = 20;

const leases = new Set<{ endsAt: number }>();

/** Waits until a large response may be read on, and returns the function that leaves its place. */
export async function takePlace(signal: AbortSignal): Promise<() => void> {
  const giveUpAt = Date.now() + MAX_WAIT_MS;
  while (countLeases() >= PLACES && Date.now() < giveUpAt) await sleep(POLL_MS, signal);
  const lease = { endsAt: Date.now() + LEASE_MS };
  leases.add(lease);
  return () => void leases.delete(lease);
}

function countLeases(): number {
  for (const lease of leases) if (lease.endsAt <= Date.now()) leases.delete(lease);
  return leases.size;
}
