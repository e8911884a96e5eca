import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Binding, BindingChanges } from "../../workers/contract/toolbox.ts";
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
export async function changeToolboxItem(slug: string, changes: BindingChanges): Promise<void> {
  await callApi("PUT /toolbox/{slug}", { params: { slug }, body: changes });
  await invalidate("/toolbox");
}

export async function removeToolboxItem(slug: string): Promise<void> {
  await callApi("DELETE /toolbox/{slug}", { params: { slug } });
  await invalidate("/toolbox");
}
