import { Plus, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Comparison } from "../../../../workers/contract/chat/comparisons.ts";
import type { NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import { shortModelName } from "../../../api/models.ts";
import { ToolboxContext } from "../../../api/toolboxes.ts";
import { useSearchParam } from "../../../app/use-search-param.ts";
import { turnStatus } from "../../../turns/status.ts";
import { isRunning } from "../../../turns/turn.ts";
import { getLiveDialogue, useLiveDialogue } from "../../../turns/use-live-dialogue.ts";
import { buttonClass } from "../../../ui/button.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Tabs, useTitle } from "../../../ui/layout/page.tsx";
import { useWiderThan } from "../../../ui/layout/use-wider-than.ts";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { Composer } from "../composer/composer.tsx";
import { useChat } from "../use-chat.ts";
import { type Column, ColumnView, TurnStatusBadge, type UnsentMessage } from "./column.tsx";
import { DifferenceLine } from "./difference-line.tsx";
import { t } from "./messages.ts";

const COLUMN_REM = 20;

/** Follows a comparison's dialogues. A hook cannot be called in a loop, so there is one for each possible column. */
function useColumns({ dialogues }: Comparison): Column[] {
  const states = [
    useLiveDialogue(dialogues[0]?.id),
    useLiveDialogue(dialogues[1]?.id),
    useLiveDialogue(dialogues[2]?.id),
    useLiveDialogue(dialogues[3]?.id),
  ];
  return states.flatMap((state, index) => {
    const dialogue = dialogues[index];
    if (!dialogue) return [];
    const isRepeated = dialogues.some(
      (other) => other !== dialogue && shortModelName(other.model) === shortModelName(dialogue.model),
    );
    const name = shortModelName(dialogue.model) + (isRepeated ? ` (${index + 1})` : "");
    return { ...state, dialogue, name, last: state.turns?.at(-1) };
  });
}

export function ComparisonView({ comparison }: { comparison: Comparison }): ReactNode {
  const { id, dialogues } = comparison;
  const columns = useColumns(comparison);
  const first = useChat(dialogues[0]?.id);
  const isWide = useWiderThan(`${columns.length * COLUMN_REM}rem`);
  const [tab] = useSearchParam("column");
  const current = columns[Number(tab) - 1] ?? columns[0];
  const [unsent, setUnsent] = useState<Record<string, UnsentMessage | undefined>>({});
  const title = first.dialogue?.title ?? t.title;
  useTitle(title);

  async function sendTo({ dialogue }: Column, turn: NewTurn): Promise<void> {
    await getLiveDialogue(dialogue.id).send(turn, dialogue.model);
    setUnsent((before) => ({ ...before, [dialogue.id]: undefined }));
  }

  /** A message that no model took goes back to the composer. One that only some took is kept in the other columns. */
  async function sendToAll(turn: NewTurn): Promise<void> {
    const outcomes = await Promise.allSettled(columns.map((column) => sendTo(column, turn)));
    const failures = outcomes.flatMap((outcome, index) =>
      outcome.status === "rejected" ? [[dialogues[index]?.id, { turn, error: outcome.reason }] as const] : [],
    );
    if (failures.length === columns.length) throw failures[0]?.[1].error;
    setUnsent(Object.fromEntries(failures));
  }

  const stopAll = useSubmit({
    mutationFn: () => Promise.all(dialogues.map((dialogue) => getLiveDialogue(dialogue.id).stop())),
    onError: toastError,
  });
  const lastTurns = columns.flatMap(({ last }) => last ?? []);
  const busiestTurn = lastTurns.find(isRunning) ?? lastTurns.find((turn) => turnStatus(turn) === "waiting");

  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <h1 className="flex-1 truncate font-semibold">{title}</h1>
        <Link href="/compare" className={buttonClass({ variant: "ghost", size: "small" })}>
          <Plus />
          {t.newComparison}
        </Link>
      </header>
      <DifferenceLine columns={columns} />
      {!isWide && (
        <div className="shrink-0">
          <Tabs
            label={t.models}
            tabs={columns.map((column, index) => ({
              href: `/compare/${id}?column=${index + 1}`,
              current: column === current,
              label: (
                <>
                  {column.name} <TurnStatusBadge turn={column.last} />
                </>
              ),
            }))}
          />
        </div>
      )}
      <div className="flex min-h-0 flex-1 divide-x border-b">
        {columns
          .filter((column) => isWide || column === current)
          .map((column) => (
            <ColumnView
              key={column.dialogue.id}
              column={column}
              comparisonId={id}
              unsent={unsent[column.dialogue.id]}
              send={(turn) => sendTo(column, turn)}
            />
          ))}
      </div>
      <ToolboxContext value={first.toolbox}>
        <Composer
          chat={{ ...first, id, model: undefined, send: sendToAll, stop: () => stopAll.mutate() }}
          lastTurn={busiestTurn}
          error={undefined}
          header={
            <p className="flex gap-1.5 pt-1 text-xs text-muted">
              <TriangleAlert className="mt-px size-3.5 text-warn" />
              {t.writeWarning}
            </p>
          }
          settings={<span className="truncate pl-1.5 text-xs text-muted">{t.toAll}</span>}
        />
      </ToolboxContext>
    </>
  );
}
