import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { FilledPrompt, PromptList, PromptRequest } from "../../workers/contract/resources.ts";
import { type Submit, useSubmit } from "../ui/forms/submit.ts";
import { callApi } from "./client.ts";

/** Lists a server's prompts. Each fetch contacts the MCP server, so it is not repeated when the window gains focus. */
export function usePrompts(slug: string): UseQueryResult<PromptList> {
  return useQuery({
    queryKey: ["prompts", slug],
    queryFn: () => callApi("GET /toolbox/{slug}/prompts", { params: { slug } }),
    refetchOnWindowFocus: false,
  });
}

export function useFillPrompt(slug: string): Submit<FilledPrompt, PromptRequest> {
  return useSubmit({ mutationFn: (body) => callApi("POST /toolbox/{slug}/prompts/get", { params: { slug }, body }) });
}
