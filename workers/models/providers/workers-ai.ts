import { parseJson } from "../../contract/json.ts";
import { buildChatRequest } from "./chat-request.ts";
import { readChatResponse } from "./chat-stream.ts";
import type { Driver, DriverConfig } from "./driver.ts";

/** A limit is always sent, because without `max_tokens` the older models stop after 256 tokens. */
const MAX_OUTPUT_TOKENS = 8192;

/**
 * The binding throws errors whose message starts with a code, and this gives each code's HTTP status. A code that is
 * not listed means a bad request.
 */
const STATUS_BY_CODE = new Map(
  Object.entries({
    403: [3023, 3041, 5016, 5018],
    404: [3042, 5007],
    413: [3006],
    429: [3036, 3040],
    503: [3007, 3043, 3046],
  }).flatMap(([status, codes]) => codes.map((code) => [code, Number(status)] as const)),
);

/**
 * Creates a driver that speaks Chat Completions over the Workers AI binding. The binding is wrapped as a `fetch`, so
 * that it is traced and fails like the other providers.
 */
export function createWorkersAiDriver({ model, ai }: DriverConfig): Driver {
  return {
    imagesInResults: false,
    async transport(_url, init) {
      try {
        if (!ai) throw new Error("The Worker has no AI binding.");
        const output = await ai.run(model, parseJson(String(init?.body)), { signal: init?.signal ?? undefined });
        return output instanceof ReadableStream ? new Response(output) : Response.json(output);
      } catch (error) {
        init?.signal?.throwIfAborted();
        const message = error instanceof Error ? error.message : String(error);
        const status = STATUS_BY_CODE.get(Number(/\b(\d{4}):/.exec(message)?.[1]));
        return Response.json(
          { error: { message } },
          { status: status ?? (/network|internal/i.test(message) ? 500 : 400) },
        );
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
