import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Category, Server, ServerSummary } from "../../workers/contract/servers.ts";
import { api } from "./client.ts";
import { getAllPages } from "./pagination.ts";

export function serverQuery(slug: string): { queryKey: string[]; queryFn: () => Promise<Server> } {
  return { queryKey: ["/servers", slug], queryFn: () => api.get(`/servers/${encodeURIComponent(slug)}`) };
}

export function useServer(slug: string): UseQueryResult<Server> {
  return useQuery(serverQuery(slug));
}

export function useCategories(): Category[] {
  return useQuery({ queryKey: ["/categories"], queryFn: () => getAllPages<Category>("/categories") }).data ?? [];
}

export const ownServersQuery = queryOptions({
  queryKey: ["/servers", { mine: true }],
  queryFn: () => getAllPages<ServerSummary>("/servers", { mine: true, sort: "newest" }),
});
