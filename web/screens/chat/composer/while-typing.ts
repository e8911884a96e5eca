import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { CheckedBinding } from "../../../../workers/contract/toolboxes/toolbox.ts";
import { invalidate, queryClient } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import { preparationKey, prepareTurn } from "../first-turn.ts";
import type { ChatControls } from "../use-chat.ts";

const FRESH_FOR_MS = 60_000;

/** Refreshes the toolbox's servers while the user types, so that the turn has fresh tools without waiting for them. */
export function useToolboxRefresh(draftText: string): CheckedBinding[] {
  const toolbox = useToolboxId();
  const checks = useQuery({
    queryKey: ["toolbox checks", toolbox],
    queryFn: async () => {
      const { items } = await callApi("POST /toolboxes/{toolbox}/refresh", { params: { toolbox } });
      void invalidate("/toolbox", "/servers");
      return items;
    },
    enabled: false,
    retry: false,
  });
  const check = useEffectEvent(() => {
    const age = Date.now() - Math.max(checks.dataUpdatedAt, checks.errorUpdatedAt);
    if (age > FRESH_FOR_MS && !checks.isFetching) void checks.refetch();
  });
  useEffect(() => {
    if (draftText) check();
  }, [draftText]);
  return checks.data ?? [];
}

/** Has the dialogue's session-based servers greeted while the user types, so that the turn's first call need not wait. */
export function usePreparation({ id, toolbox, servers }: ChatControls, draftText: string): void {
  const prepare = useEffectEvent(() => {
    if (!toolbox) return;
    void queryClient.prefetchQuery({
      queryKey: ["preparation", preparationKey(id, { toolbox, servers })],
      // A failure counts as done, or every key press would try again.
      queryFn: () => prepareTurn(id, { toolbox, servers }).catch(() => null),
      staleTime: FRESH_FOR_MS,
    });
  });
  useEffect(() => {
    if (draftText) prepare();
  }, [draftText]);
}
