// A form shows a failed request in an `ErrorNotice`, which hands the error of each refused field to that `Field` here.

import { useSyncExternalStore } from "react";
import type { FieldError } from "../../../workers/contract/errors.ts";
import { createListeners } from "../../listeners.ts";

/** The errors that are on show, by the id of the control that each is about. */
const refusals = new Map<string, FieldError>();
const listeners = createListeners();

export function useRefusal(controlId: string): FieldError | undefined {
  return useSyncExternalStore(listeners.subscribe, () => refusals.get(controlId));
}

export function setRefusal(controlId: string, error: FieldError | undefined): void {
  if (error) refusals.set(controlId, error);
  else refusals.delete(controlId);
  listeners.notify();
}

/**
 * Finds the control of a `Field` in which the user entered a request's field. Its `path`, or else its name, is the
 * field's path (`auth.clientId`), the path of the list that holds it (`tags` for `tags.0`), or the path without its
 * first part (`arguments` for `expected.arguments`).
 */
export function findControl(form: Element, field: string): HTMLElement | undefined {
  const controls = [...form.querySelectorAll<HTMLElement>("[data-path]")];
  const names = [field, field.replace(/\.\d+$/, ""), field.replace(/^\w+\./, "")];
  const nameOf = (control: HTMLElement): string | null => control.dataset.path || control.getAttribute("name");
  return names.flatMap((name) => controls.filter((control) => nameOf(control) === name))[0];
}
