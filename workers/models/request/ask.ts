import { explain } from "../../contract/reasons/explain.ts";
import type { Fetch } from "../../platform/outbound/fetch.ts";
import { type Mask, maskExplanation } from "../../platform/secrets/mask.ts";
import { sleep } from "../../platform/waits.ts";
import {
  type ModelCapabilities,
  type ModelProfile,
  type PreparedModelRequest,
  prepareModelRequest,
} from "../prompt/prepare.ts";
import type { Driver } from "../providers/driver.ts";
import { isCallWrittenAsText } from "../tools/calls.ts";
import type { ModelAnswer, ModelRequest } from "../types.ts";
import { type AnswerBuilder, createAnswerBuilder } from "./answer.ts";
import { diagnoseModelError, type ModelFailure, type ModelRemedy, UnfinishedStreamError } from "./failures.ts";
import { traceModelRequest } from "./trace.ts";

const MAX_RETRIES = 2;
const MAX_ADJUSTMENTS = 6;
const BACKOFF_MS = 500;
/** If a provider asks for a longer wait than this, the error is reported instead, so that the user can decide. */
const MAX_RETRY_AFTER_MS = 30_000;
const MIN_CONTEXT_TOKENS = 1000;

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

/**
 * Gets the model's answer for one step of a turn. Transient failures are retried after a wait. When the provider
 * rejects a feature or the prompt's length, the request is sent again with reduced capabilities.
 */
export async function askModel(client: ModelClient, original: ModelRequest): Promise<ModelAnswer> {
  const { signal, onEvent, reselectTools } = original;
  let request = original;
  let retries = 0;
  let adjustments = 0;
  let learnedContext: number | undefined;

  while (!signal.aborted) {
    const prepared = prepareModelRequest(request, client);
    for (const notice of prepared.notices) {
      if (!client.sentNotices.has(notice.message)) onEvent(notice);
      client.sentNotices.add(notice.message);
    }

    const { builder, outcome } = await attemptModelRequest(client, prepared, request);
    const { usage } = builder;
    // A smaller context is reported only once it has been accepted by the provider.
    if (learnedContext && (outcome === "finished" || outcome === "full"))
      onEvent({ type: "context", tokens: learnedContext });
    if (outcome === "finished") {
      const answer = builder.complete();
      if (hasCallAsText(answer.content, prepared))
        onEvent({ type: "notice", stage: "tool_left_out", ...explain("call_written_as_text") });
      return { ...answer, usage };
    }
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
        if (remedy.blamesContext) learnedContext = reduced.contextTokens;
        request = { ...request, ...reselectTools?.() };
      }
    } else {
      onEvent({ type: "notice", stage: "retrying", ...explain("model_retried", { cause: error }) });
      await sleep(waitMs ?? 0, signal).catch(() => {});
    }
  }
  return { content: [], replay: null, refusals: {}, usage: null, end: "stopped" };
}

/** Whether an answer ends in a call that was written as text. With no text after it, that may be in the reasoning. */
function hasCallAsText(content: ModelAnswer["content"], { tools }: PreparedModelRequest): boolean {
  const last = content.at(-1);
  return (last?.type === "text" || last?.type === "reasoning") && isCallWrittenAsText(last.text, tools);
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
    case "noStreamOptions":
      return capabilities.streamOptions ? { streamOptions: false } : null;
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

interface ModelAttempt {
  builder: AnswerBuilder;
  /** `full` means that the answer reached Madang's own length limit, not the provider's. */
  outcome: "finished" | "stopped" | "full" | ModelFailure;
}

/** Sends one request to the model and emits its exchange for the trace. It never rejects. */
async function attemptModelRequest(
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
      outputTokens: Math.min(prepared.outputTokens, request.maxOutputTokens ?? Number.POSITIVE_INFINITY),
      limitsOutput: request.maxOutputTokens !== undefined,
      reasoning: client.capabilities.reasoning && request.maxOutputTokens === undefined,
      streamOptions: client.capabilities.streamOptions,
      fetch: trace.fetch,
      signal: controller.signal,
      onPart(part) {
        controller.signal.throwIfAborted();
        silence.reset();
        if (!builder.add("delta" in part ? { ...part, delta: client.maskAnswer(part.delta) } : part)) end("full");
      },
    })
    .then(() => {
      if (!builder.finishReason) throw new UnfinishedStreamError();
      if (builder.finishReason === "failed") throw new UnfinishedStreamError(builder.providerFinishReason);
      ended.resolve(builder.finishReason === "filtered" ? contentFilterFailure(id) : "finished");
    })
    .catch((cause: unknown) => end(diagnoseModelError(cause, id, mask)));

  const outcome = await ended.promise;
  silence.stop();
  request.signal.removeEventListener("abort", stop);

  const error =
    typeof outcome === "object" ? outcome.error : outcome === "stopped" ? explain("exchange_stopped") : undefined;
  const exchange = trace.exchange({
    responseBody: builder.toTraceBody(),
    usage: builder.usage,
    finishReason: builder.providerFinishReason,
    error,
  });
  const calls = outcome === "finished" ? builder.complete().content.filter((part) => part.type === "tool_call") : [];
  const repairs = [...builder.textRepairs, ...calls.flatMap((call) => call.repairs ?? [])];
  if (exchange && repairs.length > 0) exchange.repairs = repairs.map((repair) => maskExplanation(repair, mask));
  const system = request.systemParts?.map((part) => ({ ...part, text: mask(part.text) }));
  if (exchange) request.onEvent({ type: "exchange", exchange: { ...exchange, ...(system && { system }) } });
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
  return { error: { ...explain("model_silent", { model: id, seconds: ms / 1000 }), retryable: true } };
}

function contentFilterFailure(id: string): ModelFailure {
  return { error: { ...explain("model_content_filtered", { model: id }), retryable: false } };
}
