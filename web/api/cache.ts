import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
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

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: refetchUserOn401 }),
  mutationCache: new MutationCache({ onError: refetchUserOn401 }),
  defaultOptions: {
    // Requests are sent even when the browser reports being offline, because Madang may run on localhost.
    queries: { networkMode: "always", staleTime: 10_000, retry: (count, error) => count < 2 && isTransient(error) },
    mutations: { networkMode: "always" },
  },
});
