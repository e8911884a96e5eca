import { MutationCache, QueryCache, QueryClient, replaceEqualDeep } from "@tanstack/react-query";
import { withDoubles } from "../../workers/contract/numbers.ts";
import { hasStatus, RequestError } from "./client.ts";

/** Marks every query of these collections as stale. A query's key starts with its collection, such as "/servers". */
export async function invalidate(...collections: string[]): Promise<void> {
  await Promise.all(collections.map((collection) => queryClient.invalidateQueries({ queryKey: [collection] })));
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof RequestError) || error.status === 0 || error.status >= 500;
}

function refetchUserOn401(error: Error): void {
  if (hasStatus(error, 401)) void invalidate("/instance");
}

/**
 * Keeps the parts of a query's data that a refetch did not change. The library's own function would copy a changed raw
 * number into a plain object, so data that has one is kept or replaced whole.
 */
function shareUnchanged(before: unknown, after: unknown): unknown {
  if (withDoubles(after) === after) return replaceEqualDeep(before, after);
  return JSON.stringify(before) === JSON.stringify(after) ? before : after;
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: refetchUserOn401 }),
  mutationCache: new MutationCache({ onError: refetchUserOn401 }),
  defaultOptions: {
    // Requests are sent even when the browser reports being offline, because Madang may run on localhost.
    queries: {
      networkMode: "always",
      staleTime: 10_000,
      structuralSharing: shareUnchanged,
      retry: (count, error) => count < 2 && isTransient(error),
    },
    mutations: { networkMode: "always" },
  },
});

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
