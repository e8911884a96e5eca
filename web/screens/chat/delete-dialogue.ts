import { invalidate, queryClient } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { EMPTY_DRAFT, saveDraft } from "./message-draft.ts";

/** Deletes a dialogue with its unsent message, and reads the lists again. `onDeleted` runs before that reading. */
export async function deleteDialogue(id: string, onDeleted?: () => void): Promise<void> {
  await callApi("DELETE /dialogues/{id}", { params: { id } });
  saveDraft(id, EMPTY_DRAFT);
  onDeleted?.();
  void invalidate("/shares", "/comparisons");
  await queryClient.invalidateQueries({ queryKey: ["/dialogues", "pages"] });
}
