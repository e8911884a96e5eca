import { useEffect, useRef } from "react";
import type { NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import type { FieldError } from "../../../../workers/contract/errors.ts";
import { RequestError } from "../../../api/client.ts";
import { EMPTY_DRAFT, type MessageDraft, restoreUnsent, saveDraft } from "../../../dialogues/message-draft.ts";
import type { DisplayableError } from "../../../i18n/errors.ts";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import type { ChatControls } from "../use-chat.ts";

function toTurn({ text, images, attachments, prompt }: MessageDraft): NewTurn {
  return {
    text,
    images: images.length > 0 ? images : undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    prompt: prompt && { server: prompt.server, name: prompt.name, arguments: prompt.arguments },
  };
}

/** Lists the errors by which the API refused single files, each of which names its file. */
function refusedFilesOf(error: unknown): FieldError[] {
  const fields = error instanceof RequestError ? (error.fields ?? []) : [];
  return fields.filter(({ field }) => /^attachments\.\d+$/.test(field));
}

/**
 * Returns the function that sends a message and empties the draft. If sending fails or the page is left first, the
 * message goes back into the draft, without the files that were refused.
 */
export function useSendMessage(
  chat: ChatControls,
  onFailures: (failures: DisplayableError[]) => void,
): (message: MessageDraft) => void {
  // The dialogue that the message being sent was typed in.
  const homeId = useRef(chat.id);
  const shown = useRef<{ id: string | undefined }>(undefined);
  useEffect(() => {
    shown.current = { id: chat.id };
    return () => {
      shown.current = undefined;
    };
  }, [chat.id]);

  const sending = useSubmit({
    async mutationFn(message: MessageDraft) {
      homeId.current = chat.id;
      saveDraft(chat.id, EMPTY_DRAFT);
      let isRestored = false;
      function restore(error: unknown): void {
        const refused = refusedFilesOf(error).map(({ field }) => field);
        const attachments = message.attachments.filter((_, index) => !refused.includes(`attachments.${index}`));
        if (!isRestored) restoreUnsent(homeId.current, { ...message, attachments });
        isRestored = true;
      }
      addEventListener("pagehide", restore);
      try {
        await chat.send(toTurn(message));
      } catch (error) {
        restore(error);
        throw error;
      } finally {
        removeEventListener("pagehide", restore);
      }
    },
    onError(error) {
      const refused = refusedFilesOf(error);
      if (shown.current && shown.current.id === homeId.current) onFailures(refused.length > 0 ? refused : [error]);
      else toastError(refused[0] ?? error);
    },
  });
  return (message) => sending.mutate(message);
}
