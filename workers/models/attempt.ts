import type { Fetch } from "../platform/outbound/fetch.ts";
import type { Mask } from "../platform/secrets/mask.ts";
import { type AnswerBuilder, createAnswerBuilder } from "./answer.ts";
import { diagnoseModelError, type ModelFailure } from "./failures.ts";
import type { ModelProfile, PreparedModelRequest } from "./prepare.ts";
import type { Driver } from "./providers/driver.ts";
import { traceModelRequest } from "./trace.ts";
import type { ModelRequest } from "./types.ts";

/** The state of an opened model: how it is reached, and what has been learned about it during this turn. */
export interface ModelClient extends ModelProfile {
  driver: Driver;
  fetch: Fetch;
  mask: Mask;
  /** Masks the API key in the answer's text, where some proxies report a rejected key. */
  maskAnswer: Mask;
  silenceMs: number;
  /** The notices that were already sent, so that a turn's later steps do not repeat them. */
  sentNotices: Set<string>;
}

export interface ModelAttempt {
  builder: AnswerBuilder;
  /** `full` means that the answer reached Madang's own length limit, not the provider's. */
  outcome: "finished" | "stopped" | "full" | ModelFailure;
}

/** Sends one request to the model and emits its exchange for the trace. It never rejects. */
export async function attemptModelRequest(
  client: ModelClient,
  prepared: PreparedModelRequest,
  request: ModelRequest,
): Promise<ModelAttempt> {
  const { id, mask, silenceMs } = client;
  const builder = createAnswerBuilder(prepared.tools, request.onEvent);
  const trace = traceModelRequest(client.fetch, { label: id, mask, images: prepared.images });
  const controller = new AbortController();
  const ended = Promise.withResolvers<ModelAttempt["outcome"]>();
  // Ending does not wait for the driver, so a provider that ignores the signal cannot hold up a stop.
  const end = (outcome: ModelAttempt["outcome"]) => {
    ended.resolve(outcome);
    controller.abort();
  };
  const stop = () => end("stopped");
  request.signal.addEventListener("abort", stop);
  const silence = watchSilence(silenceMs, () => end(silenceFailure(id, silenceMs)));

  client.driver
    .stream({
      prompt: prepared.prompt,
      tools: [...prepared.tools.values()].map(({ definition }) => definition),
      outputTokens: prepared.outputTokens,
      reasoning: client.capabilities.reasoning,
      fetch: trace.fetch,
      signal: controller.signal,
      onPart(part) {
        controller.signal.throwIfAborted();
        silence.reset();
        if (!builder.add("delta" in part ? { ...part, delta: client.maskAnswer(part.delta) } : part)) end("full");
      },
    })
    .then(() => {
      if (!builder.finishReason) throw new Error("The stream ended before the answer was complete.");
      ended.resolve(builder.finishReason === "filtered" ? contentFilterFailure(id) : "finished");
    })
    .catch((cause: unknown) => end(diagnoseModelError(cause, id, mask)));

  const outcome = await ended.promise;
  silence.stop();
  request.signal.removeEventListener("abort", stop);

  const error = typeof outcome === "object" ? outcome.error.message : outcome === "stopped" ? "Stopped." : undefined;
  const exchange = trace.exchange({ responseBody: builder.toTraceBody(), usage: builder.usage, error });
  if (exchange) request.onEvent({ type: "exchange", exchange });
  return { builder, outcome };
}

/**
 * Calls `onSilence` when `limitMs` pass without a `reset`. A single timer checks the clock when it fires, so that a
 * delta does not cost a new timer.
 */
function watchSilence(limitMs: number, onSilence: () => void): { reset(): void; stop(): void } {
  let lastActivityAt = Date.now();
  let timer = setTimeout(check, limitMs);
  function check(): void {
    const left = lastActivityAt + limitMs - Date.now();
    if (left > 0) timer = setTimeout(check, left);
    else onSilence();
  }
  return {
    reset() {
      lastActivityAt = Date.now();
    },
    stop: () => clearTimeout(timer),
  };
}

function silenceFailure(id: string, ms: number): ModelFailure {
  const hint = "Try again. For a slow model, the operator can raise MODEL_SILENCE_MS.";
  return {
    error: { code: "model_failed", message: `${id} sent nothing for ${ms / 1000} seconds.`, hint, retryable: true },
  };
}

function contentFilterFailure(id: string): ModelFailure {
  const message = `The provider of ${id} stopped the answer under its content policy.`;
  return {
    error: { code: "model_failed", message, hint: "Reword the message, or choose another model.", retryable: false },
  };
}
