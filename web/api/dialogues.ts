import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Dialogue, DialogueFields } from "../../workers/contract/dialogues.ts";
import { invalidate, queryClient } from "./cache.ts";
import { callApi } from "./client.ts";

export function useDialogue(id: string | undefined): UseQueryResult<Dialogue> {
  return useQuery({
    queryKey: ["/dialogues", id],
    queryFn: id === undefined ? skipToken : () => callApi("GET /dialogues/{id}", { params: { id } }),
  });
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
