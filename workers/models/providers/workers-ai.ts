import { parseJson } from "../../contract/json.ts";
import { buildChatRequest } from "./chat-completions/request.ts";
import { readChatResponse } from "./chat-completions/response.ts";
import type { Driver, DriverConfig } from "./driver.ts";

/** A limit is always sent, because without `max_tokens` the older models stop after 256 tokens. */
const MAX_OUTPUT_TOKENS = 8192;

/**
 * Creates a driver that speaks Chat Completions over the Workers AI binding. The binding is wrapped as a `fetch`, so
 * that it is traced and fails like the other providers.
 */
export function createWorkersAiDriver({ model, ai }: DriverConfig): Driver {
  return {
    imagesInResults: false,
    async transport(_url, init) {
      if (!ai) return new Response("The Worker has no AI binding.", { status: 400 });
      const signal = init?.signal ?? undefined;
      try {
        // Without `returnRawResponse`, a failure is thrown with no status, and nothing shows whether it will pass.
        return await ai.run(model, parseJson(String(init?.body)), { signal, returnRawResponse: true });
      } catch (error) {
        signal?.throwIfAborted();
        return new Response(error instanceof Error ? error.message : String(error), { status: 500 });
      }
    },
    async stream(call) {
      const inputs = {
        ...buildChatRequest(call, "reasoning"),
        max_tokens: Math.min(call.outputTokens, MAX_OUTPUT_TOKENS),
      };
      const init = { method: "POST", body: JSON.stringify(inputs), signal: call.signal };
      await readChatResponse(await call.fetch(`workers-ai:${model}`, init), call.onPart);
    },
  };
}
