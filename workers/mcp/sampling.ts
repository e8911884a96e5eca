import { z } from "zod";
import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import { withDoubles } from "../contract/numbers.ts";
import { SamplingMessage, type SamplingRequest } from "../contract/protocol/mcp.ts";
import { explain } from "../contract/reasons/explain.ts";
import type { ClientAnswer } from "./types.ts";

/** The error code that the specification gives to a sampling request that the user has rejected. */
const USER_REJECTED = -1;

/** The sampling params that Madang acts on. A server's preferences, such as a model or a temperature, are dropped. */
const SamplingParams = z.object({
  messages: z
    .array(SamplingMessage)
    .min(1)
    .refine((messages) => messages.some(({ role }) => role === "user")),
  maxTokens: z.int().positive(),
  systemPrompt: z.string().nullish(),
  tools: z.tuple([]).nullish(),
});

/** Parses the params of `sampling/createMessage`. Returns null if they are too large, or hold audio or tools. */
export function toSamplingRequest(params: unknown): SamplingRequest | null {
  if (!isJsonObject(params) || JSON.stringify(params).length > LIMITS.samplingCharacters) return null;
  if (Array.isArray(params.messages) && params.messages.length > LIMITS.samplingMessages) return null;
  const { data } = SamplingParams.safeParse(withDoubles(params));
  if (!data) return null;
  const { messages, maxTokens, systemPrompt } = data;
  return { messages, maxTokens, ...(systemPrompt && { systemPrompt }) };
}

/** Explains why `toSamplingRequest` gave null. */
export function unsupportedSampling(): ReturnType<typeof explain<"sampling_unsupported">> {
  return explain("sampling_unsupported", {
    messages: LIMITS.samplingMessages,
    characters: LIMITS.samplingCharacters.toLocaleString("en"),
  });
}

/** Answers a pre-2026 server with the model's message, or says that the user declined if there is none. */
export function toSamplingAnswer(message: JsonObject | null): ClientAnswer {
  return message ? { result: message } : { error: { code: USER_REJECTED, message: "User rejected sampling request" } };
}
