import { isJsonObject } from "../contract/json.ts";
import { type FilledPrompt, Prompt, type PromptList, type PromptRequest } from "../contract/resources.ts";
import { type BrowseOptions, browse, browseList } from "./browse.ts";
import { MAX_ITEMS } from "./lenient.ts";
import { toContent } from "./results.ts";
import type { Endpoint, RequestOutcome } from "./types.ts";

export function listPrompts(endpoint: Endpoint, options: BrowseOptions): Promise<RequestOutcome<PromptList>> {
  return browse(endpoint, options, async (send) => {
    const { items, truncated } = await browseList(send, { method: "prompts/list", field: "prompts", item: Prompt });
    return { prompts: items, truncated };
  });
}

export function getPrompt(
  endpoint: Endpoint,
  prompt: PromptRequest,
  options: BrowseOptions,
): Promise<RequestOutcome<FilledPrompt>> {
  return browse(endpoint, options, async (send): Promise<FilledPrompt> => {
    const { description, messages } = await send("prompts/get", { name: prompt.name, arguments: prompt.arguments });
    const listed = Array.isArray(messages) ? messages.slice(0, MAX_ITEMS).filter(isJsonObject) : [];
    return {
      ...(typeof description === "string" && { description }),
      messages: listed.flatMap(({ role, content }) =>
        // The specification allows one content block, but some servers send a list.
        toContent(Array.isArray(content) ? content.slice(0, 10) : content).map((block) => ({
          role: role === "assistant" ? role : "user",
          content: block,
        })),
      ),
    };
  });
}
