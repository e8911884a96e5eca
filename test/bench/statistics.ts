/** The samples of one measure, by contender. */
export type Samples = Record<string, number[]>;

/** Madang's median may be at most `times` that of the contender named `of`. */
export interface Goal {
  times: number;
  of: "floor" | "agents";
  /** Ratios to the floor move with the machine. Beside a baseline, this share of its time over the floor is the goal. */
  shareOfBaseline?: number;
}

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

/** Prints each contender's median and quartiles, and its ratio to the first contender or to the goal's. */
export function report(title: string, unit: string, samples: Samples, goal?: Goal): void {
  const base = goal?.of ?? Object.keys(samples)[0];
  console.log(`\n${title} (median and quartiles of ${samples[base].length})`);
  for (const [name, values] of Object.entries(samples)) {
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(values, share).toFixed(1));
    const ratio = quantile(values, 0.5) / quantile(samples[base], 0.5);
    const columns = [
      name.padEnd(16),
      `${median} ${unit}`.padStart(11),
      `(${low} to ${high})`.padEnd(20),
      name === base ? "" : `${ratio.toFixed(2)} × ${base}`,
      goal && name === "Madang" ? judge(ratio, goal.times) : "",
    ];
    console.log(`  ${columns.join("  ").trimEnd()}`);
  }
  if (!goal?.shareOfBaseline || !samples.baseline) return;
  const overFloor = (name: string) => quantile(samples[name], 0.5) - quantile(samples.floor, 0.5);
  const share = overFloor("Madang") / overFloor("baseline");
  console.log(`  ${share.toFixed(2)} of the baseline's time over the floor  ${judge(share, goal.shareOfBaseline)}`);
}

export function judge(ratio: number, goal: number): string {
  return `goal ${goal}: ${ratio <= goal ? "met" : "MISSED"}`;
}

/**
 * Measures every contender once in each round. A different one goes first each time, so that a change in the machine's
 * load affects all alike. The warm-up rounds are discarded. Returns a function that gives one measure's samples.
 */
export async function interleave<Subject extends { name: string }, Measure extends string>(
  contenders: Subject[],
  { rounds, warmUp }: { rounds: number; warmUp: number },
  measure: (contender: Subject, round: number) => Promise<Record<Measure, number>>,
): Promise<(measure: Measure) => Samples> {
  const taken = new Map(contenders.map((contender) => [contender, []]));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const index of contenders.keys()) {
      const contender = contenders[(index + round) % contenders.length];
      const sample = await measure(contender, round);
      if (round >= warmUp) taken.get(contender).push(sample);
    }
  }
  return (key) => Object.fromEntries([...taken].map(([{ name }, all]) => [name, all.map((sample) => sample[key])]));
}
