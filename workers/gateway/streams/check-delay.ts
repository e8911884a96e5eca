export const MIN_CHECK_MS = 1000;
const MAX_CHECK_MS = 10_000;
/** Each check is a request to D1, which everyone shares. So one caller's streams together make at most this many. */
const CHECKS_PER_SECOND = 5;

/**
 * How long a standing stream waits for its next check. It checks often when it is new or its toolbox has just changed,
 * which is when people change things, and then less and less. `quietMs` is the time since then.
 */
export function checkDelayMs(quietMs: number, streamsOfCaller: number): number {
  return Math.max(MIN_CHECK_MS, Math.min(quietMs / 10, MAX_CHECK_MS), (streamsOfCaller * 1000) / CHECKS_PER_SECOND);
}
