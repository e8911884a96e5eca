import { Hourglass, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import type { Sampling } from "../../../workers/contract/chat/records.ts";
import type { LogLevel, LogLine } from "../../../workers/contract/protocol/mcp.ts";
import { formatTime } from "../../i18n/format.ts";
import { classNames } from "../../ui/class-names.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { Code } from "../../ui/text/code.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { formatUsage, t } from "../messages.ts";
import type { DisplayCall } from "../turn.ts";
import { Labelled } from "./result.tsx";

const LEVEL_LOOKS: Record<LogLevel, string> = {
  debug: "text-muted",
  info: "text-muted",
  notice: "text-accent",
  warning: "text-warn",
  error: "text-bad",
  critical: "text-bad",
  alert: "text-bad",
  emergency: "text-bad",
};

/** Shows how far a call's task is. A message without a reason comes from the server, and is shown untranslated. */
export function TaskStatus({ message, reason, values, expiresAt }: NonNullable<DisplayCall["task"]>): ReactNode {
  return (
    <div className="flex gap-1.5 px-3 pb-2.5 text-xs">
      <Hourglass className="mt-px size-3.5 text-muted" />
      <div className="grid gap-0.5">
        <p role="status" className="wrap-anywhere">
          {reason && message ? <Explained of={{ reason, values, message }} /> : (message ?? t.taskRunning)}
        </p>
        {expiresAt && <p className="text-muted">{t.taskLimit(formatTime(expiresAt))}</p>}
      </div>
    </div>
  );
}

export function LogCount({ count }: { count: number }): ReactNode {
  return (
    <span title={t.log} className="flex shrink-0 items-center gap-1 text-muted tabular-nums">
      <ScrollText className="size-3.5" />
      <span className="sr-only">{t.log}</span>
      {count}
    </span>
  );
}

export function CallLog({ lines, omitted }: { lines: LogLine[]; omitted: number | undefined }): ReactNode {
  return (
    <Labelled label={t.log}>
      <ol
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        tabIndex={0}
        aria-label={t.log}
        className="max-h-60 overflow-auto rounded-md bg-sunken px-3 py-2 font-mono text-xs/5"
      >
        {lines.map(({ level, logger, message }, index) => (
          <li key={index} className="flex gap-2">
            <span className={classNames("w-[9ch] shrink-0", LEVEL_LOOKS[level])}>{level}</span>
            <span className="whitespace-pre-wrap wrap-anywhere">
              {logger && <span className="text-muted">{logger}: </span>}
              {message}
            </span>
          </li>
        ))}
      </ol>
      {omitted && <p className="text-xs text-muted">{t.logsOmitted(omitted)}</p>}
    </Labelled>
  );
}

/** Shows what the model answered to one of the server's sampling requests, and what that cost. */
export function SamplingAnswer({ model, text, usage, error }: Sampling): ReactNode {
  const summary = [t.samplingAnswer(model), usage && formatUsage(usage)].filter(Boolean).join(" · ");
  return (
    <Disclosure summary={summary} defaultOpen={error !== undefined}>
      {error ? <ErrorNotice error={error} /> : <Code text={text} />}
    </Disclosure>
  );
}
