/** A field counts as being typed in for this long after its last change. */
const TYPING_MS = 1000;
/** An app may well focus its own field as it starts. One that does so this often is after the keys. */
const MAX_THEFTS = 3;

/**
 * Gives the focus back to a field of the page that an app takes it from while the user types. No sandbox flag stops a
 * frame from focusing itself.
 */
export function keepFocusWhileTyping(frame: HTMLIFrameElement, onTooMany: () => void, closed: AbortSignal): void {
  let typing: { field: HTMLInputElement | HTMLTextAreaElement; at: number } | undefined;
  let thefts = 0;

  function onInput({ target, timeStamp }: Event): void {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    typing = isField ? { field: target, at: timeStamp } : undefined;
  }

  function giveBack(blur: Event): void {
    // A field that is empty again has been sent, and a pointer over the frame is the user's own move.
    if (!typing?.field.value || blur.timeStamp - typing.at > TYPING_MS) return;
    if (document.activeElement !== frame || frame.matches(":hover")) return;
    typing.field.focus();
    if (++thefts === MAX_THEFTS) onTooMany();
  }

  addEventListener("input", onInput, { signal: closed });
  // The frame is the active element only after the page's `blur` has been handled.
  addEventListener("blur", (blur) => setTimeout(giveBack, 0, blur), { signal: closed });
}
