import { queryOptions, useQuery } from "@tanstack/react-query";
import type { JsonObject } from "../../../../workers/contract/common.ts";
import { queryClient } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { postDialogue } from "../../../api/dialogues.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import { type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { getLiveDialogue, useLiveDialogue } from "../../../turns/use-live-dialogue.ts";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { t } from "../messages.ts";

export interface ManualCalls {
  dialogueId: string | undefined;
  turns: DisplayTurn[];
  busy: boolean;
  error: Error | null;
  run: (tool: string, values: JsonObject) => void;
  stop: () => void;
}

/**
 * Runs the tool calls that a user makes by hand on a listing. They are stored as the turns of one dialogue per server and
 * toolbox, which is found by its title, so that a reload loses no result.
 */
export function useManualCalls(slug: string, enabled: boolean): ManualCalls {
  const toolbox = useToolboxId();
  const titlePrefix = `${slug} ·`;
  const dialogueIdQuery = queryOptions({
    queryKey: ["hand calls", toolbox, slug],
    queryFn: async () => {
      const { items } = await callApi("GET /dialogues", { query: { q: titlePrefix } });
      const own = items.filter((dialogue) => dialogue.toolbox === toolbox);
      return own.find(({ title, servers }) => title?.startsWith(titlePrefix) && servers?.join() === slug)?.id ?? null;
    },
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const dialogueId = useQuery({ ...dialogueIdQuery, enabled }).data ?? undefined;
  const { turns = [], error } = useLiveDialogue(dialogueId);

  const run = useSubmit({
    mutationFn: async (call: { tool: string; arguments: JsonObject }) => {
      const existingId = await queryClient.ensureQueryData(dialogueIdQuery);
      const id =
        existingId ?? (await postDialogue({ title: `${titlePrefix} ${t.byHand}`, servers: [slug], toolbox })).id;
      const sent = getLiveDialogue(id, !existingId).send({ call: { server: slug, ...call } }, null);
      queryClient.setQueryData(dialogueIdQuery.queryKey, id);
      await sent;
    },
  });

  const stop = useSubmit({ mutationFn: (id: string) => getLiveDialogue(id).stop(), onError: toastError });

  const busy = run.isPending || isRunning(turns.at(-1));
  return {
    dialogueId,
    turns,
    busy,
    error: run.error ?? error,
    run: (tool, values) => !busy && run.mutate({ tool, arguments: values }),
    stop: () => dialogueId && stop.mutate(dialogueId),
  };
}
