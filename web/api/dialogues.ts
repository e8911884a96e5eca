import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Dialogue, DialogueFields } from "../../workers/contract/dialogues.ts";
import { invalidate, queryClient } from "./cache.ts";
import { api } from "./client.ts";

export function useDialogue(id: string | undefined): UseQueryResult<Dialogue> {
  return useQuery({
    queryKey: ["/dialogues", id],
    queryFn: () => api.get<Dialogue>(`/dialogues/${id}`),
    enabled: id !== undefined,
  });
}

export async function postDialogue(fields: DialogueFields): Promise<Dialogue> {
  const dialogue = await api.post<Dialogue>("/dialogues", fields);
  queryClient.setQueryData(["/dialogues", dialogue.id], dialogue);
  return dialogue;
}

export async function patchDialogue(id: string, fields: DialogueFields): Promise<void> {
  queryClient.setQueryData(["/dialogues", id], await api.patch<Dialogue>(`/dialogues/${id}`, fields));
  void invalidate("/dialogues");
}
