import { useEffect, useState } from "react";
import type { Image } from "../../../workers/contract/dialogues.ts";
import { currentUser } from "../../api/session.ts";
import { readStored, readStoredList, writeStored, writeStoredList } from "../../storage.ts";

export interface MessageDraft {
  text: string;
  images: Image[];
}

export const EMPTY_DRAFT: MessageDraft = { text: "", images: [] };

/** A placeholder for a draft's images until they have loaded from storage, so that typing cannot overwrite them. */
const IMAGES_NOT_LOADED: Image[] = [];

const drafts = new Map<string, MessageDraft>();

/** The key includes the user, because a session can expire without the sign-out that clears the storage. */
const storageKey = (dialogueId: string | undefined): string => `draft.${currentUser()?.id}.${dialogueId ?? "new"}`;

export function getDraft(dialogueId: string | undefined): MessageDraft {
  const key = storageKey(dialogueId);
  return drafts.get(key) ?? { text: readStored(key) ?? "", images: IMAGES_NOT_LOADED };
}

export function saveDraft(dialogueId: string | undefined, draft: MessageDraft): void {
  const key = storageKey(dialogueId);
  if (draft.images !== getDraft(dialogueId).images) void writeStoredList(key, draft.images);
  drafts.set(key, draft);
  writeStored(key, draft.text);
}

async function restoreImages(dialogueId: string | undefined): Promise<MessageDraft> {
  const key = storageKey(dialogueId);
  const images = await readStoredList<Image>(key);
  const draft = getDraft(dialogueId);
  if (draft.images === IMAGES_NOT_LOADED) drafts.set(key, { ...draft, images });
  return getDraft(dialogueId);
}

/** Returns a dialogue's unsent message, which is kept in browser storage, and a function that changes it. */
export function useDraft(dialogueId: string | undefined): [MessageDraft, (changes: Partial<MessageDraft>) => void] {
  const [, setLastChange] = useState<Partial<MessageDraft>>();
  useEffect(() => {
    void restoreImages(dialogueId).then(setLastChange);
  }, [dialogueId]);
  function change(changes: Partial<MessageDraft>): void {
    saveDraft(dialogueId, { ...getDraft(dialogueId), ...changes });
    setLastChange({ ...changes });
  }
  return [getDraft(dialogueId), change];
}
