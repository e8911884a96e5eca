import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Category, Server } from "../../workers/contract/market/servers.ts";
import { callApi } from "./client.ts";
import { getAllPages } from "./pagination.ts";

export function serverQuery(slug: string): { queryKey: string[]; queryFn: () => Promise<Server> } {
  return { queryKey: ["/servers", slug], queryFn: () => callApi("GET /servers/{slug}", { params: { slug } }) };
}

export function useServer(slug: string): UseQueryResult<Server> {
  return useQuery(serverQuery(slug));
}

export function useCategories(): Category[] {
  return useQuery({ queryKey: ["/categories"], queryFn: () => getAllPages("GET /categories") }).data ?? [];
}

export const ownServersQuery = queryOptions({
  queryKey: ["/servers", { mine: true }],
  queryFn: () => getAllPages("GET /servers", { query: { mine: true, sort: "newest" } }),
});
