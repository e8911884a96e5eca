import { ArrowUp, ImagePlus, Square, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Link } from "wouter";
import type { FilledPrompt } from "../../../../workers/contract/resources.ts";
import { OFFLINE_MODEL_ID } from "../../../api/models.ts";
import { AUTO_SEND_STATE } from "../../../app/paths.ts";
import { useSearchParam } from "../../../app/use-search-param.ts";
import type { DisplayableError } from "../../../i18n/errors.ts";
import { promptToText } from "../../../tools/prompt-form.tsx";
import { turnStatus } from "../../../turns/status.ts";
import { type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Form } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { MESSAGE_FORM_CLASS, MessageBox } from "../message-box.tsx";
import { EMPTY_DRAFT, getDraft, type MessageDraft, restoreUnsent, useMessageDraft } from "../message-draft.ts";
import { t } from "../messages.ts";
import type { ChatControls } from "../use-chat.ts";
import { IMAGE_TYPES, readImages, readPromptImages } from "./images.ts";
import { ModelPicker } from "./model-picker.tsx";
import { PromptPicker } from "./prompt-picker.tsx";
import { ServerChips } from "./server-chips.tsx";

interface ComposerProps {
  chat: ChatControls;
  lastTurn: DisplayTurn | undefined;
  error: DisplayableError | null | undefined;
}

export function Composer({ chat, lastTurn, error }: ComposerProps): ReactNode {
  const [draft, updateDraft] = useMessageDraft(chat.id);
  const [failure, setFailure] = useState<DisplayableError>();
  const messageBox = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const imagesRead = useRef<Promise<void>>(undefined);
  const running = isRunning(lastTurn);

  // The dialogue that the message being sent belongs to: the one it was typed in, or the one that a new chat has become.
  const homeId = useRef(chat.id);
  const sending = useSubmit({
    async mutationFn({ text, images }: MessageDraft) {
      homeId.current = chat.id;
      updateDraft(EMPTY_DRAFT);
      // A message that has not been accepted goes back into the draft, if sending fails or the page is left first.
      let unsent: MessageDraft | undefined = { text, images };
      const restore = (): void => {
        if (unsent) restoreUnsent(homeId.current, unsent);
        unsent = undefined;
      };
      addEventListener("pagehide", restore);
      try {
        await chat.send({ text, images: images.length > 0 ? images : undefined }, (createdId) => {
          homeId.current = createdId;
        });
      } catch (sendError) {
        restore();
        throw sendError;
      } finally {
        removeEventListener("pagehide", restore);
      }
    },
    onError: (sendError) =>
      messageBox.current && chat.id === homeId.current ? setFailure(sendError) : toastError(sendError),
  });

  function send(message: MessageDraft): void {
    if (running || (!message.text.trim() && message.images.length === 0)) return;
    setFailure(undefined);
    sending.mutate(message);
  }

  /** Adds images after those that are still being read, so that each knows how much room is left. */
  function addImages(read: (attached: MessageDraft["images"]) => Promise<MessageDraft["images"]>): void {
    setFailure(undefined);
    const added = Promise.allSettled([imagesRead.current]).then(async () => {
      const images = await read(getDraft(chat.id).images);
      updateDraft({ images: [...getDraft(chat.id).images, ...images] });
    });
    imagesRead.current = added;
    added.catch(setFailure).finally(() => {
      if (imagesRead.current === added) imagesRead.current = undefined;
    });
  }

  /** Sends the draft. If a photo is still being scaled down, it waits for that, and sends nothing if that fails. */
  function sendDraft(): void {
    const sendNow = (): void => send(getDraft(chat.id));
    if (imagesRead.current) imagesRead.current.then(sendNow, () => {});
    else sendNow();
  }

  function attach(list: FileList | null): void {
    const files = [...(list ?? [])];
    addImages((attached) => readImages(files, attached));
  }

  function insert(prompt: FilledPrompt): void {
    updateDraft({ text: `${draft.text}\n\n${promptToText(prompt)}`.trim() });
    addImages((attached) => readPromptImages(prompt, attached));
  }

  useTextFromUrl(chat, (text, autoSend) => (autoSend ? send({ text, images: [] }) : updateDraft({ text })));

  // Opening a dialogue focuses the message box and clears the previous dialogue's error.
  useEffect(() => {
    if (matchMedia("(pointer: fine)").matches) messageBox.current?.focus();
    return () => setFailure(undefined);
  }, [chat.id]);

  return (
    <div className="mx-auto grid w-full max-w-3xl shrink-0 gap-2 px-3 pt-1 pb-3 sm:px-4">
      <ErrorNotice error={failure ?? error} />
      <ServerChips chat={chat} draftText={draft.text} />
      <Form
        className={MESSAGE_FORM_CLASS}
        onSubmit={sendDraft}
        onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => {
          if (event.dataTransfer.files.length === 0) return;
          event.preventDefault();
          attach(event.dataTransfer.files);
        }}
      >
        <Attachments images={draft.images} onChange={(images) => updateDraft({ images })} />
        <MessageBox
          ref={messageBox}
          aria-label={t.message}
          placeholder={t.placeholder}
          value={draft.text}
          onChange={({ target }) => updateDraft({ text: target.value })}
          // Cells copied from a spreadsheet include an image of themselves, so files are ignored when there is text.
          onPaste={({ clipboardData }) => !clipboardData.getData("text/plain") && attach(clipboardData.files)}
        />
        <div className="flex items-center gap-0.5 p-1.5">
          <input
            ref={fileInput}
            type="file"
            accept={IMAGE_TYPES.join()}
            multiple
            hidden
            value=""
            onChange={({ target }) => attach(target.files)}
          />
          <IconButton icon={ImagePlus} label={t.attach} onClick={() => fileInput.current?.click()} />
          <PromptPicker servers={chat.servers} onInsert={insert} />
          <ModelPicker chat={chat} />
          <div className="ml-auto flex shrink-0 gap-1.5">
            {(running || (lastTurn && turnStatus(lastTurn) === "waiting")) && (
              <IconButton icon={Square} label={t.stop} variant="secondary" onClick={chat.stop} />
            )}
            {/* Send keeps its place while a turn runs, so that Stop and Send never replace each other under the pointer. */}
            <IconButton
              type="submit"
              icon={ArrowUp}
              label={t.send}
              variant="primary"
              disabled={running}
              aria-hidden={running}
            />
          </div>
        </div>
      </Form>
      {chat.model === OFFLINE_MODEL_ID && (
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

/** Passes `?text=` to `onText` and removes it from the URL, once the model that would receive it is known. */
function useTextFromUrl({ model }: ChatControls, onText: (text: string, autoSend: boolean) => void): void {
  const [text, setText] = useSearchParam("text");
  const consumeText = useEffectEvent(() => {
    if (!new URLSearchParams(location.search).has("text")) return;
    const autoSend = history.state === AUTO_SEND_STATE;
    setText("");
    onText(text, autoSend);
  });
  useEffect(() => {
    if (text && model) consumeText();
  }, [text, model]);
}

function Attachments({
  images,
  onChange,
}: {
  images: MessageDraft["images"];
  onChange: (images: MessageDraft["images"]) => void;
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
