/** After a delta is sent, further deltas are collected for this long and sent as one. */
const MERGE_MS = { least: 16, most: 100 };
/** Sending a delta costs more CPU than reading it from the model, and all of an isolate's dialogues share one thread. */
const MS_PER_DELTA = 1;

/**
 * Returns the function that tells a stream, which has just sent a delta, when it may send the next. The streams that
 * share it merge for longer the more of them there are.
 */
export function createPacer(): (now: number) => number {
  let bookedUntil = 0;
  return (now) => {
    bookedUntil = Math.min(Math.max(bookedUntil, now) + MS_PER_DELTA, now + MERGE_MS.most);
    return Math.max(bookedUntil, now + MERGE_MS.least);
  };
}
