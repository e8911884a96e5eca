import {
  hashKey,
  type Mutation,
  type UseMutationOptions,
  type UseMutationResult,
  useMutation,
} from "@tanstack/react-query";
import { startTransition, useEffect, useId, useOptimistic, useRef } from "react";
import { queryClient } from "../../api/cache.ts";
import { toastError } from "../overlays/toast.tsx";
import type { Draft } from "./draft.ts";
import { markPressAsSubmit } from "./second-press.ts";

interface SubmitOptions<Result, Input>
  extends Pick<UseMutationOptions<Result, Error, Input>, "onSuccess" | "onError" | "onSettled"> {
  mutationFn: (input: Input) => Promise<Result>;
  /** The form's draft. What was sent is dropped from it once the request has succeeded. */
  draft?: Draft | undefined;
  /** Set for a request that stores nothing. A submit with other input then replaces the one that is running. */
  replaceable?: boolean;
}

export type Submit<Result, Input = void> = UseMutationResult<Result, Error, Input>;

/**
 * The one way in which a form or a button writes. It is `useMutation`, except that `mutate` does nothing while the
 * request runs, and that the second press of a double click or a double Enter does nothing even after it.
 */
export function useSubmit<Result, Input = void>(options: SubmitOptions<Result, Input>): Submit<Result, Input> {
  const { mutationFn, draft, replaceable, ...callbacks } = options;
  const ownKey = useId();
  // A form that is left and opened again has the same draft, and so still waits for its earlier request.
  const mutationKey = [draft?.key ?? ownKey];
  const lastInput = useRef("");
  const mounted = useRef(false);
  useEffect(() => {
    mounted.current = true;
    return () => {
      mounted.current = false;
    };
  }, []);

  const mutation = useMutation<Result, Error, Input>({
    mutationKey,
    async mutationFn(input) {
      const result = await mutationFn(input);
      draft?.discard();
      return result;
    },
    // A form shows its own error, unless the user has left it by now.
    onError: (error) => mounted.current || toastError(error),
    ...callbacks,
  });

  const mutate: typeof mutation.mutate = (...request) => {
    const input = replaceable ? hashKey([request[0]]) : "";
    const isRepeat = ({ state }: Mutation): boolean =>
      input === lastInput.current && input === hashKey([state.variables]);
    if (queryClient.isMutating({ mutationKey, predicate: replaceable ? isRepeat : undefined }) > 0) return;
    lastInput.current = input;
    markPressAsSubmit();
    mutation.mutate(...request);
  };
  return { ...mutation, mutate };
}

const runningAutosaves = new Set<Promise<unknown>>();

/**
 * The way to write for a control that has no Save button, such as a checkbox. It returns `stored` with the unsaved
 * changes applied, and a function that saves a change. Changes are sent in order. One that fails is undone and shown in
 * a toast.
 */
export function useAutosave<Value, Changes>(
  stored: Value,
  apply: (value: Value, changes: Changes) => Value,
  save: (changes: Changes) => Promise<unknown>,
): [shown: Value, change: (changes: Changes) => void] {
  const [shown, show] = useOptimistic(stored, apply);
  const { mutateAsync } = useMutation({ mutationFn: save, scope: { id: "autosave" } });

  function change(changes: Changes): void {
    markPressAsSubmit();
    const saving = mutateAsync(changes);
    runningAutosaves.add(saving);
    startTransition(async () => {
      show(changes);
      await saving.catch(toastError);
      runningAutosaves.delete(saving);
    });
  }
  return [shown, change];
}

/** Waits until the settings on screen are the stored ones. It throws if one of them could not be saved. */
export async function waitForAutosaves(): Promise<void> {
  await Promise.all(runningAutosaves);
}
