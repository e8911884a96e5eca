import type { Content } from "../../workers/contract/chat/records.ts";
import type { Tool } from "../../workers/contract/protocol/mcp.ts";
import type {
  Model,
  ModelAnswer,
  ModelEvent,
  ModelMessage,
  ModelRequest,
  OfferedTool,
} from "../../workers/models/types.ts";

/** A PNG of one transparent pixel, in base64. */
export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

export const ADD_TOOL = offeredTool("math", {
  name: "add",
  description: "Adds two numbers",
  inputSchema: { type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a", "b"] },
});

export function offeredTool(server: string, tool: Pick<Tool, "name"> & Partial<Tool>): OfferedTool {
  return { server, tool: { inputSchema: { type: "object" }, ...tool } };
}

export function userMessage(text: string, ...more: Content[]): ModelMessage {
  return { role: "user", content: [{ type: "text", text }, ...more], model: null, replay: null };
}

export function assistantMessage(...content: Content[]): ModelMessage {
  return { role: "assistant", content, model: "compatible:another", replay: null };
}

export function toolCallPart(callId: string, input = { a: 1, b: 2 }): Content {
  return { type: "tool_call", callId, server: "math", tool: "add", arguments: input };
}

export function toolResultMessage(callId: string, text: string, more = {}): ModelMessage {
  const content: Content = {
    type: "tool_result",
    callId,
    isError: false,
    content: [{ type: "text", text }],
    durationMs: 1,
    ...more,
  };
  return { role: "tool", content: [content], model: null, replay: null };
}

/** Builds the records that a host would store for an answer whose tool calls all returned `text`. */
export function recordsOf(model: Model, { content, replay }: ModelAnswer, text: string, more = {}): ModelMessage[] {
  const results = content.flatMap((part) =>
    part.type === "tool_call" ? toolResultMessage(part.callId, text, more) : [],
  );
  return [{ role: "assistant", content, model: model.id, replay }, ...results];
}

/** Sends the model one request, and returns its answer with the events that were reported on the way. */
export async function askModel(model: Model, request: Partial<ModelRequest> = {}) {
  const events: ModelEvent[] = [];
  const answer = await model.ask({
    system: "Be brief.",
    messages: [userMessage("Hello")],
    hasOlder: false,
    tools: [ADD_TOOL],
    loadImage: (url) => (url.startsWith("/files/") ? PNG : null),
    signal: new AbortController().signal,
    ...request,
    onEvent(event) {
      events.push(event);
      request.onEvent?.(event);
    },
  });
  const live = events.slice(events.findLastIndex(({ type }) => type === "discard") + 1);
  const streamed = (kind: string) =>
    live.map((event) => (event.type === "delta" && event.kind === kind ? event.text : "")).join("");
  return {
    ...answer,
    events,
    text: streamed("text"),
    reasoning: streamed("reasoning"),
    calls: answer.content.filter((part) => part.type === "tool_call"),
    notices: events.filter((event) => event.type === "notice"),
    exchanges: events.flatMap((event) => (event.type === "exchange" ? event.exchange : [])),
  };
}
