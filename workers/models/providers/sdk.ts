import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4FinishReason,
  LanguageModelV4StreamPart,
} from "@ai-sdk/provider";
import type { DriverRequest, FinishReason, ModelStreamPart } from "./driver.ts";

/** Streams one answer from a model of the AI SDK. */
export async function streamWithSdk(
  model: LanguageModelV4,
  { prompt, tools, signal, onPart }: DriverRequest,
  options: Pick<LanguageModelV4CallOptions, "providerOptions" | "maxOutputTokens">,
): Promise<void> {
  const { stream } = await model.doStream({ ...options, prompt, tools, abortSignal: signal });
  for await (const part of stream) {
    const converted = part.type === "finish" ? toFinishPart(part) : part;
    if (converted) onPart(converted);
  }
}

/** Converts the SDK's `finish` part. Returns null if the SDK made that part up for a stream that was interrupted. */
function toFinishPart({
  finishReason,
  usage,
}: Extract<LanguageModelV4StreamPart, { type: "finish" }>): ModelStreamPart | null {
  const { unified, raw } = finishReason;
  if (unified === "interrupted" || (unified === "other" && raw === undefined)) return null;
  const inputTokens = usage.inputTokens.total;
  const outputTokens = usage.outputTokens.total ?? 0;
  return {
    type: "finish",
    reason: toFinishReason(finishReason),
    providerReason: raw,
    usage: inputTokens ? { inputTokens, outputTokens } : null,
  };
}

function toFinishReason({ unified, raw = "" }: LanguageModelV4FinishReason): FinishReason {
  if (unified === "stop" || unified === "tool-calls") return "stop";
  if (unified === "length") return "length";
  // The SDK reports as "other" each of Gemini's reasons that it does not know, and none of them is a whole answer.
  return unified === "content-filter" || /PROHIBITED|RECITATION/.test(raw) ? "filtered" : "failed";
}
