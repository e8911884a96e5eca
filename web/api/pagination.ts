import { keepPreviousData, type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import { LIMITS } from "../../workers/contract/limits.ts";
import type { RequestArgs } from "../../workers/contract/routes/calls.ts";
import { fetchPage, type ItemOf, type ListRoute } from "./client.ts";

/** Fetches every page of a list and returns all its items. */
export async function getAllPages<Key extends ListRoute>(
  route: Key,
  ...[request]: RequestArgs<Key>
): Promise<ItemOf<Key>[]> {
  const items: ItemOf<Key>[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetchPage(route, request, { cursor, limit: LIMITS.pageItems });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}

/**
 * Loads a list one page at a time. The query key starts with `collection`. When the request changes, the old items stay
 * visible until the new ones have loaded.
 */
export function usePagedList<Key extends ListRoute>(
  collection: string,
  route: Key,
  ...[request]: RequestArgs<Key>
): UseInfiniteQueryResult<ItemOf<Key>[]> {
  return useInfiniteQuery({
    queryKey: [collection, "pages", route, request],
    queryFn: ({ pageParam }) => fetchPage(route, request, { cursor: pageParam }),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
}
