import { useCallback, useEffect, useSyncExternalStore } from "react";
import { useRecentDialogues } from "../api/dialogues.ts";
import { createListeners, type Listeners } from "../listeners.ts";
import { type LiveDialogue, type LiveDialogueState, openLiveDialogue } from "./live-dialogue.ts";

interface OpenDialogue {
  live: LiveDialogue;
  listeners: Listeners;
}

const openDialogues = new Map<string, OpenDialogue>();

function getOrOpen(dialogueId: string, isNew = false): OpenDialogue {
  const known = openDialogues.get(dialogueId);
  if (known) return known;
  const listeners = createListeners();
  const opened = { listeners, live: openLiveDialogue(dialogueId, listeners.notify, isNew) };
  openDialogues.set(dialogueId, opened);
  return opened;
}

/**
 * Returns the shared `LiveDialogue` of a dialogue. `isNew` says that the dialogue was just created, so that its first
 * turn can be sent without loading its records.
 */
export function getLiveDialogue(dialogueId: string, isNew = false): LiveDialogue {
  return getOrOpen(dialogueId, isNew).live;
}

function subscribeTo(dialogueId: string, onChange: () => void): () => void {
  const { live, listeners } = getOrOpen(dialogueId);
  const unsubscribe = listeners.subscribe(onChange);
  live.sync();
  // Another tab may have continued the dialogue while this one had no focus.
  window.addEventListener("focus", live.sync);
  return () => {
    unsubscribe();
    // React may subscribe again at once, which must not drop the stream.
    queueMicrotask(() => {
      if (listeners.count() > 0) return;
      window.removeEventListener("focus", live.sync);
      live.close();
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
