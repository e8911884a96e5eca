import type { KeyboardEvent } from "react";

/** Safari ends a composition before the keydown of the key that ended it, and marks that only by this key code. */
const COMPOSING_KEY_CODE = 229;

/** Whether a key belongs to an input method that is still composing a character. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === COMPOSING_KEY_CODE;
}

/**
 * Enter submits the form, and Shift+Enter breaks the line. An Enter during IME composition is left to the IME. A Korean
 * IME commits its syllable and then passes the key on, as a second keydown or as a line break, and that submits.
 */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey) return;
  const box = event.currentTarget;
  const submit = (cause: Event): void => {
    cause.preventDefault();
    box.form?.requestSubmit();
  };
  if (!isComposing(event)) {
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
