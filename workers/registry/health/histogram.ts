/**
 * A histogram maps bucket numbers to counts. Each bucket is a fifth wider than the one before, so its middle is within
 * 10% of every value that it holds.
 */
export type Histogram = Record<string, number>;

const BUCKET_GROWTH = 1.2;

export function bucketOf(value: number): number {
  return Math.round(Math.log(Math.max(1, value)) / Math.log(BUCKET_GROWTH));
}

/** Returns the value that `fraction` of all counted values do not exceed, or 0 when nothing was counted. */
export function percentile(histograms: Histogram[], fraction: number): number {
  const counts: number[] = [];
  for (const [bucket, count] of histograms.flatMap((histogram) => Object.entries(histogram))) {
    counts[Number(bucket)] = (counts[Number(bucket)] ?? 0) + count;
  }
  let remaining = Math.ceil(fraction * counts.reduce((sum, count) => sum + count, 0));
  for (const [bucket, count = 0] of counts.entries()) {
    remaining -= count;
    if (remaining <= 0) return Math.round(BUCKET_GROWTH ** bucket);
  }
  return 0;
}
