import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import type { Usage } from "../../contract/records.ts";
import { readerOf } from "../../platform/fetch.ts";
import { hasTooManyValues, isObject, nestsTooDeep } from "../../platform/json.ts";
import { gatherCalls } from "./chat-calls.ts";
import type { Finish, Part } from "./driver.ts";
import { separateThoughts } from "./think-tags.ts";

const MAX_EVENT_CHARACTERS = 4 * 1024 * 1024;
/** A shorter event cannot nest deep enough to do harm, and the deltas of an answer are spared the scan. */
const UNSCANNED_CHARACTERS = 1000;

const ChatUsage = z.object({ prompt_tokens: z.number().nonnegative(), completion_tokens: z.number().nonnegative() });

/**
 * Reads a Chat Completions answer, streamed or whole. Text deltas are the hot path of every turn, so they pass
 * through one parser and no stream or schema.
 */
export async function readChat(response: Response, onPart: (part: Part) => void): Promise<void> {
  const calls = gatherCalls(onPart);
  let finish: Finish | null = null;
  let usage: Usage | null = null;

  function say(type: "text-delta" | "reasoning-delta", delta: unknown): void {
    if (typeof delta === "string" && delta !== "") onPart({ type, id: "", delta });
  }

  const content = separateThoughts(say);

  function readDelta(delta: JsonObject): void {
    say("reasoning-delta", delta.reasoning_content || delta.reasoning);
    // Workers AI's own format has `response`, and sends a token that is a numeral as a number.
    const text = delta.content || delta.refusal || delta.response;
    if (typeof text === "string" || typeof text === "number") content.write(`${text}`);
    if (Array.isArray(delta.content)) {
      for (const part of delta.content.filter(isObject)) {
        say("text-delta", part.text);
        for (const thought of [part.thinking].flat().filter(isObject)) say("reasoning-delta", thought.text);
      }
    }
    if (Array.isArray(delta.tool_calls)) for (const piece of delta.tool_calls) calls.add(piece);
  }

  function readChunk(chunk: unknown): void {
    if (!isObject(chunk)) return;
    if (chunk.error) throw chunk.error;
    const choice: unknown = Array.isArray(chunk.choices) ? chunk.choices[0] : chunk;
    if (isObject(choice)) {
      const delta = choice.delta ?? choice.message ?? choice;
      if (isObject(delta)) readDelta(delta);
      if (choice.finish_reason) finish = finishOf(choice.finish_reason);
    }
    const counted = chunk.usage ? ChatUsage.safeParse(chunk.usage).data : undefined;
    if (counted && counted.prompt_tokens + counted.completion_tokens > 0) {
      usage = { inputTokens: counted.prompt_tokens, outputTokens: counted.completion_tokens };
    }
  }

  const done = await readChunks(response, readChunk);
  content.end();
  if (!finish && !done) return;

  calls.end();
  onPart({ type: "finish", reason: finish ?? "stop", usage });
}

/** Resolves to whether the server marked the end. */
async function readChunks(response: Response, onChunk: (chunk: unknown) => void): Promise<boolean> {
  const isWhole = response.headers.get("content-type")?.includes("application/json") ?? false;
  const decoder = new TextDecoder();
  let done = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARACTERS,
    onEvent({ data }) {
      if (data === "[DONE]") done = true;
      else if (data !== "") onChunk(parseEvent(data));
    },
  });

  // An answer that comes whole is read as one event, under the same limit.
  if (isWhole) parser.feed("data: ");
  const reader = readerOf(response);
  try {
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      const text = decoder.decode(chunk.value, { stream: true });
      parser.feed(isWhole ? text.replace(/[\r\n]/g, " ") : text);
      if (done) return true;
    }
  } finally {
    reader?.cancel().catch(() => {});
  }
  parser.feed("\n\n");
  return done || isWhole;
}

function parseEvent(data: string): unknown {
  if (data.length > UNSCANNED_CHARACTERS && (nestsTooDeep(data) || hasTooManyValues(data))) {
    throw new Error("It holds JSON that nests too deep or has too many values.");
  }
  return JSON.parse(data);
}

function finishOf(reason: unknown): Finish {
  if (reason === "error") throw new Error("The provider ended the answer with an error.");
  if (reason === "length" || reason === "model_length") return "length";
  return reason === "content_filter" ? "filtered" : "stop";
}
