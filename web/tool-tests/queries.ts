import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { TestCase, TestReport, TestRun } from "../../workers/contract/evals.ts";
import type { Server } from "../../workers/contract/servers.ts";
import { api } from "../api/client.ts";
import { getAll } from "../api/pages.ts";

const POLL_MS = 700;

/** The collection that `invalidate` takes for all that is queried here. */
export const TESTS = "/tests";

export function testsPath(slug: string): string {
  return `/servers/${slug}/tests`;
}

/** A new revision may bring other starters and other tools. */
export function useCases({ slug, revision }: Server): UseQueryResult<TestCase[]> {
  return useQuery({
    queryKey: [TESTS, slug, "cases", revision],
    queryFn: () => getAll<TestCase>(`${testsPath(slug)}/cases`),
  });
}

export function useRuns(slug: string): UseQueryResult<TestRun[]> {
  return useQuery({
    queryKey: [TESTS, slug, "runs"],
    queryFn: () => getAll<TestRun>(`${testsPath(slug)}/runs`),
    refetchInterval: ({ state }) => state.data?.[0]?.status === "running" && POLL_MS,
  });
}

export function useReport({ server, id }: TestRun): UseQueryResult<TestReport> {
  return useQuery({
    queryKey: [TESTS, server, "runs", id],
    queryFn: () => api.get<TestReport>(`${testsPath(server)}/runs/${id}`),
    refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS,
  });
}
