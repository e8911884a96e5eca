import {
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  LoaderCircle,
  Pencil,
  Play,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "../../workers/contract/common.ts";
import { formatDuration, formatNumber } from "../i18n/format.ts";
import { Button } from "../ui/button.tsx";
import { classNames } from "../ui/class-names.ts";
import { useDraft } from "../ui/forms/draft.ts";
import { useSubmit } from "../ui/forms/submit.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { toastError } from "../ui/overlays/toast.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { Code, Json } from "../ui/text/code.tsx";
import { CallForm } from "./call-form.tsx";
import { CallExchanges } from "./exchanges.tsx";
import { InputRequestCard } from "./input-request-card.tsx";
import { t } from "./messages.ts";
import { RepairList } from "./repairs.tsx";
import { CallResultView, Labelled } from "./result.tsx";
import { type DisplayCall, type DisplayTurn, isRunning } from "./turn.ts";

const STATES = {
  running: { label: t.running, icon: LoaderCircle, look: "text-muted [&>svg]:motion-safe:animate-spin" },
  waiting: { label: t.waiting, icon: CirclePause, look: "text-warn" },
  done: { label: t.done, icon: CircleCheck, look: "text-good" },
  failed: { label: t.failed, icon: CircleX, look: "text-bad" },
  unfinished: { label: t.unfinished, icon: CircleDashed, look: "text-muted" },
};

function getCallState({ callId, result }: DisplayCall, turn: DisplayTurn): keyof typeof STATES {
  if (result) return result.isError ? "failed" : "done";
  if (turn.requests.some((request) => request.callId === callId)) return "waiting";
  return isRunning(turn) ? "running" : "unfinished";
}

interface CallCardProps {
  dialogueId: string;
  turn: DisplayTurn;
  call: DisplayCall;
  /**
   * Set when the card is beside the form that made the call. The result then comes first, and the arguments collapse.
   */
  besideForm?: boolean;
  onRerun?: ((values: JsonObject) => Promise<void>) | undefined;
}

/** Shows one tool call. The card starts open if the user made the call, must answer it, or if it failed. */
export function CallCard({ dialogueId, turn, call, besideForm, onRerun }: CallCardProps): ReactNode {
  const { server, tool, result, progress } = call;
  const state = getCallState(call, turn);
  const { label, icon: Icon, look } = STATES[state];
  const [toggledOpen, setToggledOpen] = useState<boolean>();
  const open = toggledOpen ?? (turn.message === null || state === "failed" || state === "waiting");
  const values = result?.editedArguments ?? call.arguments;

  return (
    <section
      aria-label={t.call(server, tool)}
      className={classNames("card", state === "failed" && "border-bad/50", state === "waiting" && "border-warn/50")}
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
        <span className={classNames("flex shrink-0 items-center gap-1 font-medium", look)}>
          <Icon className="size-3.5" />
          {label}
        </span>
        {result && <span className="shrink-0 text-muted tabular-nums">{formatDuration(result.durationMs)}</span>}
      </button>
      {state === "running" && progress && <CallProgress {...progress} />}
      {open && (
        <div className="grid gap-2 border-t p-3 empty:hidden">
          {call.repairs && call.original && (
            <Labelled label={t.original}>
              <Code text={`${call.original.name} ${call.original.arguments}`} />
              <RepairList repairs={call.repairs} />
            </Labelled>
          )}
          {!besideForm && Object.keys(values).length > 0 && (
            <Labelled label={t.arguments} badge={result?.editedArguments && <Badge tone="accent">{t.edited}</Badge>}>
              <Json value={values} />
            </Labelled>
          )}
          {result && <CallResultView result={result} />}
          {besideForm && (
            <Disclosure summary={t.arguments}>
              <Json value={values} />
            </Disclosure>
          )}
          {result && (
            <Disclosure summary={t.rawExchange}>
              <CallExchanges dialogueId={dialogueId} turnId={turn.id} callId={call.callId} />
            </Disclosure>
          )}
          {result && onRerun && <Rerun turnId={turn.id} call={call} values={values} onRerun={onRerun} />}
        </div>
      )}
      {turn.requests
        .filter(({ callId }) => callId === call.callId)
        .map((request) => (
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
