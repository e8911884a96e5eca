import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createParser } from "eventsource-parser";
import { bodyReaderOf, type Fetch } from "../../platform/outbound/fetch.ts";
import { withArgumentsAsText } from "./call-arguments.ts";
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
      const fetch: Fetch = async (url, init) => keepDigitsOfCalls(await call.fetch(url, init));
      const provider = createGoogleGenerativeAI({ apiKey, baseURL: baseUrl, fetch });
      return streamWithSdk(provider(model), call, {
        ...(call.limitsOutput && { maxOutputTokens: call.outputTokens }),
        providerOptions: { google: thinks && call.reasoning ? { thinkingConfig: { includeThoughts: true } } : {} },
      });
    },
  };
}

/** Gemini sends a call's arguments as an object, whose numbers the SDK would round. It also takes them as text. */
function keepDigitsOfCalls(response: Response): Response {
  const reader = bodyReaderOf(response);
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  const events: string[] = [];
  const parser = createParser({
    onEvent: ({ data }) => events.push(/"args"\s*:\s*\{/.test(data) ? withArgumentsAsText(data, "args") : data),
  });
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      while (events.length === 0) {
        const chunk = await reader?.read();
        if (!chunk?.value) return controller.close();
        parser.feed(decoder.decode(chunk.value, { stream: true }));
      }
      const frames = events.splice(0).map((data) => `data: ${data.replaceAll("\n", " ")}\n\n`);
      controller.enqueue(encoder.encode(frames.join("")));
    },
    cancel: () => reader?.cancel(),
  });
  return new Response(body, response);
}
