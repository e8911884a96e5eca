import type { ComponentProps, ReactNode } from "react";
import { useDraftControl } from "../../ui/forms/field.tsx";
import { submitOnEnter } from "../../ui/forms/submit-on-enter.ts";

export function MessageBox(props: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      rows={2}
      enterKeyHint="send"
      onKeyDown={submitOnEnter}
      className="field-sizing-content max-h-[35dvh] min-h-12 w-full resize-none px-3 pt-2.5 leading-6 outline-none pointer-coarse:text-base"
      {...props}
      {...useDraftControl(props)}
    />
  );
}

/** The classes of a form that contains a `MessageBox`. Its border shows when the box has the focus. */
export const MESSAGE_FORM_CLASS =
  "grid rounded-xl border border-edge bg-surface shadow-xs has-[textarea:focus]:border-accent";
