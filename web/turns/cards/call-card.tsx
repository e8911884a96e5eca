import {
  Ban,
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  Pencil,
  Play,
  TimerOff,
} from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import type { ResourceAttachment } from "../../../workers/contract/chat/dialogues.ts";
import { wasSent } from "../../../workers/contract/chat/turns.ts";
import type { JsonObject } from "../../../workers/contract/common.ts";
import { formatDuration, formatNumber } from "../../i18n/format.ts";
import { LinkActionsContext } from "../../tools/content.tsx";
import { Button } from "../../ui/button.tsx";
import { classNames } from "../../ui/class-names.ts";
import { useDraft } from "../../ui/forms/draft.ts";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { toastError } from "../../ui/overlays/toast.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { Code, Json } from "../../ui/text/code.tsx";
import { t } from "../messages.ts";
import { type CallStatus, callStatus } from "../status.ts";
import { type DisplayCall, type DisplayTurn, isRunning } from "../turn.ts";
import { AppSlot } from "./app-slot.tsx";
import { CallLog, LogCount, SamplingAnswer, TaskStatus } from "./call-activity.tsx";
import { CallForm } from "./call-form.tsx";
import { CallExchanges } from "./exchanges.tsx";
import { InputRequestCard } from "./input-request-card.tsx";
import { LinkActions } from "./link-actions.tsx";
import { RepairList } from "./repairs.tsx";
import { CallResultView, Labelled } from "./result.tsx";

/** How each status looks, and whether its card starts open because there is something to answer or to explain. */
const LOOKS: Record<CallStatus, { icon: LucideIcon; look: string; opens?: true }> = {
  queued: { icon: CircleDashed, look: "text-muted" },
  running: { icon: LoaderCircle, look: "text-muted [&>svg]:motion-safe:animate-spin" },
  waiting: { icon: CirclePause, look: "text-warn", opens: true },
  done: { icon: CircleCheck, look: "text-good" },
  failed: { icon: CircleX, look: "text-bad", opens: true },
  declined: { icon: Ban, look: "text-muted", opens: true },
  lapsed: { icon: TimerOff, look: "text-muted", opens: true },
  stopped: { icon: CircleStop, look: "text-muted", opens: true },
  not_run: { icon: CircleMinus, look: "text-muted", opens: true },
  outcome_unknown: { icon: CircleQuestionMark, look: "text-warn", opens: true },
};

/**
 * What holds for all cards of a view. `allOpen` starts each one open, for a user who is to look over every result.
 * `caller` tells apart, for a screen reader, the cards of models that stand side by side.
 */
export const CallCardsContext = createContext<{ allOpen?: boolean; caller?: string }>({});

interface CallCardProps {
  /** Without it, as in a share, the card shows only the record: no app, no exchange and nothing to answer. */
  dialogueId: string | undefined;
  turn: DisplayTurn;
  call: DisplayCall;
  /**
   * Set when the card is beside the form that made the call. The result then comes first, and the arguments collapse.
   */
  besideForm?: boolean;
  onRerun?: ((values: JsonObject) => Promise<void>) | undefined;
  onAttach?: (resource: ResourceAttachment) => void;
  /** Sends a message that the call's app has offered, and the user has accepted. */
  onMessage?: (text: string) => Promise<void>;
}

