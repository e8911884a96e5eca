import { buildChatRequest } from "./chat-completions/request.ts";
import { readChatResponse } from "./chat-completions/response.ts";
import type { Driver, DriverConfig } from "./driver.ts";

/** Creates a driver for the Chat Completions API, as Ollama, llama.cpp, vLLM and OpenRouter implement it. */
export function createCompatibleDriver({ model, apiKey, baseUrl = "" }: DriverConfig): Driver {
  return {
    imagesInResults: false,
    async stream(call) {
      const url = new URL(baseUrl);
      url.pathname = `${url.pathname.replace(/\/$/, "")}/chat/completions`;
      const response = await call.fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
        body: JSON.stringify({
          model,
          ...buildChatRequest(call, "reasoning_content"),
          ...(call.limitsOutput && { max_tokens: call.outputTokens }),
          ...(call.streamOptions && { stream_options: { include_usage: true } }),
        }),
        signal: call.signal,
      });
      await readChatResponse(response, call.onPart);
    },
  };
}
