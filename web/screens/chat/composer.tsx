import { ArrowUp, ImagePlus, Square, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Link } from "wouter";
import type { FilledPrompt } from "../../../workers/contract/resources.ts";
import { STAND_IN } from "../../api/models.ts";
import { SEND_AT_ONCE } from "../../app/places.ts";
import { useParam } from "../../app/use-param.ts";
import type { Fault } from "../../i18n/errors.ts";
import { textOfPrompt } from "../../tools/prompt-form.tsx";
import { isRunning, type Turn } from "../../turns/turn.ts";
import { IconButton } from "../../ui/button.tsx";
import { Form } from "../../ui/field.tsx";
import { ErrorNotice } from "../../ui/notice.tsx";
import { type Draft, draftOf, EMPTY_DRAFT, useDraft } from "./draft.ts";
import { IMAGE_TYPES, readImages, readPromptImages } from "./images.ts";
import { MESSAGE_FRAME, MessageBox } from "./message-box.tsx";
import { t } from "./messages.ts";
import { ModelPicker } from "./model-picker.tsx";
import { PromptPicker } from "./prompt-picker.tsx";
import { ServerChips } from "./server-chips.tsx";
import type { Chat } from "./use-chat.ts";

interface ComposerProps {
  chat: Chat;
  lastTurn: Turn | undefined;
  error: Fault | null | undefined;
}

export function Composer({ chat, lastTurn, error }: ComposerProps): ReactNode {
  const [draft, change] = useDraft(chat.id);
  const [failure, setFailure] = useState<Fault>();
  const [sending, setSending] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const running = isRunning(lastTurn);

  // The first message makes the dialogue, so a refused one must come back to the draft that is open by then.
  const restore = useRef(change);
  useEffect(() => {
    restore.current = (refused) => change({ ...refused, text: `${refused.text}\n${draftOf(chat.id).text}`.trim() });
  });

  function send({ text, images }: Draft): void {
    if (running || sending || (!text.trim() && images.length === 0)) return;
    setFailure(undefined);
    setSending(true);
    chat
      .send({ text, images: images.length > 0 ? images : undefined })
      .catch((refusal: Fault) => {
        restore.current({ text, images });
        setFailure(refusal);
      })
      .finally(() => setSending(false));
    change(EMPTY_DRAFT);
  }

  function addImages(reading: Promise<Draft["images"]>): void {
    setFailure(undefined);
    reading.then((images) => change({ images: [...draftOf(chat.id).images, ...images] }), setFailure);
  }

  function attach(files: FileList | null): void {
    addImages(readImages([...(files ?? [])], draft.images));
  }

  function insert(prompt: FilledPrompt): void {
    change({ text: `${draft.text}\n\n${textOfPrompt(prompt)}`.trim() });
    addImages(readPromptImages(prompt, draft.images));
  }

  useLinkedText(chat, (text, atOnce) => (atOnce ? send({ text, images: [] }) : change({ text })));

  // Each dialogue starts afresh, ready for typing.
  useEffect(() => {
    if (matchMedia("(pointer: fine)").matches) box.current?.focus();
    return () => setFailure(undefined);
  }, [chat.id]);

  return (
    <div className="mx-auto grid w-full max-w-3xl shrink-0 gap-2 px-3 pt-1 pb-3 sm:px-4">
      <ErrorNotice error={failure ?? error} />
      <ServerChips chat={chat} typed={draft.text} />
      <Form
        className={MESSAGE_FRAME}
        onSubmit={() => send(draftOf(chat.id))}
        onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => {
          if (event.dataTransfer.files.length === 0) return;
          event.preventDefault();
          attach(event.dataTransfer.files);
        }}
      >
        <Attachments images={draft.images} onChange={(images) => change({ images })} />
        <MessageBox
          ref={box}
          aria-label={t.message}
          placeholder={t.placeholder}
          value={draft.text}
          onChange={({ target }) => change({ text: target.value })}
          // Cells copied from a spreadsheet come with a picture of themselves, which is not what is meant.
          onPaste={({ clipboardData }) => !clipboardData.getData("text/plain") && attach(clipboardData.files)}
        />
        <div className="flex items-center gap-0.5 p-1.5">
          <input
            ref={picker}
            type="file"
            accept={IMAGE_TYPES.join()}
            multiple
            hidden
            value=""
            onChange={({ target }) => attach(target.files)}
          />
          <IconButton icon={ImagePlus} label={t.attach} onClick={() => picker.current?.click()} />
          <PromptPicker servers={chat.servers} onInsert={insert} />
          <ModelPicker chat={chat} />
          <div className="ml-auto flex shrink-0 gap-1.5">
            {(running || lastTurn?.ending?.type === "input_required") && (
              <IconButton icon={Square} label={t.stop} variant="secondary" onClick={chat.stop} />
            )}
            {!running && <IconButton type="submit" icon={ArrowUp} label={t.send} variant="primary" />}
          </div>
        </div>
      </Form>
      {chat.model === STAND_IN && (
        <p className="text-center text-xs text-muted">
          {t.standInHint}{" "}
          <Link href="/settings/models" className="link">
            {t.connectModel}
          </Link>
        </p>
      )}
    </div>
  );
}

/** Takes `?text=` out of the address, once it is known which model would get it. */
function useLinkedText({ model }: Chat, onText: (text: string, atOnce: boolean) => void): void {
  const [text, setText] = useParam("text");
  const take = useEffectEvent(() => {
    if (!new URLSearchParams(location.search).has("text")) return;
    const atOnce = history.state === SEND_AT_ONCE;
    setText("");
    onText(text, atOnce);
  });
  useEffect(() => {
    if (text && model) take();
  }, [text, model]);
}

function Attachments({
  images,
  onChange,
}: {
  images: Draft["images"];
  onChange: (images: Draft["images"]) => void;
}): ReactNode {
  return (
    <ul className="flex flex-wrap gap-2 px-3 pt-3 empty:hidden">
      {images.map(({ mimeType, data }, index) => (
        <li key={index} className="relative">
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
            onClick={() => onChange(images.toSpliced(index, 1))}
          />
        </li>
      ))}
    </ul>
  );
}
