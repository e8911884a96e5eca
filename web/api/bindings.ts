import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Binding, ItemChanges } from "../../workers/contract/toolboxes/toolbox.ts";
import { DEFAULT_TOOLBOX } from "../../workers/contract/toolboxes/toolbox-handles.ts";
import { useAutosave } from "../ui/forms/submit.ts";
import { invalidate } from "./cache.ts";
import { callApi } from "./client.ts";
import { getAllPages } from "./pagination.ts";
import { useUser } from "./session.ts";
import { useToolboxes, useToolboxId } from "./toolboxes.ts";

/** Loads the servers of the toolbox in view. It has no data while nobody is signed in, or if that toolbox is gone. */
export function useToolbox(): UseQueryResult<Binding[]> {
  const toolbox = useToolboxId();
  const { data: toolboxes, isError } = useToolboxes();
  const mayExist = toolbox === DEFAULT_TOOLBOX || (toolboxes?.some(({ id }) => id === toolbox) ?? isError);
  return useQuery({
    queryKey: ["/toolbox", toolbox],
    queryFn: () => getAllPages("GET /toolboxes/{toolbox}/servers", { params: { toolbox } }),
    enabled: Boolean(useUser()) && mayExist,
  });
}

export function useBinding(slug: string): Binding | undefined {
  return useToolbox().data?.find((binding) => binding.server === slug);
}

/** Changes a server's binding, and adds the server to the toolbox if it is not there yet. */
export async function changeToolboxItem(toolbox: string, slug: string, changes: ItemChanges): Promise<Binding> {
  const item = await callApi("PUT /toolboxes/{toolbox}/servers/{slug}", { params: { toolbox, slug }, body: changes });
  await invalidate("/toolbox");
  return item;
}

/** Returns the binding as it will be once the changes are stored. */
function applyItemChanges(binding: Binding, { enabled, approval, credential, tools }: ItemChanges): Binding {
  const rules = Object.entries({ ...binding.tools, ...tools }).flatMap(([name, rule]) => (rule ? [[name, rule]] : []));
  return {
    ...binding,
    enabled: enabled ?? binding.enabled,
    approval: approval ?? binding.approval,
    credential: credential ?? binding.credential,
    tools: Object.fromEntries(rules),
  };
}

/** Returns a binding with the changes that are still being saved, and a function that saves another. */
export function useEditableBinding(stored: Binding): [Binding, (changes: ItemChanges) => void] {
  const toolbox = useToolboxId();
  return useAutosave(stored, applyItemChanges, (changes) => changeToolboxItem(toolbox, stored.server, changes));
}

export async function removeToolboxItem(toolbox: string, slug: string): Promise<void> {
  await callApi("DELETE /toolboxes/{toolbox}/servers/{slug}", { params: { toolbox, slug } });
  await invalidate("/toolbox");
}
