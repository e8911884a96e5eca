import { RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ReplacedCall } from "../../../../workers/contract/events.ts";
import { writesOf } from "../../../turns/status.ts";
import type { DisplayTurn } from "../../../turns/turn.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { ConfirmDialog } from "../../../ui/overlays/dialog.tsx";
import { toastError } from "../../../ui/overlays/toast.tsx";
import { Badge, Notice } from "../../../ui/status/notice.tsx";
import { t } from "../messages.ts";

/** Returns the warning to give before a turn is retried or edited, or undefined if the turn changed nothing. */
export function replacementWarning(turn: DisplayTurn): string | undefined {
  const tools = new Set(writesOf(turn).map(({ server, tool }) => `${server}/${tool}`));
  return tools.size > 0 ? t.replaceWarning([...tools].join(", ")) : undefined;
}

interface RetryButtonProps {
  turn: DisplayTurn;
  onRetry: () => Promise<void>;
  /** Whether the button shows its name beside its icon. */
  labelled?: boolean;
}

/** Retries a turn. If the turn may have changed something, it asks first. */
export function RetryButton({ turn, onRetry, labelled }: RetryButtonProps): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const retry = useSubmit({ mutationFn: onRetry, onError: toastError });
  const warning = replacementWarning(turn);
  const press = (): void => (warning ? setConfirming(true) : retry.mutate());
  return (
    <>
      {labelled ? (
        <Button size="small" icon={RotateCcw} onClick={press}>
          {t.retry}
        </Button>
      ) : (
        <IconButton icon={RotateCcw} label={t.retry} onClick={press} />
      )}
      {confirming && (
        <ConfirmDialog
          title={t.retryTitle}
          description={warning}
          confirmLabel={t.retryAnyway}
          action={onRetry}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}

export function ReplacedCalls({ calls }: { calls: ReplacedCall[] }): ReactNode {
  if (calls.length === 0) return null;
  return (
    <Notice tone="warn">
      <p>{t.replacedCalls}</p>
      <ul className="grid gap-1 text-xs">
        {calls.map(({ callId, server, tool, argumentsText, isError }) => (
          <li key={callId}>
            <code className="font-semibold">
              {server} / {tool}
            </code>{" "}
            <code className="break-all">{argumentsText}</code> {isError && <Badge>{t.mayHaveRun}</Badge>}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
