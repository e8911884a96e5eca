import { createAnthropic } from "@ai-sdk/anthropic";
import { getModelCapabilities } from "@ai-sdk/anthropic/internal";
import type { Driver, DriverConfig } from "./driver.ts";
import { streamWithSdk } from "./sdk.ts";

/**
 * A thinking block is bound to the whole prompt before it, which changes when a server is toggled or the history is
 * trimmed. These options ask Anthropic to drop such a block instead of rejecting the request.
 */
const THINKING = { type: "adaptive", display: "summarized", blockBinding: { prefixMismatchBehavior: "drop_block" } };

export function createAnthropicDriver({
  model,
  apiKey = "",
  baseUrl = "https://api.anthropic.com/v1",
}: DriverConfig): Driver {
  const { supportsAdaptiveThinking, maxOutputTokens } = getModelCapabilities(model);
  return {
    imagesInResults: true,
    stream(call) {
      const thinks = supportsAdaptiveThinking && call.reasoning;
      return streamWithSdk(createAnthropic({ apiKey, baseURL: baseUrl, fetch: call.fetch })(model), call, {
        maxOutputTokens: Math.min(call.outputTokens, maxOutputTokens),
        providerOptions: { anthropic: { cacheControl: { type: "ephemeral" }, ...(thinks && { thinking: THINKING }) } },
      });
    },
  };
}
