import { useCallback, useEffect, useSyncExternalStore } from "react";
import { useRecentDialogues } from "../api/dialogues.ts";
import { type LiveDialogue, type LiveDialogueState, openLiveDialogue } from "./live-dialogue.ts";

interface SharedDialogue {
  conversation: LiveDialogue;
  readers: Set<() => void>;
}

const openDialogues = new Map<string, SharedDialogue>();

function getOrOpen(dialogueId: string, isNew = false): SharedDialogue {
  const known = openDialogues.get(dialogueId);
  if (known) return known;
  const readers = new Set<() => void>();
  const notify = (): void => {
    for (const reader of readers) reader();
  };
  const shared = { readers, conversation: openLiveDialogue(dialogueId, notify, isNew) };
  openDialogues.set(dialogueId, shared);
  return shared;
}

/**
 * Returns the shared `LiveDialogue` of a dialogue. `isNew` says that the dialogue was just created, so that its first
 * turn can be sent without loading its records.
 */
export function getLiveDialogue(dialogueId: string, isNew = false): LiveDialogue {
  return getOrOpen(dialogueId, isNew).conversation;
}

function subscribeTo(dialogueId: string, onChange: () => void): () => void {
  const { conversation, readers } = getOrOpen(dialogueId);
  readers.add(onChange);
  conversation.sync();
  // Another tab may have continued the dialogue while this one had no focus.
  window.addEventListener("focus", conversation.sync);
  return () => {
    readers.delete(onChange);
    // React may subscribe again at once, which must not drop the stream.
    queueMicrotask(() => {
      if (readers.size > 0) return;
      window.removeEventListener("focus", conversation.sync);
      conversation.close();
      openDialogues.delete(dialogueId);
    });
  };
}

const EMPTY_STATE: LiveDialogueState = { turns: [], error: null, reconnecting: false };

/**
 * Subscribes to a dialogue's turns. Without an id, it returns the empty state of a dialogue that does not exist yet.
 */
export function useLiveDialogue(dialogueId: string | undefined): LiveDialogueState {
  const updatedAt = useRecentDialogues(dialogueId !== undefined).find(({ id }) => id === dialogueId)?.updatedAt;
  useEffect(() => {
    if (dialogueId && updatedAt) getLiveDialogue(dialogueId).sync();
  }, [dialogueId, updatedAt]);
  const subscribe = useCallback(
    (onChange: () => void) => (dialogueId ? subscribeTo(dialogueId, onChange) : () => {}),
    [dialogueId],
  );
  return useSyncExternalStore(subscribe, () => (dialogueId ? getLiveDialogue(dialogueId).state() : EMPTY_STATE));
}
