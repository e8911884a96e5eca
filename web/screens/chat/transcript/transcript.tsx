import { ArrowDown } from "lucide-react";
import { type ReactNode, useLayoutEffect } from "react";
import { turnStatus } from "../../../turns/status.ts";
import { type DisplayTurn, isRunning } from "../../../turns/turn.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { t } from "../messages.ts";
import { type TurnActions, TurnView } from "./turn-view.tsx";
import { useAutoScroll } from "./use-auto-scroll.ts";

interface TranscriptProps extends TurnActions {
  turns: DisplayTurn[];
  reconnecting: boolean;
  label?: string;
}

export function Transcript({ turns, reconnecting, label = t.conversation, ...actions }: TranscriptProps): ReactNode {
  const { scroller, paused, scrollToEnd } = useAutoScroll();
  const last = turns.at(-1);

  // A new turn scrolls the view to the bottom.
  useLayoutEffect(scrollToEnd, [last?.id]);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <section ref={scroller} aria-label={label} className="relative min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto grid max-w-3xl gap-6 px-3 py-6 sm:px-4">
          {turns.map((turn) => (
            <TurnView key={turn.id} turn={turn} last={turn === last} {...actions} />
          ))}
          {reconnecting && <Notice tone="warn">{t.reconnecting}</Notice>}
        </div>
      </section>
      {/* A screen reader hears that a turn began and ended, and not each word as it comes. */}
      <p role="status" className="sr-only">
        {isRunning(last) && t.status.running}
        {last && turnStatus(last) === "done" && t.answered}
      </p>
      {paused && (
        <IconButton
          icon={ArrowDown}
          label={t.toEnd}
          variant="secondary"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 shadow-raised"
          onClick={scrollToEnd}
        />
      )}
    </div>
  );
}
