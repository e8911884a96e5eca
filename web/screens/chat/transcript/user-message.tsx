import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import { InlineImage } from "../../../tools/content.tsx";
import type { DisplayTurn } from "../../../turns/turn.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Form } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { MESSAGE_FORM_CLASS, MessageBox } from "../message-box.tsx";
import { t } from "../messages.ts";
import { AttachmentChip } from "./attachment.tsx";
import { PromptView } from "./prompt-view.tsx";

interface UserMessageProps {
  turnId: string;
  message: NonNullable<DisplayTurn["message"]>;
  onEdit: ((turn: NewTurn) => Promise<void>) | undefined;
  /** What the user should know before sending an edit. */
  warning: string | undefined;
}

export function UserMessage({ turnId, message, onEdit, warning }: UserMessageProps): ReactNode {
  const { text, imageUrls, attachments = [], prompt } = message;
  const isOnlyText = !prompt && imageUrls.length + attachments.length === 0;
  // Sending an edit replaces this turn at once. If that fails, the turn returns, and its draft opens the form again.
  const draft = useDraft(`message.${turnId}`);
  const [editing, setEditing] = useState(draft.edits.size > 0);
  const edit = useSubmit({
    draft,
    mutationFn: async (edited: string) => onEdit?.({ text: edited }),
    onError: toastError,
  });

  function cancel(): void {
    draft.discard();
    setEditing(false);
  }

  return (
    <div className="grid justify-items-end gap-2">
      <h2 className="sr-only">{t.you}</h2>
      {prompt && <PromptView prompt={prompt} />}
      <ul className="flex max-w-[85%] flex-wrap justify-end gap-1.5 empty:hidden">
        {attachments.map((attachment, index) => (
          <li key={index}>
            <AttachmentChip attachment={attachment} />
          </li>
        ))}
      </ul>
      {imageUrls.map((url, index) => (
        <div key={index} className="max-w-[85%]">
          <InlineImage src={url} alt={t.attachedImage} />
        </div>
      ))}
      {editing && onEdit ? (
        <Form draft={draft} className={`${MESSAGE_FORM_CLASS} w-full`} onSubmit={(field) => edit.mutate(field("text"))}>
          <MessageBox name="text" aria-label={t.edit} defaultValue={text} required={isOnlyText} autoFocus />
          {warning && (
            <div className="px-2">
              <Notice tone="warn">{warning}</Notice>
            </div>
          )}
          <div className="flex justify-end gap-2 p-2">
            <Button size="small" onClick={cancel}>
              {t.cancel}
            </Button>
            <Button size="small" type="submit" variant="primary" busy={edit.isPending}>
              {t.send}
            </Button>
          </div>
        </Form>
      ) : (
        <div className="flex w-full items-end justify-end gap-1">
          {onEdit && <IconButton icon={Pencil} label={t.edit} className="mb-1.5" onClick={() => setEditing(true)} />}
          {text && (
            <p className="max-w-[85%] rounded-xl bg-accent-soft px-3.5 py-2 leading-6 whitespace-pre-wrap">{text}</p>
          )}
        </div>
      )}
    </div>
  );
}
