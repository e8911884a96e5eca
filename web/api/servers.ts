import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Category, Server, ServerSummary } from "../../workers/contract/servers.ts";
import { api } from "./client.ts";
import { getAll } from "./pages.ts";

export function serverQuery(slug: string): { queryKey: string[]; queryFn: () => Promise<Server> } {
  return { queryKey: ["/servers", slug], queryFn: () => api.get(`/servers/${encodeURIComponent(slug)}`) };
}

export function useServer(slug: string): UseQueryResult<Server> {
  return useQuery(serverQuery(slug));
}

export function useCategories(): Category[] {
  return useQuery({ queryKey: ["/categories"], queryFn: () => getAll<Category>("/categories") }).data ?? [];
}

export const ownServersQuery = queryOptions({
  queryKey: ["/servers", { mine: true }],
  queryFn: () => getAll<ServerSummary>("/servers", { mine: true, sort: "newest" }),
});
