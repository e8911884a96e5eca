import { AtSign, FileText, SquareSlash, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { MessageDraft } from "../../../dialogues/message-draft.ts";
import { formatBytes } from "../../../i18n/format.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Chip } from "../chip.tsx";
import { t } from "../messages.ts";
import { BYTES_PER_CHARACTER } from "./files.ts";

interface DraftPartsProps {
  draft: MessageDraft;
  onChange: (changes: Partial<MessageDraft>) => void;
  onOpenPrompt: () => void;
}

/** All that an unsent message has besides its text. */
export function DraftParts({
  draft: { prompt, attachments, images },
  onChange,
  onOpenPrompt,
}: DraftPartsProps): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  // The list scrolls when it is long, and what was added last must be seen.
  useEffect(
    () => void list.current?.lastElementChild?.scrollIntoView({ block: "nearest" }),
    [attachments.length, images.length],
  );
  return (
    <ul ref={list} className="flex max-h-40 flex-wrap items-end gap-2 overflow-y-auto px-3 pt-3 empty:hidden">
      {prompt && (
        <li>
          <Chip
            icon={SquareSlash}
            name={prompt.name}
            detail={prompt.server}
            onOpen={onOpenPrompt}
            onRemove={() => onChange({ prompt: undefined })}
          />
        </li>
      )}
      {attachments.map((attachment, index) => (
        <li key={`attachment ${index}`}>
          <Chip
            {...("uri" in attachment
              ? { icon: AtSign, name: attachment.name ?? attachment.uri, detail: attachment.server }
              : { icon: FileText, name: attachment.name, detail: formatBytes(sizeOf(attachment.data)) })}
            onRemove={() => onChange({ attachments: attachments.toSpliced(index, 1) })}
          />
        </li>
      ))}
      {images.map(({ mimeType, data }, index) => (
        <li key={`image ${index}`} className="relative">
          <img
            src={`data:${mimeType};base64,${data}`}
            alt={t.attachedImage}
            className="size-16 rounded-md border object-cover"
          />
          <IconButton
            icon={X}
            label={t.removeImage}
            variant="secondary"
            className="absolute -top-2 -right-2 scale-90"
            onClick={() => onChange({ images: images.toSpliced(index, 1) })}
          />
        </li>
      ))}
    </ul>
  );
}

function sizeOf(base64: string): number {
  const padding = base64.endsWith("==") ? 2 : Number(base64.endsWith("="));
  return base64.length * BYTES_PER_CHARACTER - padding;
}
