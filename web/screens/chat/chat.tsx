import { Columns2, PanelLeft, PanelRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { withQuery } from "../../../workers/contract/routes/calls.ts";
import { ToolboxContext } from "../../api/toolboxes.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { useLiveDialogue } from "../../turns/use-live-dialogue.ts";
import { Button, buttonClass, IconButton } from "../../ui/button.tsx";
import { useTitle } from "../../ui/layout/page.tsx";
import { useWiderThan } from "../../ui/layout/use-wider-than.ts";
import { Dialog } from "../../ui/overlays/dialog.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Composer } from "./composer/composer.tsx";
import { DialogueList } from "./dialogue-list.tsx";
import { DialogueMenu } from "./dialogue-menu.tsx";
import { t } from "./messages.ts";
import { TracePanel } from "./trace/trace.tsx";
import { Transcript } from "./transcript/transcript.tsx";
import { type ChatControls, useChat } from "./use-chat.ts";
import { Welcome } from "./welcome.tsx";

/** `?trace=` holds a turn's id, or this value to always show the latest turn. */
const LATEST_TURN = "latest";

export default function Chat({ id }: { id: string | undefined }): ReactNode {
  const chat = useChat(id);
  return (
    <ToolboxContext value={chat.toolbox}>
      <ChatView chat={chat} />
    </ToolboxContext>
  );
}

function ChatView({ chat }: { chat: ChatControls }): ReactNode {
  const { id } = chat;
  const { turns, error, reconnecting } = useLiveDialogue(id);
  const [tracedTurnId, setTracedTurnId] = useSearchParam("trace");
  const [listOpen, setListOpen] = useState(false);
  const wide = useWiderThan("48rem");
  const title = chat.dialogue?.title ?? t.newDialogue;
  useTitle(title);

  return (
    <div className="flex min-h-0 flex-1">
      {wide && (
        <div className="flex w-64 shrink-0 flex-col border-r p-2">
          <DialogueList currentId={id} />
        </div>
      )}
      {!wide && listOpen && (
        <Dialog title={t.dialogues} placement="left" onClose={() => setListOpen(false)}>
          <DialogueList currentId={id} onNavigate={() => setListOpen(false)} />
        </Dialog>
      )}
      <div className="flex flex-1 flex-col">
        <header className="flex h-12 shrink-0 items-center gap-1 border-b px-2 md:pl-4">
          {!wide && <IconButton icon={PanelLeft} label={t.dialogues} onClick={() => setListOpen(true)} />}
          <h1 className="truncate font-semibold">{title}</h1>
          {chat.dialogue && <DialogueMenu dialogue={chat.dialogue} current />}
          <span className="flex-1" />
          {(!id || chat.dialogue?.comparisonId) && (
            <Link
              href={
                id ? `/compare/${chat.dialogue?.comparisonId}` : withQuery("/compare", { server: chat.servers?.[0] })
              }
              className={buttonClass({ variant: "ghost", size: "small" })}
            >
              <Columns2 />
              {id ? t.toComparison : t.compare}
            </Link>
          )}
          {id && (
            <Button
              variant="ghost"
              size="small"
              icon={PanelRight}
              aria-pressed={tracedTurnId !== ""}
              onClick={() => setTracedTurnId(tracedTurnId ? "" : LATEST_TURN)}
            >
              {t.trace}
            </Button>
          )}
        </header>
        {id && turns && turns.length > 0 ? (
          <Transcript
            key={id}
            dialogueId={id}
            turns={turns}
            send={chat.send}
            onTrace={setTracedTurnId}
            reconnecting={reconnecting}
          />
        ) : (
          <div className="grid min-h-0 flex-1 content-center-safe overflow-y-auto p-4">
            <QueryView query={{ data: turns, error, refetch: chat.reload }}>{() => <Welcome chat={chat} />}</QueryView>
          </div>
        )}
        {(turns || !error) && <Composer chat={chat} lastTurn={turns?.at(-1)} error={turns && error} />}
      </div>
      {id && tracedTurnId && (
        <TracePanel
          dialogueId={id}
          turn={turns?.find((turn) => turn.id === tracedTurnId) ?? turns?.at(-1)}
          onClose={() => setTracedTurnId("")}
        />
      )}
    </div>
  );
}
