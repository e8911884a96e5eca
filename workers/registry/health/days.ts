export function daysAgo(days: number): Date {
  return new Date(Date.now() - days * 24 * 60 * 60 * 1000);
}

/** Formats a time as YYYY-MM-DD, in UTC. */
export function formatDay(time: Date): string {
  return time.toISOString().slice(0, 10);
}
