import { Equal, EqualNot } from "lucide-react";
import type { ReactNode } from "react";
import { turnStatus } from "../../../turns/status.ts";
import { callsOf, type DisplayTurn } from "../../../turns/turn.ts";
import type { Column } from "./column.tsx";
import { type Call, type CallSequence, findDifference } from "./measures.ts";
import { t } from "./messages.ts";

const SHOWN_CHARACTERS = 120;

/** A turn that failed or was stopped might have made more calls, so a call that it lacks is no difference. */
function sequenceOf(turn: DisplayTurn | undefined): CallSequence {
  return {
    calls: turn ? callsOf(turn) : [],
    isComplete: turn !== undefined && ["done", "empty"].includes(turnStatus(turn)),
  };
}

/** Says where the models first chose other tools or arguments for the latest message. */
export function DifferenceLine({ columns }: { columns: Column[] }): ReactNode {
  const turns = columns.map(({ last }) => last);
  const hasOneMessage = new Set(turns.flatMap((turn) => (turn ? [turn.message?.text] : []))).size <= 1;
  const sequences = turns.map(sequenceOf);
  const difference = hasOneMessage ? findDifference(sequences) : undefined;
  const Icon = difference ? EqualNot : Equal;

  function summarize(): string {
    if (!hasOneMessage) return t.otherMessages;
    if (difference) {
      const { index, argumentNames, calls } = difference;
      const tool = calls.find(Boolean)?.tool ?? "";
      return argumentNames.length > 0 ? t.otherArguments(index + 1, tool) : t.otherTools(index + 1);
    }
    if (turns.some((turn) => !turn || ["running", "waiting"].includes(turnStatus(turn)))) return t.pending;
    const complete = sequences.filter(({ isComplete }) => isComplete);
    if (complete.length < 2) return t.tooFew;
    if (complete.length < sequences.length) return t.sameWhereFinished;
    return complete[0]?.calls.length ? t.same : t.noCalls;
  }

  return (
    <div role="status" className="flex shrink-0 gap-2 border-b bg-sunken px-3 py-2 text-xs sm:px-4">
      <Icon className={difference ? "size-4 text-warn" : "size-4 text-muted"} />
      <div className="flex flex-1 flex-wrap gap-x-4 gap-y-0.5">
        <p className={difference ? "font-medium" : "text-muted"}>{summarize()}</p>
        {difference?.calls.map(
          (call, index) =>
            call !== undefined && (
              <p key={index} className="truncate">
                <span className="text-muted">{columns[index]?.name}: </span>
                {call ? <code>{describeChoice(call, difference.argumentNames)}</code> : t.noCall}
              </p>
            ),
        )}
      </div>
    </div>
  );
}

function describeChoice(call: Call, argumentNames: string[]): string {
  if (argumentNames.length === 0) return `${call.server} / ${call.tool}`;
  const values = argumentNames.map((name) => `${name} = ${JSON.stringify(call.arguments[name]) ?? t.notGiven}`);
  const text = values.join(", ");
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
