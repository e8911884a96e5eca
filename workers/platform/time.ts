export const DAY_MS = 86_400_000;

export function daysAgo(days: number): Date {
  return new Date(Date.now() - days * DAY_MS);
}

/** Formats a time as YYYY-MM-DD, in UTC. */
export function formatDay(time: Date): string {
  return time.toISOString().slice(0, 10);
}
