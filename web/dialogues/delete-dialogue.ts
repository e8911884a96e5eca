import { invalidate, queryClient } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { localize } from "../i18n/locale.ts";
import { EMPTY_DRAFT, saveDraft } from "./message-draft.ts";

/** The texts of the question that comes first. */
export const deletingDialogue = {
  action: localize("Delete", "삭제"),
  title: localize("Delete this dialogue?", "이 대화를 삭제할까요?"),
  hint: localize(
    (title: string) => `“${title}” goes for good, with its messages, files, traces and shares.`,
    (title) => `“${title}”의 메시지와 파일, 트레이스, 공유 링크가 모두 지워지며 되돌릴 수 없습니다.`,
  ),
};

/** Deletes a dialogue with its unsent message, and reads the lists again. `onDeleted` runs before that reading. */
export async function deleteDialogue(id: string, onDeleted?: () => void): Promise<void> {
  await callApi("DELETE /dialogues/{id}", { params: { id } });
  saveDraft(id, EMPTY_DRAFT);
  onDeleted?.();
  void invalidate("/shares", "/comparisons");
  await queryClient.invalidateQueries({ queryKey: ["/dialogues", "pages"] });
}
