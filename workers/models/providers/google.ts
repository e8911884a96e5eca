import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { Driver, DriverConfig } from "./driver.ts";
import { streamWithSdk } from "./sdk.ts";

/**
 * Creates a driver for the Gemini API. Calls in the history need no thought signature, because the SDK marks those
 * without one as not made by Gemini.
 */
export function createGoogleDriver({ model, apiKey = "", baseUrl }: DriverConfig): Driver {
  const thinks = /^gemini-(?!1|2\.0)/.test(model);
  return {
    imagesInResults: true,
    stream(call) {
      const provider = createGoogleGenerativeAI({ apiKey, baseURL: baseUrl, fetch: call.fetch });
      return streamWithSdk(provider(model), call, {
        providerOptions: { google: thinks && call.reasoning ? { thinkingConfig: { includeThoughts: true } } : {} },
      });
    },
  };
}
