import type { ReactNode } from "react";
import type { ToolResultContent } from "../../../workers/contract/chat/records.ts";
import { wasSent } from "../../../workers/contract/chat/turns.ts";
import type { DisplayableError } from "../../i18n/errors.ts";
import { locale } from "../../i18n/locale.ts";
import { ResultContent } from "../../tools/content.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { Explained } from "../../ui/text/explained.tsx";
import { Translated } from "../../ui/text/translated.tsx";
import { KOREAN, KOREAN_CAUSES, t } from "../messages.ts";

export function Labelled({
  label,
  badge,
  children,
}: {
  label: string;
  badge?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="grid gap-1.5">
      <p className="flex items-center gap-2 text-xs font-medium text-muted">
        {label} {badge}
      </p>
      {children}
    </div>
  );
}

export function CallResultView({ result, failed }: { result: ToolResultContent; failed: boolean }): ReactNode {
  const { cause, problem, reason, values, warning, inputRequest } = result;
  const isWrittenByMadang = Boolean(cause || problem || (reason && !warning));
  return (
    <Labelled label={t.result}>
      {inputRequest && !cause && (inputRequest === "lapsed" || !problem) && <p>{t.inputRequest[inputRequest]}</p>}
      {locale === "ko" && isWrittenByMadang ? (
        <KoreanResult result={result} failed={failed} />
      ) : (
        <ResultContent result={result} />
      )}
      {warning && (
        <Notice tone="warn">
          {reason ? (
            <Explained of={{ reason, values, message: warning }} />
          ) : (
            <Translated korean={KOREAN.misfit}>{warning}</Translated>
          )}
        </Notice>
      )}
      {result.url && (
        <p className="text-xs text-muted">
          {t.truncated}{" "}
          <a href={result.url} download className="link">
            {t.wholeResult}
          </a>
        </p>
      )}
    </Labelled>
  );
}

/** Shows a result that Madang wrote itself in Korean, with the English that the model got folded under it. */
function KoreanResult({ result, failed }: { result: ToolResultContent; failed: boolean }): ReactNode {
  const isUnanswered = result.problem === "timeout" || result.problem === "unreachable";
  return (
    <>
      <ErrorNotice error={explanationOf(result)} tone={failed ? "bad" : "neutral"} />
      {isUnanswered && wasSent(result) && !result.inputRequest && <p>{KOREAN.mayHaveRun}</p>}
      <Disclosure summary={KOREAN.toldModel}>
        <ResultContent result={result} />
      </Disclosure>
    </>
  );
}

function explanationOf({ cause, problem, reason, values }: ToolResultContent): DisplayableError {
  // If the user could have supplied the credentials, the turn would have asked for them. So only the owner can fix
  // this.
  if (!reason && (problem === "auth_required" || problem === "auth_rejected")) return { message: KOREAN.needsOwner };
  return { code: problem, reason, values, message: cause ? KOREAN_CAUSES[cause] : "" };
}
