import { ArrowUp, AtSign, Paperclip, Square, SquareSlash } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Link } from "wouter";
import { OFFLINE_MODEL_ID } from "../../../api/models.ts";
import { AUTO_SEND_STATE } from "../../../app/paths.ts";
import { useSearchParam } from "../../../app/use-search-param.ts";
import {
  attachResource,
  type DraftPrompt,
  EMPTY_DRAFT,
  getDraft,
  isEmptyDraft,
  type MessageDraft,
  useMessageDraft,
} from "../../../dialogues/message-draft.ts";
import type { DisplayableError } from "../../../i18n/errors.ts";
import { turnStatus } from "../../../turns/status.ts";
import { type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Form } from "../../../ui/forms/field.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { MESSAGE_FORM_CLASS, MessageBox } from "../message-box.tsx";
import { t } from "../messages.ts";
import type { ChatControls } from "../use-chat.ts";
import { DraftParts } from "./draft-parts.tsx";
import { InstructionsButton } from "./instructions.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { PromptDialog, TemplateDialog } from "./offer-dialogs.tsx";
import { useOfferMenu } from "./offer-menu.tsx";
import { type Offer, useOfferingServers } from "./offers.ts";
import { ServerChips } from "./server-chips.tsx";
import { useFileIntake } from "./use-file-intake.ts";
import { useSendMessage } from "./use-send-message.ts";

interface ComposerProps {
  chat: ChatControls;
  lastTurn: DisplayTurn | undefined;
  error: DisplayableError | null | undefined;
  /** What stands above the message box, in place of the servers. */
  header?: ReactNode;
  /** What stands beside the buttons that attach, in place of the instructions and the model. */
  settings?: ReactNode;
}

const MENU_BUTTONS = [
  { kind: "prompts", icon: SquareSlash },
  { kind: "resources", icon: AtSign },
] as const;

export function Composer({ chat, lastTurn, error, header, settings }: ComposerProps): ReactNode {
  const [draft, updateDraft] = useMessageDraft(chat.id);
  const [failures, setFailures] = useState<DisplayableError[]>([]);
  const [openPrompt, setOpenPrompt] = useState<DraftPrompt>();
  const [openTemplate, setOpenTemplate] = useState<Extract<Offer, { type: "template" }>>();
  const messageBox = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const running = isRunning(lastTurn);
  const files = useFileIntake(chat.id, setFailures);
  const sendMessage = useSendMessage(chat, setFailures);
  const servers = useOfferingServers(chat);
  const menu = useOfferMenu({ servers, text: draft.text, onText: (text) => updateDraft({ text }), onPick: pick });

  function pick(offer: Offer): void {
    const { server, name, title } = offer;
    if (offer.type === "prompt") setOpenPrompt({ server, name, arguments: {} });
    else if (offer.type === "template") setOpenTemplate(offer);
    else attachResource(chat.id, { server, uri: offer.uri, name: title ?? name });
  }

  function send(message: MessageDraft): void {
    if (running || isEmptyDraft(message)) return;
    setFailures([]);
    sendMessage(message);
  }

  const sendDraft = (): void => files.whenRead(() => send(getDraft(chat.id)));

  useTextFromUrl(chat, (text, autoSend) => (autoSend ? send({ ...EMPTY_DRAFT, text }) : updateDraft({ text })));

  // Opening a dialogue focuses the message box and clears the previous dialogue's errors.
  useEffect(() => {
    if (matchMedia("(pointer: fine)").matches) messageBox.current?.focus();
    return () => setFailures([]);
  }, [chat.id]);

  return (
    <div className="mx-auto grid w-full max-w-3xl shrink-0 gap-2 px-3 pt-1 pb-3 sm:px-4">
      <div
        tabIndex={failures.length > 1 ? 0 : undefined}
        className="grid max-h-[30dvh] gap-1 overflow-y-auto empty:hidden"
      >
        {(failures.length > 0 ? failures : [error]).map((failure, index) => (
          <ErrorNotice key={index} error={failure} />
        ))}
      </div>
      {header ?? <ServerChips chat={chat} draftText={draft.text} />}
      <Form className={`${MESSAGE_FORM_CLASS} relative`} onSubmit={sendDraft}>
        {menu.popup}
        <DraftParts draft={draft} onChange={updateDraft} onOpenPrompt={() => setOpenPrompt(draft.prompt)} />
        <MessageBox
          ref={messageBox}
          aria-label={t.message}
          placeholder={t.placeholder}
          value={draft.text}
          // Cells copied from a spreadsheet include an image of themselves, so images are ignored when there is text.
          onPaste={(event) => {
            const { clipboardData } = event;
            const hasDocument = [...clipboardData.files].some(({ type }) => !type.startsWith("image/"));
            if (hasDocument) event.preventDefault();
            if (hasDocument || !clipboardData.getData("text/plain")) files.add(clipboardData.files);
          }}
          {...menu.boxProps}
        />
        <div className="flex items-center gap-0.5 p-1.5">
          <input
            ref={fileInput}
            type="file"
            multiple
            hidden
            value=""
            onChange={({ target }) => files.add(target.files)}
          />
          <IconButton icon={Paperclip} label={t.attach} onClick={() => fileInput.current?.click()} />
          {MENU_BUTTONS.filter(({ kind }) => servers[kind].length > 0).map(({ kind, icon }) => (
            <IconButton
              key={kind}
              icon={icon}
              label={t.openMenu[kind]}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => {
                messageBox.current?.focus();
                menu.toggle(kind);
              }}
            />
          ))}
          {settings ?? (
            <>
              <InstructionsButton chat={chat} />
              <ModelPicker chat={chat} />
            </>
          )}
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
      {openPrompt && (
        <PromptDialog
          chosen={openPrompt}
          canSend={!running}
          onFilled={(prompt, sendsNow) => {
            updateDraft({ prompt });
            if (sendsNow) sendDraft();
          }}
          onClose={() => setOpenPrompt(undefined)}
        />
      )}
      {openTemplate && (
        <TemplateDialog
          template={openTemplate}
          onAttach={(resource) => attachResource(chat.id, resource)}
          onClose={() => setOpenTemplate(undefined)}
        />
      )}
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
