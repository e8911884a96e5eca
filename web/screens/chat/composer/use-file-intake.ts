import { useEffect, useEffectEvent, useRef } from "react";
import { getDraft, placeOfDraft, saveDraft } from "../../../dialogues/message-draft.ts";
import type { DisplayableError } from "../../../i18n/errors.ts";
import { readFiles } from "./files.ts";

interface FileIntake {
  add: (files: FileList | null) => void;
  /**
   * Runs `action` once the files that are being read are in the draft. It does not run if one of them is refused, or if
   * the user has left the dialogue by then.
   */
  whenRead: (action: () => void) => void;
}

/** Puts files in a dialogue's draft, and takes those that are dropped anywhere on the page. */
export function useFileIntake(
  dialogueId: string | undefined,
  onRefusals: (refusals: DisplayableError[]) => void,
): FileIntake {
  const reading = useRef<Promise<DisplayableError[]>>(undefined);
  const waitingAction = useRef<() => void>(undefined);
  useEffect(
    () => () => {
      waitingAction.current = undefined;
    },
    [dialogueId],
  );

  function add(list: FileList | null): void {
    const files = [...(list ?? [])];
    if (files.length === 0) return;
    const place = placeOfDraft(dialogueId);
    // Files wait for those that are still being read, so that each knows how much room is left.
    const added = Promise.resolve(reading.current).then(async (earlier = []) => {
      const { images, attachments, refusals } = await readFiles(files, getDraft(place.id));
      const draft = getDraft(place.id);
      saveDraft(place.id, {
        ...draft,
        images: [...draft.images, ...images],
        attachments: [...draft.attachments, ...attachments],
      });
      if (reading.current === added) reading.current = undefined;
      onRefusals([...earlier, ...refusals]);
      return [...earlier, ...refusals];
    });
    reading.current = added;
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") add(event.dataTransfer.files);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return {
    add,
    whenRead(action) {
      if (!reading.current) return action();
      waitingAction.current = action;
      void reading.current.then((refusals) => refusals.length === 0 && waitingAction.current === action && action());
    },
  };
}
