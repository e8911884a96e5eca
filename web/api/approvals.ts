import { useQuery } from "@tanstack/react-query";
import { callApi } from "./client.ts";

const POLL_MS = 15_000;

/** The number of gateway calls that wait for the signed-in user. It is kept fresh while the tab is visible. */
export function useWaitingApprovalCount(): number {
  const { data } = useQuery({
    queryKey: ["/approvals", "count"],
    queryFn: () => callApi("GET /approvals/count"),
    refetchInterval: POLL_MS,
  });
  return data?.waiting ?? 0;
}
