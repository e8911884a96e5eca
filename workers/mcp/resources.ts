import { ReadResourceResult, Resource, type ResourceList, ResourceTemplate } from "../contract/resources.ts";
import { type BrowseOptions, browse, browseList } from "./browse.ts";
import { parseLeniently } from "./lenient.ts";
import type { Endpoint, RequestOutcome } from "./types.ts";

export function listResources(endpoint: Endpoint, options: BrowseOptions): Promise<RequestOutcome<ResourceList>> {
  return browse(endpoint, options, async (send) => {
    const [resources, templates] = await Promise.all([
      browseList(send, { method: "resources/list", field: "resources", item: Resource }),
      browseList(send, { method: "resources/templates/list", field: "resourceTemplates", item: ResourceTemplate }),
    ]);
    return {
      resources: resources.items,
      templates: templates.items,
      truncated: resources.truncated || templates.truncated,
    };
  });
}

export function readResource(
  endpoint: Endpoint,
  uri: string,
  options: BrowseOptions,
): Promise<RequestOutcome<ReadResourceResult>> {
  return browse(
    endpoint,
    options,
    async (send) => parseLeniently(ReadResourceResult, await send("resources/read", { uri })) ?? { contents: [] },
  );
}
