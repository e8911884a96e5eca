import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Usage } from "../../../contract/chat/records.ts";
import type { JsonObject } from "../../../contract/common.ts";
import { isJsonObject } from "../../../contract/json.ts";
import { hasTooManyValues, nestsTooDeep } from "../../../platform/json.ts";
import { bodyReaderOf } from "../../../platform/outbound/fetch.ts";
import { withArgumentsAsText } from "../call-arguments.ts";
import type { FinishReason, ModelStreamPart } from "../driver.ts";
import { createReasoningReader, toToken } from "./reasoning.ts";
import { createThinkTagSplitter } from "./think-tags.ts";
import { createToolCallAssembler } from "./tool-calls.ts";

const MAX_EVENT_CHARACTERS = 4 * 1024 * 1024;
/**
 * Events up to this length are not scanned for excessive JSON. They cannot nest deeply enough to do harm, and this
 * spares ordinary deltas the cost.
 */
const MAX_UNSCANNED_CHARACTERS = 1000;

const ChatUsage = z.object({ prompt_tokens: z.number().nonnegative(), completion_tokens: z.number().nonnegative() });

/**
 * Reads a Chat Completions answer, streamed or not. Text deltas are the hot path of every turn, so they pass through
 * one SSE parser and through no transform stream or zod schema.
 */
export async function readChatResponse(response: Response, onPart: (part: ModelStreamPart) => void): Promise<void> {
  const calls = createToolCallAssembler(onPart);
  let finish: FinishReason | null = null;
  let providerReason: string | undefined;
  let usage: Usage | null = null;
  let hasReasoning = false;

  function emitDelta(type: "text-delta" | "reasoning-delta", delta: string): void {
    if (delta === "") return;
    hasReasoning ||= type === "reasoning-delta";
    onPart({ type, id: "", delta });
  }

  const reasoning = createReasoningReader();
  const content = createThinkTagSplitter({
    emit: emitDelta,
    withdrawText: () => onPart({ type: "text-withdrawn" }),
    hasReasoning: () => hasReasoning,
  });

  function readDelta(delta: JsonObject): void {
    emitDelta("reasoning-delta", reasoning.read(delta));
    // Workers AI's own format has `response`.
    const text = toToken(delta.content) || toToken(delta.refusal) || toToken(delta.response);
    if (text) content.write(text);
    if (Array.isArray(delta.content)) {
      for (const part of delta.content.filter(isJsonObject)) {
        emitDelta("text-delta", toToken(part.text));
        for (const thought of [part.thinking].flat().filter(isJsonObject))
          emitDelta("reasoning-delta", toToken(thought.text));
      }
    }
    if (Array.isArray(delta.tool_calls)) calls.add(delta.tool_calls);
  }

  function readChunk(chunk: unknown): void {
    if (!isJsonObject(chunk)) return;
    if (chunk.error) throw chunk.error;
    const choice: unknown = Array.isArray(chunk.choices) ? chunk.choices[0] : chunk;
    if (isJsonObject(choice)) {
      const delta = choice.delta ?? choice.message ?? choice;
      if (isJsonObject(delta)) readDelta(delta);
      if (choice.finish_reason) finish = toFinishReason(choice.finish_reason);
      if (typeof choice.finish_reason === "string") providerReason = choice.finish_reason || providerReason;
    }
    const reported = chunk.usage ? ChatUsage.safeParse(chunk.usage).data : undefined;
    if (reported && reported.prompt_tokens + reported.completion_tokens > 0) {
      usage = { inputTokens: reported.prompt_tokens, outputTokens: reported.completion_tokens };
    }
  }

  const done = await readChunks(response, readChunk);
  content.end();
  if (!finish && !done) return;

  const form = reasoning.form();
  if (form) onPart({ type: "reasoning-end", id: "", providerMetadata: { chat: form } });
  calls.end();
  onPart({ type: "finish", reason: finish ?? "stop", providerReason, usage });
}

/** Passes on each JSON chunk of the response, and resolves to whether the server marked the end of the answer. */
async function readChunks(response: Response, onChunk: (chunk: unknown) => void): Promise<boolean> {
  const isUnstreamed = response.headers.get("content-type")?.includes("application/json") ?? false;
  const decoder = new TextDecoder();
  let done = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARACTERS,
    onEvent({ data }) {
      if (data === "[DONE]") done = true;
      else if (data !== "") onChunk(parseEvent(data));
    },
  });

  // An answer that is not streamed is read as one event, so that the same size limit applies.
  if (isUnstreamed) parser.feed("data: ");
  const reader = bodyReaderOf(response);
  try {
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      const text = decoder.decode(chunk.value, { stream: true });
      parser.feed(isUnstreamed ? text.replace(/[\r\n]/g, " ") : text);
      if (done) return true;
    }
  } finally {
    reader?.cancel().catch(() => {});
  }
  parser.feed("\n\n");
  return done || isUnstreamed;
}

function parseEvent(data: string): unknown {
  if (data.length > MAX_UNSCANNED_CHARACTERS && (nestsTooDeep(data) || hasTooManyValues(data))) {
    throw new Error("It holds JSON that nests too deep or has too many values.");
  }
  // Arguments should be text, but Workers AI's older models and some servers send an object.
  return JSON.parse(/"arguments"\s*:\s*\{/.test(data) ? withArgumentsAsText(data, "arguments") : data);
}

function toFinishReason(reason: unknown): FinishReason {
  // vLLM says "abort", and DeepSeek "insufficient_system_resource".
  if (reason === "error" || reason === "abort" || reason === "insufficient_system_resource") return "failed";
  if (reason === "length" || reason === "model_length") return "length";
  return reason === "content_filter" ? "filtered" : "stop";
}
