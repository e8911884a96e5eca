import type { ReactNode } from "react";
import { locale } from "../../i18n/locale.ts";

/**
 * Shows English text from the API. In the Korean locale it shows `korean`, with the original under it because that has
 * the names and numbers.
 */
export function Translated({ korean, children }: { korean: string | undefined; children: ReactNode }): ReactNode {
  if (locale !== "ko" || !korean) return <p lang="en">{children}</p>;
  return (
    <div className="grid gap-0.5">
      <p>{korean}</p>
      <p lang="en" className="text-xs text-muted">
        {children}
      </p>
    </div>
  );
}
