import { useQueries } from "@tanstack/react-query";
import type { Prompt, ResourceList } from "../../../../workers/contract/protocol/resources.ts";
import { useToolbox } from "../../../api/bindings.ts";
import { promptsQuery, resourcesQuery } from "../../../api/prompts.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import type { ChatControls } from "../use-chat.ts";

export type OfferKind = "prompts" | "resources";

/** A prompt, a resource or a resource template of one of the dialogue's servers. */
export type Offer = { server: string } & (
  | ({ type: "prompt" } & Prompt)
  | ({ type: "resource" } & ResourceList["resources"][number])
  | ({ type: "template"; uri: string } & ResourceList["templates"][number])
);

export interface Offers {
  items: Offer[];
  isLoading: boolean;
  failures: { server: string; error: Error }[];
}

/** How long a list is reused while the user types. */
const FRESH_FOR_MS = 30_000;

/** Returns the slugs of the dialogue's servers that have prompts, and of those that have resources. */
export function useOfferingServers({ servers: named }: ChatControls): Record<OfferKind, string[]> {
  const toolbox = useToolbox().data;
  const slugs = named ?? toolbox?.flatMap(({ server, enabled }) => (enabled ? server : [])) ?? [];
  const offering = (kind: OfferKind): string[] =>
    slugs.filter((slug) => {
      const item = toolbox?.find(({ server }) => server === slug);
      // Of a server outside the toolbox, only asking will tell.
      return item ? item.offers[kind] && !item.unavailable : toolbox !== undefined;
    });
  return { prompts: offering("prompts"), resources: offering("resources") };
}

/** Lists the prompts of some servers, and the resources and templates of others. */
export function useOffers({ prompts = [], resources = [] }: Partial<Record<OfferKind, string[]>>): Offers {
  const toolbox = useToolboxId();
  const reuse = { staleTime: FRESH_FOR_MS, retry: false };
  const promptLists = useQueries({
    queries: prompts.map((server) => ({ ...promptsQuery(toolbox, server), ...reuse })),
  });
  const resourceLists = useQueries({
    queries: resources.map((server) => ({ ...resourcesQuery(toolbox, server), ...reuse })),
  });
  const items = [
    ...prompts.flatMap(
      (server, at) => promptLists[at]?.data?.prompts.map((each): Offer => ({ ...each, type: "prompt", server })) ?? [],
    ),
    ...resources.flatMap((server, at) => {
      const { resources: fixed = [], templates = [] } = resourceLists[at]?.data ?? {};
      return [
        ...templates.map((each): Offer => ({ ...each, type: "template", server, uri: each.uriTemplate })),
        ...fixed.map((each): Offer => ({ ...each, type: "resource", server })),
      ];
    }),
  ];
  const lists = [...promptLists, ...resourceLists];
  const failures = [...prompts, ...resources].flatMap((server, at) => {
    const error = lists[at]?.error;
    return error ? { server, error } : [];
  });
  return { items, isLoading: lists.some(({ isPending }) => isPending), failures };
}
