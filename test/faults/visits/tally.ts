import { expect } from "vitest";

/** What every run of visits must have seen. Without it, a product that refused everything would pass the checks. */
const SUCCESSES = [
  ...["echo", "save_note", "show", "report", "haiku"].map((tool) => `answered in a turn: ${tool}`),
  ...["echo", "save_note", "report"].flatMap((tool) => [
    `answered in an app: ${tool}`,
    `answered at the gateway: ${tool}`,
  ]),
  "webhook: delivered",
  "webhook: refused",
];

/** Counts what happens in a run, by name. */
export function openTally() {
  const counts: Record<string, number> = {};
  return {
    counts,
    count(what: string, times = 1) {
      counts[what] = (counts[what] ?? 0) + times;
    },
    /** Prints the counts, and checks that each kind of call has succeeded. */
    report() {
      console.log(Object.fromEntries(Object.entries(counts).sort()));
      expect(Object.keys(counts)).toEqual(expect.arrayContaining(SUCCESSES));
    },
  };
}
