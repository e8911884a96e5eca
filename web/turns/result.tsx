import type { ReactNode } from "react";
import type { ToolResultContent } from "../../workers/contract/records.ts";
import type { DisplayableError } from "../i18n/errors.ts";
import { locale } from "../i18n/locale.ts";
import { ResultContent } from "../tools/content.tsx";
import { ErrorNotice, Notice } from "../ui/status/notice.tsx";
import { Translated } from "../ui/text/translated.tsx";
import { KOREAN, KOREAN_CAUSES, t } from "./messages.ts";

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

export function CallResultView({ result }: { result: ToolResultContent }): ReactNode {
  const isWordedInKorean = locale === "ko" && result.problem !== undefined;
  const mayHaveRun = result.problem === "timeout" || result.problem === "unreachable";
  return (
    <Labelled label={t.result}>
      {locale === "ko" && <ErrorNotice error={koreanErrorOf(result)} />}
      {isWordedInKorean && mayHaveRun && <p>{KOREAN.mayHaveRun}</p>}
      {!isWordedInKorean && <ResultContent result={result} />}
      {result.warning && (
        <Notice tone="warn">
          <Translated korean={KOREAN.misfit}>{result.warning}</Translated>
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

/** Returns the Korean text for a result that Madang wrote itself in English, or undefined for a server's result. */
function koreanErrorOf({ cause, problem, reason, values }: ToolResultContent): DisplayableError | undefined {
  if (cause) return { message: KOREAN_CAUSES[cause] };
  if (!problem) return undefined;
  // If the user could have supplied the credentials, the turn would have asked for them. So only the owner can fix
  // this.
  if (!reason && (problem === "auth_required" || problem === "auth_rejected")) return { message: KOREAN.needsOwner };
  return { code: problem, reason, values, message: problem };
}
