import { createOpenAI } from "@ai-sdk/openai";
import type { Driver, DriverConfig } from "./driver.ts";
import { streamWithSdk } from "./sdk.ts";

/** OpenAI refuses a lower limit. */
const MIN_OUTPUT_TOKENS = 16;

/**
 * Creates a driver for OpenAI's Responses API. Nothing is stored at OpenAI, so reasoning arrives encrypted and is sent
 * back with later requests.
 */
export function createOpenAiDriver({
  model,
  apiKey = "",
  baseUrl = "https://api.openai.com/v1",
}: DriverConfig): Driver {
  return {
    imagesInResults: true,
    stream(call) {
      const provider = createOpenAI({ apiKey, baseURL: baseUrl, fetch: call.fetch });
      const tools = call.tools.map((tool) => ({ ...tool, strict: false }));
      return streamWithSdk(
        provider.responses(model),
        { ...call, tools },
        {
          ...(call.limitsOutput && { maxOutputTokens: Math.max(call.outputTokens, MIN_OUTPUT_TOKENS) }),
          providerOptions: { openai: { store: false, ...(call.reasoning && { reasoningSummary: "auto" }) } },
        },
      );
    },
  };
}
