import { queryOptions, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import type { Instance, User } from "../../workers/contract/accounts.ts";
import { LOCALE_KEY } from "../i18n/locale.ts";
import { clearStorageExcept } from "../storage.ts";
import { queryClient } from "./cache.ts";
import { callApi } from "./client.ts";

const instanceQuery = queryOptions({
  queryKey: ["/instance"],
  queryFn: () => callApi("GET /instance"),
  staleTime: 60_000,
});

/** Returns the deployment's settings and the signed-in user. It suspends until they have loaded. */
export function useInstance(): Instance {
  return useSuspenseQuery(instanceQuery).data;
}

/** Is like `useInstance`, but returns undefined while it loads. */
export function useLoadedInstance(): Instance | undefined {
  return useQuery(instanceQuery).data;
}

/** Returns the signed-in user: null when signed out, and undefined while that is still loading. */
export function useUser(): User | null | undefined {
  return useLoadedInstance()?.user;
}

/**
 * Returns a key in browser storage for something that the signed-in user typed. It includes the user, because a session
 * can expire without the sign-out that clears the storage.
 */
export function userStorageKey(kind: string, name: string): string {
  return `${kind}.${queryClient.getQueryData(instanceQuery.queryKey)?.user?.id}.${name}`;
}

/** Clears browser storage except the locale and reloads the app, so that none of the user's data stays in memory. */
export function resetAfterSignOut(): void {
  void clearStorageExcept(LOCALE_KEY).then(() => location.assign("/"));
}
