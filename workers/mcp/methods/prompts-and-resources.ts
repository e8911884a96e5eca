import type { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import type { Problem } from "../../contract/errors.ts";
import { isJsonObject } from "../../contract/json.ts";
import {
  Completion,
  type CompletionRequest,
  type FilledPrompt,
  Prompt,
  type PromptList,
  type PromptRequest,
  ReadResourceResult,
  Resource,
  type ResourceList,
  ResourceTemplate,
} from "../../contract/protocol/resources.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { MAX_ITEMS, parseLeniently } from "../lenient.ts";
import type { Requester, RequestOutcome } from "../types.ts";
import { RPC_CODES } from "../wire/messages.ts";
import { requestAnsweringRoots } from "./continuation.ts";
import { readList } from "./lists.ts";
import { toContent } from "./results.ts";

// These functions shape a server's prompts and resources for the HTTP API. A failure is thrown as an `ApiError`.

type Refusal = { kind: "denied"; problem: Problem };

/** The most values that MCP allows in one completion. */
const MAX_COMPLETIONS = 100;

export async function listPrompts(request: Requester<Refusal>): Promise<PromptList> {
  const { items, truncated } = await listItems(request, "prompts/list", "prompts", Prompt);
  return { prompts: items, truncated };
}

export async function getPrompt(request: Requester<Refusal>, prompt: PromptRequest): Promise<FilledPrompt> {
  const outcome = await requestAnsweringRoots(request, "prompts/get", {
    name: prompt.name,
    arguments: prompt.arguments,
  });
  const { description, messages } = resultOf(outcome);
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
}

export async function listResources(request: Requester<Refusal>): Promise<ResourceList> {
  const [resources, templates] = await Promise.all([
    listItems(request, "resources/list", "resources", Resource),
    listItems(request, "resources/templates/list", "resourceTemplates", ResourceTemplate),
  ]);
  return {
    resources: resources.items,
    templates: templates.items,
    truncated: resources.truncated || templates.truncated,
  };
}

/** Whether the server lists a prompt, a resource or a resource template. If it lists none, any failure is thrown. */
export async function hasPromptsOrResources(request: Requester<Refusal>): Promise<boolean> {
  const outcomes = await Promise.allSettled([
    listPrompts(request).then(({ prompts }) => prompts.length),
    listResources(request).then(({ resources, templates }) => resources.length + templates.length),
  ]);
  if (outcomes.some((outcome) => outcome.status === "fulfilled" && outcome.value > 0)) return true;
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
  return false;
}

export async function readResource(request: Requester<Refusal>, uri: string): Promise<ReadResourceResult> {
  const outcome = await requestAnsweringRoots(request, "resources/read", { uri });
  return parseLeniently(ReadResourceResult, resultOf(outcome)) ?? { contents: [] };
}

/** Suggests values for an argument. A server that does not know the method suggests none. */
export async function completeArgument(request: Requester<Refusal>, params: CompletionRequest): Promise<Completion> {
  const { completion } = resultOrNothing(await request("completion/complete", params));
  const { values = [], total, hasMore } = parseLeniently(Completion, completion) ?? {};
  return { values: values.slice(0, MAX_COMPLETIONS), total, hasMore: values.length > MAX_COMPLETIONS || hasMore };
}

/** Reads the valid items of a paginated list. If the server does not know the method, the list is empty. */
async function listItems<Item>(
  request: Requester<Refusal>,
  method: string,
  field: string,
  schema: z.ZodType<Item>,
): Promise<{ items: Item[]; truncated: boolean }> {
  const {
    items,
    exceeded,
    repeats = false,
  } = await readList(field, async (params) => resultOrNothing(await request(method, params)));
  return {
    items: items.flatMap((item) => parseLeniently(schema, item) ?? []),
    truncated: repeats || exceeded !== undefined,
  };
}

function resultOrNothing(outcome: RequestOutcome | Refusal): JsonObject {
  return outcome.kind === "failure" && outcome.rpcError?.code === RPC_CODES.methodNotFound ? {} : resultOf(outcome);
}

export function resultOf(outcome: RequestOutcome | Refusal): JsonObject {
  if (outcome.kind !== "result") throw new ApiError(outcome.problem);
  if (outcome.result.resultType !== "input_required") return outcome.result;
  throw apiError("question_outside_call");
}
