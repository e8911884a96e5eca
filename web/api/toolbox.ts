import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Binding, BindingChanges } from "../../workers/contract/toolbox.ts";
import { useAutosave } from "../ui/forms/submit.ts";
import { invalidate } from "./cache.ts";
import { callApi } from "./client.ts";
import { getAllPages } from "./pagination.ts";
import { useUser } from "./session.ts";

/** Loads the user's toolbox. The query is disabled while nobody is signed in, so it then has no data. */
export function useToolbox(): UseQueryResult<Binding[]> {
  return useQuery({
    queryKey: ["/toolbox"],
    queryFn: () => getAllPages("GET /toolbox"),
    enabled: Boolean(useUser()),
  });
}

export function useBinding(slug: string): Binding | undefined {
  return useToolbox().data?.find((binding) => binding.server === slug);
}

/** Changes a server's binding, and adds the server to the toolbox if it is not there yet. */
export async function changeToolboxItem(slug: string, changes: BindingChanges): Promise<Binding> {
  const item = await callApi("PUT /toolbox/{slug}", { params: { slug }, body: changes });
  await invalidate("/toolbox");
  return item;
}

/** Returns the binding as it will be once the changes are stored. */
function applyBindingChanges(binding: Binding, { enabled, approval, tools }: BindingChanges): Binding {
  const rules = Object.entries({ ...binding.tools, ...tools }).flatMap(([name, rule]) => (rule ? [[name, rule]] : []));
  return {
    ...binding,
    enabled: enabled ?? binding.enabled,
    approval: approval ?? binding.approval,
    tools: Object.fromEntries(rules),
  };
}

/** Returns a binding with the changes that are still being saved, and a function that saves another. */
export function useEditableBinding(stored: Binding): [Binding, (changes: BindingChanges) => void] {
  return useAutosave(stored, applyBindingChanges, (changes) => changeToolboxItem(stored.server, changes));
}

export async function removeToolboxItem(slug: string): Promise<void> {
  await callApi("DELETE /toolbox/{slug}", { params: { slug } });
  await invalidate("/toolbox");
}
