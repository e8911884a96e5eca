import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { useDraftControl } from "../../ui/forms/field.tsx";

/** Safari ends a composition before the keydown of the key that ended it, and marks that only by this key code. */
const COMPOSING_KEY_CODE = 229;

/**
 * Enter submits the form, and Shift+Enter breaks the line. An Enter during IME composition is left to the IME. A Korean
 * IME commits its syllable and then passes the key on, as a second keydown or as a line break, and that submits.
 */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey) return;
  const box = event.currentTarget;
  const submit = (cause: Event): void => {
    cause.preventDefault();
    box.form?.requestSubmit();
  };
  if (!event.nativeEvent.isComposing && event.keyCode !== COMPOSING_KEY_CODE) {
    submit(event.nativeEvent);
    return;
  }
  const untilNextKey = new AbortController();
  box.addEventListener(
    "beforeinput",
    (input) => input instanceof InputEvent && input.inputType === "insertLineBreak" && submit(input),
    {
      signal: untilNextKey.signal,
    },
  );
  box.addEventListener("keydown", () => untilNextKey.abort(), { once: true });
}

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
