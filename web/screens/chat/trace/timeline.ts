interface TimeSpan {
  start: number;
  end: number;
}

export function toTimeSpan({ startedAt, durationMs }: { startedAt: string; durationMs: number }): TimeSpan {
  const start = Date.parse(startedAt);
  return { start, end: start + durationMs };
}

/** Returns the time during which any span ran, so that parallel calls count once. Spans must be sorted by start. */
export function coveredMs(spans: TimeSpan[]): number {
  let covered = 0;
  let latestEnd = Number.NEGATIVE_INFINITY;
  for (const { start, end } of spans) {
    covered += Math.max(0, end - Math.max(start, latestEnd));
    latestEnd = Math.max(latestEnd, end);
  }
  return covered;
}
