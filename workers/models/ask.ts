import { sleep } from "../platform/waits.ts";
import { attemptModelRequest, type ModelClient } from "./attempt.ts";
import type { ModelRemedy } from "./failures.ts";
import { type ModelCapabilities, type PreparedModelRequest, prepareModelRequest } from "./prepare.ts";
import type { ModelAnswer, ModelRequest } from "./types.ts";

const MAX_RETRIES = 2;
const MAX_ADJUSTMENTS = 6;
const BACKOFF_MS = 500;
/** If a provider asks for a longer wait than this, the error is reported instead, so that the user can decide. */
const MAX_RETRY_AFTER_MS = 30_000;
const MIN_CONTEXT_TOKENS = 1000;

/**
 * Gets the model's answer for one step of a turn. Transient failures are retried after a wait. When the provider
 * rejects a feature or the prompt's length, the request is sent again with reduced capabilities.
 */
export async function askModel(client: ModelClient, original: ModelRequest): Promise<ModelAnswer> {
  const { signal, onEvent, reselectTools } = original;
  let request = original;
  let retries = 0;
  let adjustments = 0;
  let shownContext: number | undefined;

  while (!signal.aborted) {
    const prepared = prepareModelRequest(request, client);
    for (const notice of prepared.notices) {
      if (!client.sentNotices.has(notice.message)) onEvent(notice);
      client.sentNotices.add(notice.message);
    }

    const { builder, outcome } = await attemptModelRequest(client, prepared, request);
    const { usage } = builder;
    // A smaller context is reported only once it has proved to be the cure.
    if (shownContext && (outcome === "finished" || outcome === "full"))
      onEvent({ type: "context", tokens: shownContext });
    if (outcome === "finished") return { ...builder.complete(), usage };
    const partial = { content: builder.partialContent(), replay: null, refusals: {}, usage };
    if (outcome === "stopped") return { ...partial, end: "stopped" };
    if (outcome === "full") return { ...partial, end: "length" };

    const { error, remedy } = outcome;
    const waitMs = remedy?.kind === "wait" && retries < MAX_RETRIES ? retryDelayMs(retries++, remedy.afterMs) : null;
    const reduced =
      remedy && adjustments < MAX_ADJUSTMENTS ? reduceCapabilities(client.capabilities, remedy, prepared) : null;
    if (waitMs === null && !reduced) return { ...partial, end: error };

    if (partial.content.length > 0) onEvent({ type: "discard" });
    if (reduced) {
      client.capabilities = { ...client.capabilities, ...reduced };
      adjustments++;
      if (remedy?.kind === "shorten") {
        if (remedy.blamesContext) shownContext = reduced.contextTokens;
        request = { ...request, ...reselectTools?.() };
      }
    } else {
      onEvent({ type: "notice", stage: "retrying", message: `Trying again. ${error.message}` });
      await sleep(waitMs ?? 0, signal).catch(() => {});
    }
  }
  return { content: [], replay: null, refusals: {}, usage: null, end: "stopped" };
}

/** Returns the capabilities that `remedy` lowers, or null if lowering them would not change the request. */
function reduceCapabilities(
  capabilities: ModelCapabilities,
  remedy: ModelRemedy,
  sent: PreparedModelRequest,
): Partial<ModelCapabilities> | null {
  switch (remedy.kind) {
    case "wait":
      return null;
    case "noImages":
      return sent.images.length > 0 ? { images: false } : null;
    case "noTools":
      return sent.tools.size > 0 ? { tools: false } : null;
    case "noReasoning":
      return capabilities.reasoning ? { reasoning: false } : null;
    case "shorten": {
      const stated = remedy.contextTokens;
      // A stated size is tried first. If it was in force already, Madang's estimate of the prompt was too low.
      const contextTokens =
        stated && stated < capabilities.contextTokens
          ? stated
          : Math.min(stated ?? Math.floor(sent.inputTokens * 0.7), sent.inputTokens);
      return contextTokens >= MIN_CONTEXT_TOKENS && contextTokens < capabilities.contextTokens
        ? { contextTokens }
        : null;
    }
  }
}

function retryDelayMs(retry: number, retryAfterMs: number | null): number | null {
  if (retryAfterMs === null) return BACKOFF_MS * 2 ** retry * (0.5 + Math.random());
  return retryAfterMs > MAX_RETRY_AFTER_MS
    ? null
    : retryAfterMs + Math.random() * Math.min(retryAfterMs / 4, BACKOFF_MS);
}
