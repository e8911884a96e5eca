import { createContext, use, useEffect, useId, useSyncExternalStore } from "react";
import { userStorageKey } from "../../api/session.ts";
import { createListeners } from "../../listeners.ts";
import { readStored, writeStored } from "../../storage.ts";

/** What the user has changed in a form and not yet saved. A field that is not in it shows the stored value. */
export interface Draft {
  key: string;
  /** The text of each changed field, by the field's name. */
  edits: ReadonlyMap<string, string>;
  /** Sets a field's text. Undefined takes the edit back. A `secret` text is never written to browser storage. */
  edit: (name: string, text: string | undefined, secret?: boolean) => void;
  /** Drops these `edits`. What the user has typed since they were read is kept. */
  discard: () => void;
  /** Picks the values whose field was changed. A field named `auth.type` counts as a change of `auth`. */
  onlyChanged: <Values extends object>(values: Values) => Partial<Values>;
}

interface DraftState {
  edits: ReadonlyMap<string, string>;
  secretNames: ReadonlySet<string>;
}

const states = new Map<string, DraftState>();
const listeners = createListeners();

function stateOf(key: string): DraftState {
  const state = states.get(key) ?? {
    edits: new Map<string, string>(JSON.parse(readStored(key, "sessionStorage") ?? "[]")),
    secretNames: new Set(),
  };
  states.set(key, state);
  return state;
}

/**
 * Returns the draft with this name. It outlives its form and a reload, until the tab is closed or the user signs out.
 * A draft without a name ends with its component.
 */
export function useDraft(name?: string): Draft {
  const ownKey = useId();
  useEffect(() => () => void states.delete(ownKey), [ownKey]);
  const key = name === undefined ? ownKey : userStorageKey("form", name);
  const { edits } = useSyncExternalStore(listeners.subscribe, () => stateOf(key));

  function edit(field: string, text: string | undefined, secret = false): void {
    const next = { edits: new Map(stateOf(key).edits), secretNames: new Set(stateOf(key).secretNames) };
    if (text === undefined) next.edits.delete(field);
    else next.edits.set(field, text);
    if (secret) next.secretNames.add(field);
    states.set(key, next);
    const storable = [...next.edits].filter(([each]) => !next.secretNames.has(each));
    if (name !== undefined) writeStored(key, storable.length > 0 ? JSON.stringify(storable) : "", "sessionStorage");
    listeners.notify();
  }

  function discard(): void {
    for (const [field, text] of edits) if (stateOf(key).edits.get(field) === text) edit(field, undefined);
  }

  function onlyChanged<Values extends object>(values: Values): Partial<Values> {
    const changedNames = new Set([...edits.keys()].map((field) => field.split(".")[0]));
    const changed: Partial<Values> = {};
    for (const field in values) {
      if (changedNames.has(field) && values[field] !== undefined) changed[field] = values[field];
    }
    return changed;
  }

  return { key, edits, edit, discard, onlyChanged };
}

/** The draft of the enclosing `Form`. */
export const DraftContext = createContext<Draft | undefined>(undefined);

/** Returns a field of the enclosing form's draft, for a value that other fields depend on, and its setter. */
export function useDraftField(name: string, stored: string): [text: string, set: (text: string) => void] {
  const draft = use(DraftContext);
  return [draft?.edits.get(name) ?? stored, (text) => draft?.edit(name, text === stored ? undefined : text)];
}
