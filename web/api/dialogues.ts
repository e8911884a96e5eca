import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Dialogue, DialogueFields } from "../../workers/contract/chat/dialogues.ts";
import { invalidate, queryClient } from "./cache.ts";
import { callApi } from "./client.ts";

export function useDialogue(id: string | undefined): UseQueryResult<Dialogue> {
  return useQuery({
    queryKey: ["/dialogues", id],
    queryFn: id === undefined ? skipToken : () => callApi("GET /dialogues/{id}", { params: { id } }),
  });
}

const RECENT_KEY = ["recent dialogues"];
const RECENT_COUNT = 10;
const POLL_MS = 2500;

/**
 * Polls the most recently used dialogues while the tab is visible, and refetches what is shown of any that changed. A
 * dialogue moves to the top when a turn begins, pauses or ends, whoever caused that. The request reads only D1, so it
 * wakes no Durable Object.
 */
export function useRecentDialogues(enabled = true): Dialogue[] {
  const { data = [] } = useQuery({
    queryKey: RECENT_KEY,
    async queryFn() {
      const { items } = await callApi("GET /dialogues", { query: { limit: RECENT_COUNT, live: "false" } });
      const before = queryClient.getQueryData<Dialogue[]>(RECENT_KEY) ?? items;
      const known = new Set(before.map((dialogue) => JSON.stringify(dialogue)));
      const changed = items.filter((dialogue) => !known.has(JSON.stringify(dialogue)));
      const stale = changed.length > 0 || items.length < before.length ? ["pages", ...changed.map(({ id }) => id)] : [];
      for (const key of stale) void queryClient.invalidateQueries({ queryKey: ["/dialogues", key] });
      return items;
    },
    enabled,
    refetchInterval: POLL_MS,
    staleTime: POLL_MS,
    retry: false,
  });
  return data;
}

export async function postDialogue(fields: DialogueFields): Promise<Dialogue> {
  const dialogue = await callApi("POST /dialogues", { body: fields });
  queryClient.setQueryData(["/dialogues", dialogue.id], dialogue);
  return dialogue;
}

export async function patchDialogue(id: string, fields: DialogueFields): Promise<void> {
  queryClient.setQueryData(
    ["/dialogues", id],
    await callApi("PATCH /dialogues/{id}", { params: { id }, body: fields }),
  );
  void invalidate("/dialogues");
}
