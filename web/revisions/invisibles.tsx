import type { ReactNode } from "react";
import { splitInvisible } from "./lines.ts";
import { t } from "./messages.ts";

/** A reviewer must see all that a model will read, so an invisible character is shown as its code point. */
export function TextWithInvisibles({ text }: { text: string }): ReactNode {
  return splitInvisible(text).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} title={t.hidden} className="mx-px rounded bg-warn px-1 text-[11px] text-surface">
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </code>
    ),
  );
}
