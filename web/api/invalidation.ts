import { invalidate, queryClient } from "./cache.ts";

/** Awaits a write, then refetches the collections that it changes, and returns the write's result. */
export async function invalidateAfter<Result>(write: Promise<Result>, ...collections: string[]): Promise<Result> {
  try {
    return await write;
  } finally {
    // A failed write invalidates too, because it often means that someone else changed the data first.
    await invalidate(...collections);
  }
}

/** The collections that a review action or a change to a listing can alter. */
export const MARKET_COLLECTIONS = ["/servers", "/categories", "/toolbox", "/reviews", "/suspensions", "/review-log"];

/**
 * Invalidates the market after the open listing was deleted or suspended. The listing's queries are removed first, or
 * they would request it again.
 */
export function dropListingQueries(): Promise<void> {
  queryClient.removeQueries({ queryKey: ["/servers"] });
  queryClient.removeQueries({ queryKey: ["/review-log"] });
  return invalidate(...MARKET_COLLECTIONS);
}
