import type { ReactNode } from "react";
import { locale } from "../../i18n/locale.ts";
import { Disclosure } from "../layout/disclosure.tsx";

/** Shows English text that has no reason to word it by, such as what a model was told. In Korean it is folded away. */
export function Original({ children }: { children: ReactNode }): ReactNode {
  const text = <p lang="en">{children}</p>;
  return locale === "ko" ? <Disclosure summary="영어 원문">{text}</Disclosure> : text;
}

/** Shows English text from the API. In the Korean locale it shows `korean`, with the original folded under it. */
export function Translated({ korean, children }: { korean: string | undefined; children: ReactNode }): ReactNode {
  if (locale !== "ko" || !korean) return <p lang="en">{children}</p>;
  return (
    <div className="grid gap-0.5">
      <p>{korean}</p>
      <Original>{children}</Original>
    </div>
  );
}
