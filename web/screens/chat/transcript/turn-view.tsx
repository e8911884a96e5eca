import { ChartGantt, Info, RotateCcw } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { JsonObject } from "../../../../workers/contract/common.ts";
import type { NewTurn } from "../../../../workers/contract/dialogues.ts";
import { localizeModelLabel } from "../../../api/models.ts";
import { Markdown } from "../../../markdown/markdown.tsx";
import { CallCard } from "../../../turns/call-card.tsx";
import { formatUsage } from "../../../turns/messages.ts";
import { type DisplayPart, type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { Button, IconButton, Spinner } from "../../../ui/button.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { CopyButton } from "../../../ui/text/copy.tsx";
import { Translated } from "../../../ui/text/translated.tsx";
import { KOREAN_NOTICES, t } from "../messages.ts";
import { SaveTurnButton } from "./save-turn.tsx";
import { UserMessage } from "./user-message.tsx";

/** The `server` values of calls that cannot be rerun: Madang's own tool search, and a tool that the model made up. */
const PSEUDO_SERVERS = ["madang", ""];

export interface TurnActions {
  dialogueId: string;
  send: (turn: NewTurn) => Promise<void>;
  onTrace: (turnId: string) => void;
}

interface TurnViewProps extends TurnActions {
  turn: DisplayTurn;
  last: boolean;
}

/** One turn of the transcript. It is memoized, so that earlier turns are not rendered again while the last streams. */
export const TurnView = memo(function TurnView(props: TurnViewProps): ReactNode {
  const { turn, last, send } = props;
  const running = isRunning(turn);
  const edit = last && !running ? (changed: NewTurn) => send({ ...changed, replaces: turn.id }) : undefined;
  return (
    <article className="grid gap-3">
      {turn.message && <UserMessage turnId={turn.id} message={turn.message} onEdit={edit} />}
      {turn.message && <h2 className="sr-only">{t.assistant}</h2>}
      {turn.parts.map((part) => (
        <PartView key={part.key} part={part} {...props} />
      ))}
      {running ? <RunningIndicator turn={turn} /> : <TurnFooter {...props} />}
    </article>
  );
});

function PartView({ part, turn, dialogueId, send }: TurnViewProps & { part: DisplayPart }): ReactNode {
  const streaming = isRunning(turn) && part === turn.parts.at(-1);
  switch (part.type) {
    case "text":
      return <Markdown text={part.text} streaming={streaming} />;
    case "reasoning": {
      const preview = streaming && part.text.trimEnd().split("\n").at(-1)?.slice(-120);
      const summary = (
        <>
          <span className="shrink-0">{t.reasoning}</span>
          <span className="ml-1 truncate font-normal">{preview}</span>
        </>
      );
      return (
        <Disclosure summary={summary}>
          <div className="ml-1.5 border-l-2 pl-3 text-muted">
            <Markdown text={part.text} streaming={streaming} />
          </div>
        </Disclosure>
      );
    }
    case "notice":
      return (
        <InfoLine>
          <Translated korean={KOREAN_NOTICES[part.stage]}>{part.message}</Translated>
        </InfoLine>
      );
    case "tool_call": {
      const { server, tool } = part;
      const rerun = (values: JsonObject): Promise<void> => send({ call: { server, tool, arguments: values } });
      return (
        <CallCard
          dialogueId={dialogueId}
          turn={turn}
          call={part}
          onRerun={PSEUDO_SERVERS.includes(server) ? undefined : rerun}
        />
      );
    }
  }
}

function InfoLine({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-1.5 text-xs text-muted">
      <Info className="mt-px size-3.5" />
      <div>{children}</div>
    </div>
  );
}

/**
 * The spinner under a running turn. It is as tall as the footer that replaces it, so that the layout does not shift.
 */
function RunningIndicator({ turn: { parts, stage, message } }: { turn: DisplayTurn }): ReactNode {
  const last = parts.at(-1);
  const awaitingOutput =
    !last || last.type === "notice" || (last.type === "tool_call" && stage === "model" && last.result);
  return (
    <p className="-mt-1.5 flex h-7 items-center gap-2 text-xs text-muted">
      <Spinner />
      {message && awaitingOutput && (stage === "refreshing" ? t.refreshing : t.thinking)}
    </p>
  );
}

function TurnFooter({ turn, last, send, onTrace }: TurnViewProps): ReactNode {
  const { id, ending, parts, message, model } = turn;
  const retry = useSubmit({ mutationFn: () => send({ replaces: id }), onError: toastError });
  if (ending?.type === "input_required") return null;
  const answer = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  const usage = ending?.type === "complete" && ending.usage && formatUsage(ending.usage);
  const retryButton = last && (
    <Button size="small" icon={RotateCcw} onClick={() => retry.mutate()}>
      {t.retry}
    </Button>
  );
  return (
    <>
      {ending?.type === "error" && <ErrorNotice error={ending} action={retryButton} />}
      {ending?.type === "complete" && ending.reason !== "done" && <InfoLine>{t.endings[ending.reason]}</InfoLine>}
      <div className="-mt-1.5 -ml-1.5 flex items-center">
        {answer && <CopyButton text={answer} label={t.copyAnswer} />}
        {last && ending?.type === "complete" && (
          <IconButton icon={RotateCcw} label={t.retry} onClick={() => retry.mutate()} />
        )}
        <IconButton icon={ChartGantt} label={t.showTrace} onClick={() => onTrace(id)} />
        <SaveTurnButton turn={turn} />
        <p className="ml-2 truncate text-xs text-muted">
          {message && [model && localizeModelLabel(model), usage].filter(Boolean).join(" · ")}
        </p>
      </div>
    </>
  );
}
