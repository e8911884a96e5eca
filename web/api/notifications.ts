import { useQuery } from "@tanstack/react-query";
import type { NotificationPage } from "../../workers/contract/activity/notifications.ts";
import { callApi } from "./client.ts";

const POLL_MS = 30_000;

/** The signed-in user's newest notifications. They are kept fresh while the tab is visible. */
export function useNotifications(): NotificationPage | undefined {
  return useQuery({
    queryKey: ["/notifications"],
    queryFn: () => callApi("GET /notifications"),
    refetchInterval: POLL_MS,
  }).data;
}
