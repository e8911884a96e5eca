import { ChartGantt, Info } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import type { JsonObject } from "../../../../workers/contract/common.ts";
import { localizeModelLabel } from "../../../api/models.ts";
import { attachResource } from "../../../dialogues/message-draft.ts";
import { Markdown } from "../../../markdown/markdown.tsx";
import { CallCard } from "../../../turns/cards/call-card.tsx";
import { formatUsage } from "../../../turns/messages.ts";
import { turnStatus } from "../../../turns/status.ts";
import { type DisplayPart, type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { IconButton, Spinner } from "../../../ui/button.tsx";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { ErrorNotice, Notice } from "../../../ui/status/notice.tsx";
import { CopyButton } from "../../../ui/text/copy.tsx";
import { Explained } from "../../../ui/text/explained.tsx";
import { Translated } from "../../../ui/text/translated.tsx";
import { KOREAN_NOTICES, t } from "../messages.ts";
import { ReplacedCalls, RetryButton, replacementWarning } from "./replacing.tsx";
import { SaveTurnButton } from "./save-turn.tsx";
import { UserMessage } from "./user-message.tsx";

/** The `server` values of calls that cannot be rerun: Madang's own tool search, and a tool that the model made up. */
const PSEUDO_SERVERS = ["madang", ""];

export interface TurnActions {
  dialogueId: string;
  /** Whose unsent message a resource is attached to, if not the dialogue's. */
  draftId?: string;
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
      {turn.message && (
        <UserMessage turnId={turn.id} message={turn.message} onEdit={edit} warning={edit && replacementWarning(turn)} />
      )}
      <ReplacedCalls calls={turn.replacedCalls} />
      {turn.message && <h2 className="sr-only">{t.assistant}</h2>}
      {turn.parts.map((part) => (
        <PartView key={part.key} part={part} turn={turn} actions={props} />
      ))}
      {running ? <RunningIndicator turn={turn} /> : <TurnFooter {...props} />}
    </article>
  );
});

/** A turn with nothing to press but what opens its parts. */
export function ReadOnlyTurn({ turn }: { turn: DisplayTurn }): ReactNode {
  const { id, message, parts, model } = turn;
  return (
    <article className="grid gap-3">
      {message && <UserMessage turnId={id} message={message} onEdit={undefined} warning={undefined} />}
      {message && <h2 className="sr-only">{t.assistant}</h2>}
      {parts.map((part) => (
        <PartView key={part.key} part={part} turn={turn} />
      ))}
      {message && <p className="text-xs text-muted">{model ? localizeModelLabel(model) : t.noAnswer}</p>}
    </article>
  );
}

function PartView({ part, turn, actions }: { part: DisplayPart; turn: DisplayTurn; actions?: TurnActions }): ReactNode {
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
          {part.reason ? (
            <Explained of={part} />
          ) : (
            <Translated korean={KOREAN_NOTICES[part.stage]}>{part.message}</Translated>
          )}
        </InfoLine>
      );
    case "tool_call": {
      if (!actions) return <CallCard dialogueId={undefined} turn={turn} call={part} />;
      const { dialogueId, draftId = dialogueId, send } = actions;
      const { server, tool } = part;
      const rerun = (values: JsonObject): Promise<void> => send({ call: { server, tool, arguments: values } });
      return (
        <CallCard
          dialogueId={dialogueId}
          turn={turn}
          call={part}
          onRerun={PSEUDO_SERVERS.includes(server) ? undefined : rerun}
          onMessage={(text) => send({ text })}
          onAttach={(resource) => attachResource(draftId, resource)}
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
  const status = turnStatus(turn);
  if (status === "waiting" || status === "running") return null;
  const answer = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  const usage = ending?.type === "complete" && ending.usage && formatUsage(ending.usage);
  // Only what the model wrote is stored with its name.
  const hasOutput = usage || parts.some(({ type }) => type !== "notice");
  const needsRetry = status === "failed" || status === "empty";
  const retry = last && <RetryButton turn={turn} onRetry={() => send({ replaces: id })} labelled={needsRetry} />;
  return (
    <>
      {ending?.type === "error" && <ErrorNotice error={ending} action={retry} />}
      {status === "empty" && (
        <Notice tone="warn" action={retry}>
          {t.emptyAnswer}
        </Notice>
      )}
      {!needsRetry && status !== "done" && <InfoLine>{t.endings[status]}</InfoLine>}
      <div className="-mt-1.5 -ml-1.5 flex items-center">
        {answer.trim() && <CopyButton text={answer} label={t.copyAnswer} />}
        {!needsRetry && retry}
        <IconButton icon={ChartGantt} label={t.showTrace} onClick={() => onTrace(id)} />
        <SaveTurnButton turn={turn} />
        <p className="ml-2 truncate text-xs text-muted">
          {message && hasOutput && [model && localizeModelLabel(model), usage].filter(Boolean).join(" · ")}
        </p>
      </div>
    </>
  );
}
