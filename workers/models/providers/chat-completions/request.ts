import type { LanguageModelV4FilePart, LanguageModelV4Message, LanguageModelV4TextPart } from "@ai-sdk/provider";
import type { JsonObject } from "../../../contract/common.ts";
import type { DriverRequest } from "../driver.ts";
import { ReasoningForm } from "./reasoning.ts";

/**
 * Builds the body of a streamed Chat Completions request. Servers differ in the field in which they expect earlier
 * reasoning. It goes back in the form in which it came, or else in `reasoningField`.
 */
export function buildChatRequest(
  { prompt, tools }: DriverRequest,
  reasoningField: "reasoning" | "reasoning_content",
): JsonObject {
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  return {
    messages: prompt.flatMap((message) => toChatMessages(message, reasoningField)),
    ...(functions.length > 0 && { tools: functions }),
    stream: true,
  };
}

function toChatMessages({ role, content }: LanguageModelV4Message, reasoningField: string): JsonObject[] {
  switch (role) {
    case "system":
      return [{ role, content }];
    case "user": {
      // Some servers take a list of parts only for a model that sees images.
      const texts = content.flatMap((part) => (part.type === "text" ? part.text : []));
      return [{ role, content: texts.length === content.length ? texts.join("\n\n") : content.map(toUserPart) }];
    }
    case "assistant": {
      const joinText = (type: "text" | "reasoning") =>
        content.map((part) => (part.type === type ? part.text : "")).join("");
      const calls = content
        .filter((part) => part.type === "tool-call")
        .map(({ toolCallId, toolName, input, providerOptions }) => ({
          id: toolCallId,
          type: "function",
          function: { name: toolName, arguments: JSON.stringify(input) },
          ...providerOptions?.chat,
        }));
      const forms = content.flatMap(({ type, providerOptions }) =>
        type === "reasoning" ? ReasoningForm.parse(providerOptions?.chat ?? {}) : [],
      );
      const details = forms.flatMap((form) => form.details ?? []);
      const fields = forms.find((form) => form.fields)?.fields ?? [reasoningField];
      return [
        {
          role,
          content: joinText("text"),
          ...Object.fromEntries(fields.map((field) => [field, joinText("reasoning") || undefined])),
          reasoning_details: details.length > 0 ? details : undefined,
          tool_calls: calls.length > 0 ? calls : undefined,
        },
      ];
    }
    case "tool":
      return content
        .filter((part) => part.type === "tool-result")
        .map(({ toolCallId, output }) => ({
          role,
          tool_call_id: toolCallId,
          content: "value" in output ? output.value : "",
        }));
  }
}

function toUserPart(part: LanguageModelV4TextPart | LanguageModelV4FilePart): JsonObject {
  if (part.type === "text") return { type: "text", text: part.text };
  const data = part.data.type === "data" ? part.data.data : "";
  return { type: "image_url", image_url: { url: `data:${part.mediaType};base64,${data}` } };
}
