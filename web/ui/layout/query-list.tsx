import type { UseInfiniteQueryResult, UseQueryResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { QueryView, ShowMore } from "../status/states.tsx";
import { RowList } from "./rows.tsx";

interface QueryListProps<Item> extends Omit<ComponentProps<typeof RowList<Item>>, "items"> {
  query: UseQueryResult<Item[]> | UseInfiniteQueryResult<Item[]>;
}

/** A `RowList` of a query's items, with its loading and error states. A paged list also gets its next page's button. */
export function QueryList<Item>({ query, ...list }: QueryListProps<Item>): ReactNode {
  return (
    <>
      <QueryView query={query}>{(items) => <RowList items={items} {...list} />}</QueryView>
      {"hasNextPage" in query && <ShowMore query={query} />}
    </>
  );
}