/** Shows one tool call. The card starts open if the user made the call, must answer it, or if it did not succeed. */
export function CallCard(props: CallCardProps): ReactNode {
  const { dialogueId, turn, call, besideForm, onRerun, onAttach, onMessage } = props;
  const { server, tool, result, progress, task, logs } = call;
  const status = callStatus(call, turn);
  const { icon: Icon, look, opens = false } = LOOKS[status];
  const [toggledOpen, setToggledOpen] = useState<boolean>();
  const { allOpen, caller } = use(CallCardsContext);
  const open = toggledOpen ?? (allOpen || turn.message === null || opens);
  const requests = turn.requests.filter(({ callId }) => callId === call.callId);
  const values = result?.editedArguments ?? call.arguments;
  const app = dialogueId && (
    <AppSlot dialogueId={dialogueId} call={call} status={status} send={onMessage} onEnd={() => setToggledOpen(true)} />
  );

  return (
    <section
      aria-label={t.call(server, tool) + (caller ? `, ${caller}` : "")}
      className={classNames("card", status === "failed" && "border-bad/50", status === "waiting" && "border-warn/50")}
    >
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setToggledOpen(!open)}
        className="flex h-9 w-full items-center gap-2 rounded-lg pr-3 pl-2 text-left text-xs"
      >
        <ChevronRight className={classNames("size-3.5 text-muted transition-transform", open && "rotate-90")} />
        <code className="truncate text-[13px]">
          <span className="text-muted">{server} / </span>
          <span className="font-semibold">{tool}</span>
        </code>
        {call.repairs && <Badge tone="warn">{t.repaired}</Badge>}
        <code className="flex-1 truncate text-muted">{!open && JSON.stringify(values).slice(0, 200)}</code>
        {!open && logs && <LogCount count={logs.length + (result?.logsOmitted ?? 0)} />}
        <span className={classNames("flex shrink-0 items-center gap-1 font-medium", look)}>
          <Icon className="size-3.5" />
          {t.status[status]}
        </span>
        {result && wasSent(result) && (
          <span title={t.durationHint} className="shrink-0 text-muted tabular-nums">
            {formatDuration(result.durationMs)}
          </span>
        )}
      </button>
      {status === "running" && progress && <CallProgress {...progress} />}
      {status === "running" && task && <TaskStatus {...task} />}
      {!turn.message && app}
      {open && (
        <div className="grid gap-2 border-t p-3 empty:hidden">
          {call.repairs && call.original && (
            <Labelled label={t.original}>
              <Code text={`${call.original.name} ${call.original.arguments}`} />
              <RepairList repairs={call.repairs} />
            </Labelled>
          )}
          {/* A share holds the arguments from before an edit too, so its preview must show them. */}
          {!dialogueId && result?.editedArguments && !call.original && (
            <Labelled label={t.original}>
              <Json value={call.arguments} />
            </Labelled>
          )}
          {!besideForm && Object.keys(values).length > 0 && (
            <Labelled label={t.arguments} badge={result?.editedArguments && <Badge tone="accent">{t.edited}</Badge>}>
              <Json value={values} showsInvisible={status === "waiting"} />
            </Labelled>
          )}
          <LinkActionsContext
            value={(link) => dialogueId && <LinkActions {...{ dialogueId, server, link, onAttach }} />}
          >
            {result && <CallResultView result={result} failed={status === "failed"} />}
          </LinkActionsContext>
          {result?.samplings?.map((sampling, index) => (
            <SamplingAnswer key={index} {...sampling} />
          ))}
          {logs && <CallLog lines={logs} omitted={result?.logsOmitted} />}
          {besideForm && (
            <Disclosure summary={t.arguments}>
              <Json value={values} />
            </Disclosure>
          )}
          {result && dialogueId && (
            <Disclosure summary={t.rawExchange}>
              <CallExchanges dialogueId={dialogueId} turnId={turn.id} callId={call.callId} />
            </Disclosure>
          )}
          {result && onRerun && <Rerun turnId={turn.id} call={call} values={values} onRerun={onRerun} />}
        </div>
      )}
      {turn.message && app}
      {call.waiting && requests.length === 0 && <p className="border-t p-3 text-xs text-muted">{t.answerLater}</p>}
      {dialogueId &&
        requests.map((request) => (
          <InputRequestCard
            key={request.id}
            dialogueId={dialogueId}
            request={request}
            call={call}
            disabled={isRunning(turn)}
          />
        ))}
    </section>
  );
}

function CallProgress({ progress, total, message }: NonNullable<DisplayCall["progress"]>): ReactNode {
  if (progress === undefined) return null;
  const count = formatNumber(progress) + (total ? ` / ${formatNumber(total)}` : "");
  return (
    <div className="grid gap-1.5 px-3 pb-2.5 text-xs text-muted">
      {total ? <progress aria-label={t.progress} value={progress} max={total} /> : null}
      <p className="flex justify-between gap-3">
        <span>{message}</span>
        <span className="shrink-0 tabular-nums">{count}</span>
      </p>
    </div>
  );
}

interface RerunProps {
  turnId: string;
  call: DisplayCall;
  values: JsonObject;
  onRerun: NonNullable<CallCardProps["onRerun"]>;
}

function Rerun({ turnId, call, values, onRerun }: RerunProps): ReactNode {
  const draft = useDraft(`rerun.${turnId}.${call.callId}`);
  const [editing, setEditing] = useState(draft.edits.size > 0);
  const run = useSubmit({ draft, mutationFn: onRerun, onSuccess: () => setEditing(false), onError: toastError });

  function cancel(): void {
    draft.discard();
    setEditing(false);
  }

  if (!editing) {
    return (
      <Button size="small" icon={Pencil} className="justify-self-start" onClick={() => setEditing(true)}>
        {t.editAndRerun}
      </Button>
    );
  }
  return (
    <div className="border-t bg-surface pt-3">
      <CallForm call={call} initial={values} draft={draft} onSubmit={run.mutate}>
        <Button type="submit" variant="primary" icon={Play} busy={run.isPending}>
          {t.run}
        </Button>
        <Button onClick={cancel}>{t.cancel}</Button>
      </CallForm>
    </div>
  );
}
