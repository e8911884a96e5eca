const DAY_MS = 86_400_000;

/** Returns the last `count` UTC dates, oldest first, in the form 2026-12-25. */
export function lastDays(count: number, now = Date.now()): string[] {
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** Returns the top of an axis that fits `highest`: a round number whose half, the middle tick, is an integer too. */
export function axisTop(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(highest, 2)));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= Math.max(highest, 2)) ?? 10);
}

export function sumOf(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
