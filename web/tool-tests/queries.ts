import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { TestCase, TestReport, TestRun } from "../../workers/contract/evals.ts";
import type { Server } from "../../workers/contract/servers.ts";
import { api } from "../api/client.ts";
import { getAllPages } from "../api/pagination.ts";

const POLL_MS = 700;

/** The first element of every tool test query's key, to pass to `invalidate`. */
export const TESTS_COLLECTION = "/tests";

export function testsPath(slug: string): string {
  return `/servers/${slug}/tests`;
}

/** Loads a server's test cases. The key includes the revision, because a new one may have other starters and tools. */
export function useCases({ slug, revision }: Server): UseQueryResult<TestCase[]> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, slug, "cases", revision],
    queryFn: () => getAllPages<TestCase>(`${testsPath(slug)}/cases`),
  });
}

export function useRuns(slug: string): UseQueryResult<TestRun[]> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, slug, "runs"],
    queryFn: () => getAllPages<TestRun>(`${testsPath(slug)}/runs`),
    refetchInterval: ({ state }) => state.data?.[0]?.status === "running" && POLL_MS,
  });
}

export function useReport({ server, id }: TestRun): UseQueryResult<TestReport> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, server, "runs", id],
    queryFn: () => api.get<TestReport>(`${testsPath(server)}/runs/${id}`),
    refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS,
  });
}
