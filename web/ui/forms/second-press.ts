// The second press of a double click or a double Enter is stopped here, before any element sees it. A button cannot
// do that for itself: by then its request may have finished, and another button may have taken its place.

/** The usual time within which two presses are a double click. */
const DOUBLE_PRESS_MS = 500;

/** The user's latest click or key press. Typing ends it, because what follows is then meant as something new. */
let lastPress: MouseEvent | KeyboardEvent | undefined;

/** The latest press that submitted something. */
let submittingPress: typeof lastPress;

/**
 * An invisible element that covers the place of a click that submitted. It takes the second tap on a touch screen,
 * where a browser may not count taps.
 */
const cover = Object.assign(document.createElement("div"), {
  className: "fixed z-50 size-6 -translate-1/2 cursor-pointer pointer-coarse:size-12",
});
let uncoverTimer: number | undefined;

function cancel(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onClick(event: MouseEvent): void {
  // `detail` counts the clicks in a row. It is 0 for a click that a key caused.
  if (event.detail > 1) cancel(event);
  else if (event.detail === 1) lastPress = event;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Control" || event.key === "Meta") return;
  const first = lastPress;
  const again = first instanceof KeyboardEvent && first.key === event.key && ["Enter", " "].includes(event.key);
  const heldOnButton = event.repeat && event.target instanceof HTMLButtonElement;
  const afterSubmit = first && first === submittingPress;
  const soon = afterSubmit && (event.repeat || event.timeStamp - first.timeStamp < DOUBLE_PRESS_MS);
  if (again && (heldOnButton || soon)) cancel(event);
  else lastPress = event;
}

/** Starts to stop second presses, for the whole page. */
export function ignoreSecondPresses(): void {
  for (const type of ["pointerdown", "mousedown", "click"]) {
    addEventListener(type, (event) => event.target === cover && cancel(event), true);
  }
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
  addEventListener(
    "input",
    () => {
      lastPress = undefined;
    },
    true,
  );
}

/** Notes that the press which is being handled submitted something, so that its repeat does nothing. */
export function markPressAsSubmit(): void {
  const press = lastPress;
  if (press === submittingPress) return;
  submittingPress = press;
  if (!(press instanceof MouseEvent)) return;
  Object.assign(cover.style, { left: `${press.clientX}px`, top: `${press.clientY}px` });
  document.body.append(cover);
  clearTimeout(uncoverTimer);
  uncoverTimer = setTimeout(() => cover.remove(), press.timeStamp + DOUBLE_PRESS_MS - performance.now());
}
