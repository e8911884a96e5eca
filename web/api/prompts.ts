import { queryOptions, useQuery } from "@tanstack/react-query";
import type { CompletionRequest, FilledPrompt, PromptRequest } from "../../workers/contract/protocol/resources.ts";
import { type Submit, useSubmit } from "../ui/forms/submit.ts";
import { callApi } from "./client.ts";
import { useToolboxId } from "./toolboxes.ts";

// Each of these may contact the MCP server, so none is repeated when the window gains focus.

export function promptsQuery(toolbox: string, slug: string) {
  return queryOptions({
    queryKey: ["prompts", slug, toolbox],
    queryFn: () => callApi("GET /toolboxes/{toolbox}/servers/{slug}/prompts", { params: { toolbox, slug } }),
    refetchOnWindowFocus: false,
  });
}

export function resourcesQuery(toolbox: string, slug: string) {
  return queryOptions({
    queryKey: ["resources", slug, toolbox],
    queryFn: () => callApi("GET /toolboxes/{toolbox}/servers/{slug}/resources", { params: { toolbox, slug } }),
    refetchOnWindowFocus: false,
  });
}

export function useFillPrompt(slug: string): Submit<FilledPrompt, PromptRequest> {
  const toolbox = useToolboxId();
  return useSubmit({
    mutationFn: (body) =>
      callApi("POST /toolboxes/{toolbox}/servers/{slug}/prompts/get", { params: { toolbox, slug }, body }),
  });
}

/** Returns the values that a server suggests. A failure gives none, since the field can be filled in without them. */
export function useCompletions(slug: string, body: CompletionRequest, enabled: boolean): string[] {
  const toolbox = useToolboxId();
  const { data } = useQuery({
    queryKey: ["completions", slug, toolbox, body],
    queryFn: () => callApi("POST /toolboxes/{toolbox}/servers/{slug}/completions", { params: { toolbox, slug }, body }),
    // The last suggestions stay until the next arrive, so that the form does not jump with each key.
    placeholderData: (previous) => previous,
    refetchOnWindowFocus: false,
    retry: false,
    enabled,
  });
  return enabled ? (data?.values ?? []) : [];
}
