import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { TestCase, TestReport, TestRun } from "../../workers/contract/market/evals.ts";
import type { Server } from "../../workers/contract/market/servers.ts";
import { callApi } from "../api/client.ts";
import { getAllPages } from "../api/pagination.ts";

const POLL_MS = 700;

/** The first element of every tool test query's key, to pass to `invalidate`. */
export const TESTS_COLLECTION = "/tests";

/** Loads a server's test cases. The key includes the revision, because a new one may have other starters and tools. */
export function useCases({ slug, revision }: Server): UseQueryResult<TestCase[]> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, slug, "cases", revision],
    queryFn: () => getAllPages("GET /servers/{slug}/tests/cases", { params: { slug } }),
    // The list stays while another revision loads, and with it the dialog of a case that is being written.
    placeholderData: keepPreviousData,
  });
}

export function useRuns(slug: string): UseQueryResult<TestRun[]> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, slug, "runs"],
    queryFn: () => getAllPages("GET /servers/{slug}/tests/runs", { params: { slug } }),
    refetchInterval: ({ state }) => state.data?.[0]?.status === "running" && POLL_MS,
  });
}

export function useReport({ server, id }: TestRun): UseQueryResult<TestReport> {
  return useQuery({
    queryKey: [TESTS_COLLECTION, server, "runs", id],
    queryFn: () => callApi("GET /servers/{slug}/tests/runs/{id}", { params: { slug: server, id } }),
    refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS,
  });
}
