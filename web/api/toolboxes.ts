import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, use, useSyncExternalStore } from "react";
import { DEFAULT_TOOLBOX } from "../../workers/contract/toolboxes/toolbox-handles.ts";
import type { Toolbox } from "../../workers/contract/toolboxes/toolboxes.ts";
import { createListeners } from "../listeners.ts";
import { readStored, writeStored } from "../storage.ts";
import { getAllPages } from "./pagination.ts";
import { useUser } from "./session.ts";

/** Loads the user's toolboxes, the default one first. The query is disabled while nobody is signed in. */
export function useToolboxes(): UseQueryResult<Toolbox[]> {
  return useQuery({
    queryKey: ["/toolboxes"],
    queryFn: () => getAllPages("GET /toolboxes"),
    enabled: Boolean(useUser()),
  });
}

export function useHasSeveralToolboxes(): boolean {
  return (useToolboxes().data?.length ?? 0) > 1;
}

/** A link may name the toolbox to open with. Otherwise it is the one that was last chosen in this browser. */
let chosen = new URLSearchParams(location.search).get("toolbox") || readStored("toolbox") || DEFAULT_TOOLBOX;
const listeners = createListeners();

/** Chooses the toolbox that the market adds to, that Settings shows, and that a new chat uses. */
export function chooseToolbox(id: string): void {
  chosen = id;
  writeStored("toolbox", id);
  const url = new URL(location.href);
  url.searchParams.delete("toolbox");
  history.replaceState(history.state, "", url);
  listeners.notify();
}

/** Gives a part of the page a toolbox of its own, as a dialogue has, in place of the chosen one. */
export const ToolboxContext = createContext<string | undefined>(undefined);

/** Returns the id of the toolbox that this part of the page is about. A chosen one that is gone gives the default. */
export function useToolboxId(): string {
  const id = useSyncExternalStore(listeners.subscribe, () => chosen);
  const isGone = useToolboxes().data?.every((toolbox) => toolbox.id !== id);
  return use(ToolboxContext) ?? (isGone ? DEFAULT_TOOLBOX : id);
}

/** Returns that toolbox's settings, once they have loaded. */
export function useToolboxSettings(): Toolbox | undefined {
  const id = useToolboxId();
  return useToolboxes().data?.find((toolbox) => toolbox.id === id);
}

/** This is false in a team's toolbox for a member who is not one of its owners. */
export function useMayChangeToolbox(): boolean {
  return useToolboxSettings()?.mayChange ?? true;
}
