import { useQuery } from "@tanstack/react-query";
import { ArrowUpRight, CirclePause, CircleStop, CircleX, LoaderCircle, Square } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Dialogue, NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import { withQuery } from "../../../../workers/contract/routes/calls.ts";
import { getAllPages } from "../../../api/pagination.ts";
import { ToolboxContext } from "../../../api/toolboxes.ts";
import { formatDuration } from "../../../i18n/format.ts";
import { CallCardsContext } from "../../../turns/cards/call-card.tsx";
import type { LiveDialogueState } from "../../../turns/live-dialogue.ts";
import { formatUsage } from "../../../turns/messages.ts";
import { turnStatus } from "../../../turns/status.ts";
import { callsOf, type DisplayTurn, totalUsage } from "../../../turns/turn.ts";
import { getLiveDialogue } from "../../../turns/use-live-dialogue.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { Badge, ErrorNotice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { Transcript } from "../transcript/transcript.tsx";
import { workingTimeOf } from "./measures.ts";
import { t } from "./messages.ts";

export interface Column extends LiveDialogueState {
  dialogue: Dialogue;
  /** The model's name, with the column's number if another column has the same. */
  name: string;
  last: DisplayTurn | undefined;
}

export interface UnsentMessage {
  turn: NewTurn;
  error: Error;
}

interface ColumnProps {
  column: Column;
  comparisonId: string;
  unsent: UnsentMessage | undefined;
  send: (turn: NewTurn) => Promise<void>;
}

export function ColumnView({ column, comparisonId, unsent, send }: ColumnProps): ReactNode {
  const { dialogue, name, turns, last, error, reconnecting } = column;
  const { id } = dialogue;
  const stop = useSubmit({ mutationFn: () => getLiveDialogue(id).stop(), onError: toastError });
  const resend = useSubmit({ mutationFn: send, onError: toastError });
  const cards = useMemo(() => ({ caller: name }), [name]);
  const isBusy = last && ["running", "waiting"].includes(turnStatus(last));
  return (
    <div className="flex min-h-0 flex-1 basis-0 flex-col">
      <div className="grid shrink-0 border-b py-1 pr-2 pl-3 sm:pl-4">
        <div className="flex items-center gap-1.5">
          <h2 title={dialogue.model} className="truncate font-semibold">
            {name}
          </h2>
          <TurnStatusBadge turn={last} />
          <span className="flex-1" />
          {isBusy && <IconButton icon={Square} label={t.stop(name)} onClick={() => stop.mutate()} />}
          <IconButton icon={ArrowUpRight} label={t.alone(name)} onClick={() => navigate(`/chat/${id}`)} />
        </div>
        <TurnTotals dialogueId={id} turn={last} />
      </div>
      <ToolboxContext value={dialogue.toolbox}>
        <QueryView query={{ data: turns, error, refetch: () => getLiveDialogue(id).sync() }}>
          {(loaded) => (
            <CallCardsContext value={cards}>
              <Transcript
                label={name}
                dialogueId={id}
                draftId={comparisonId}
                turns={loaded}
                send={send}
                onTrace={(trace) => navigate(withQuery(`/chat/${id}`, { trace }))}
                reconnecting={reconnecting}
              />
            </CallCardsContext>
          )}
        </QueryView>
      </ToolboxContext>
      <div className="grid gap-1 p-2 empty:hidden">
        {turns && <ErrorNotice error={error} />}
        {unsent && <p className="text-xs font-medium">{t.notSent}</p>}
        {unsent && (
          <ErrorNotice
            error={unsent.error}
            action={
              <Button size="small" busy={resend.isPending} onClick={() => resend.mutate(unsent.turn)}>
                {t.sendAgain}
              </Button>
            }
          />
        )}
      </div>
    </div>
  );
}

const STATUS_LOOKS = {
  running: { tone: "neutral", icon: LoaderCircle },
  waiting: { tone: "warn", icon: CirclePause },
  failed: { tone: "bad", icon: CircleX },
  stopped: { tone: "neutral", icon: CircleStop },
} as const;

export function TurnStatusBadge({ turn }: { turn: DisplayTurn | undefined }): ReactNode {
  const status = turn && turnStatus(turn);
  if (status !== "running" && status !== "waiting" && status !== "failed" && status !== "stopped") return null;
  return <Badge {...STATUS_LOOKS[status]}>{t.status[status]}</Badge>;
}

/** The latest turn's calls, tokens and time. The last two come from its records, so they are the same after a reload. */
function TurnTotals({ dialogueId, turn }: { dialogueId: string; turn: DisplayTurn | undefined }): ReactNode {
  const { data: records = [] } = useQuery({
    queryKey: ["turn records", dialogueId, turn?.id, turn?.ending],
    queryFn: async () => {
      const all = await getAllPages("GET /dialogues/{id}/records", { params: { id: dialogueId } });
      return all.filter(({ turnId }) => turnId === turn?.id);
    },
    enabled: Boolean(turn?.ending),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const usage = totalUsage(records);
  const totals = [
    turn && t.calls(callsOf(turn).length),
    usage && formatUsage(usage),
    records.length > 1 && formatDuration(workingTimeOf(records)),
  ];
  return (
    <p title={t.timeHint} className="min-h-5 text-xs text-muted tabular-nums">
      {totals.filter(Boolean).join(" · ")}
    </p>
  );
}
