import { keepPreviousData, type UseInfiniteQueryResult, useInfiniteQuery } from "@tanstack/react-query";
import type { Page } from "../../workers/contract/common.ts";
import { LIMITS } from "../../workers/contract/limits.ts";
import { api } from "./client.ts";

type Filters = Record<string, string | number | boolean | undefined>;

/** Fetches every page of a list and returns all its items. */
export async function getAllPages<Item>(path: string, filters: Filters = {}): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<Item> = await api.get(path, { ...filters, cursor, limit: LIMITS.pageItems });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/**
 * Loads a list one page at a time. The query key starts with `collection`. When the filters change, the old items stay
 * visible until the new ones have loaded.
 */
export function usePagedList<Item>(
  path: string,
  filters: Filters = {},
  collection = path,
): UseInfiniteQueryResult<Item[]> {
  return useInfiniteQuery({
    queryKey: [collection, "pages", path, filters],
    queryFn: ({ pageParam }) => api.get<Page<Item>>(path, { ...filters, cursor: pageParam }),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
}
