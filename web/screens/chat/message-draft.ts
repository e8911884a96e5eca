import { useEffect, useSyncExternalStore } from "react";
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
const readers = new Set<() => void>();

/** The key includes the user, because a session can expire without the sign-out that clears the storage. */
const storageKey = (dialogueId: string | undefined): string => `draft.${currentUser()?.id}.${dialogueId ?? "new"}`;

export function getDraft(dialogueId: string | undefined): MessageDraft {
  const key = storageKey(dialogueId);
  const draft = drafts.get(key) ?? { text: readStored(key) ?? "", images: IMAGES_NOT_LOADED };
  drafts.set(key, draft);
  return draft;
}

function publish(key: string, draft: MessageDraft): void {
  drafts.set(key, draft);
  for (const reader of readers) reader();
}

function subscribe(reader: () => void): () => void {
  readers.add(reader);
  return () => readers.delete(reader);
}

export function saveDraft(dialogueId: string | undefined, draft: MessageDraft): void {
  const key = storageKey(dialogueId);
  if (draft.images !== getDraft(dialogueId).images) void writeStoredList(key, draft.images);
  writeStored(key, draft.text);
  publish(key, draft);
}

/** Puts a message that could not be sent back in its dialogue's draft, before whatever was typed there since. */
export function restoreUnsent(dialogueId: string | undefined, unsent: MessageDraft): void {
  const { text, images } = getDraft(dialogueId);
  saveDraft(dialogueId, {
    text: [unsent.text, text].filter(Boolean).join("\n"),
    images: [...unsent.images, ...images],
  });
}

async function loadImages(dialogueId: string | undefined): Promise<void> {
  const key = storageKey(dialogueId);
  const images = await readStoredList<Image>(key);
  const draft = getDraft(dialogueId);
  if (draft.images === IMAGES_NOT_LOADED) publish(key, { ...draft, images });
}

/** Returns a dialogue's unsent message, which is kept in browser storage, and a function that changes it. */
export function useMessageDraft(
  dialogueId: string | undefined,
): [MessageDraft, (changes: Partial<MessageDraft>) => void] {
  useEffect(() => void loadImages(dialogueId), [dialogueId]);
  return [
    useSyncExternalStore(subscribe, () => getDraft(dialogueId)),
    (changes) => saveDraft(dialogueId, { ...getDraft(dialogueId), ...changes }),
  ];
}
