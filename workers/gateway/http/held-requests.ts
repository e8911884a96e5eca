import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { ClientAnswer } from "../../mcp/types.ts";
import { unlessAborted } from "../../platform/waits.ts";
import type { ClientHooks, ServerRequest } from "../relay/context.ts";
import { rpcFailure } from "../relay/errors.ts";
import type { ClientCall } from "./inbound.ts";
import type { Reply } from "./reply.ts";

const STATE_PREFIX = "held.";
/** The most requests of one caller that wait for an answer. Past it, a server is told that nobody can be asked. */
const MAX_HELD = 100;

type Work = (hooks: ClientHooks) => Promise<JsonObject>;

interface Question {
  request: ServerRequest;
  answer(answer: ClientAnswer): void;
}

/**
 * A 2026 client cannot be asked anything in the middle of a request. So when a server asks, the client's request is
 * answered with `input_required`, while the server's is held open here. The client's retry then takes it up again, and
 * the tool runs only once.
 */
export class HeldRequests {
  readonly #held = new Map<string, { key: string; request: ResumableRequest; heldAt: number }>();

  /** Serves one round of a request: the first, for which `work` is started, or a retry that brings answers. */
  async serve(owner: string, { method, params }: ClientCall, reply: Reply, work: Work): Promise<JsonObject> {
    const key = JSON.stringify([owner, method, params.name ?? params.uri]);
    for (const [state, { heldAt }] of this.#held) if (Date.now() - heldAt > LIMITS.callMs) this.#held.delete(state);
    const request = this.#takeUp(key, params) ?? new ResumableRequest(work, () => this.#held.size < MAX_HELD);
    const round = await request.nextRound(reply, params);
    if ("result" in round) return round.result;
    const requestState = STATE_PREFIX + crypto.randomUUID();
    this.#held.set(requestState, { key, request, heldAt: Date.now() });
    return { resultType: "input_required", inputRequests: round.inputRequests, requestState };
  }

  #takeUp(key: string, { requestState }: JsonObject): ResumableRequest | undefined {
    if (typeof requestState !== "string" || !requestState.startsWith(STATE_PREFIX)) return undefined;
    const held = this.#held.get(requestState);
    if (held?.key !== key) throw rpcFailure("invalidParams", explain("gateway_request_not_held"));
    this.#held.delete(requestState);
    return held.request;
  }
}

/** A request that runs on while its client comes and goes. */
class ResumableRequest {
  readonly #questions = new Map<string, Question>();
  readonly #cancelled = new AbortController();
  readonly #start: () => Promise<JsonObject>;
  #result: Promise<JsonObject> | undefined;
  #asked = Promise.withResolvers<void>();
  #questionCount = 0;
  #round: { reply: Reply; progressToken: unknown } | undefined;

  constructor(work: Work, mayHold: () => boolean) {
    this.#start = () =>
      work({
        signal: this.#cancelled.signal,
        notify: (method, params) => this.#notify(method, params),
        ask: async (request, signal) => (mayHold() ? this.#ask(request, signal) : null),
      });
  }

  /** Hands over a round's answers, and waits until the request has ended or has questions that are still open. */
  async nextRound(
    reply: Reply,
    { inputResponses, _meta }: JsonObject,
  ): Promise<{ result: JsonObject } | { inputRequests: JsonObject }> {
    for (const [key, result] of Object.entries(isJsonObject(inputResponses) ? inputResponses : {})) {
      if (!isJsonObject(result)) continue;
      this.#questions.get(key)?.answer({ result });
      this.#questions.delete(key);
    }
    // A stateless client cancels a request by leaving, but between two rounds it is away by design.
    const cancel = () => this.#cancelled.abort();
    reply.left.addEventListener("abort", cancel);
    this.#round = { reply, progressToken: isJsonObject(_meta) ? _meta.progressToken : undefined };
    this.#result ??= this.#start();
    try {
      while (this.#questions.size === 0) {
        this.#asked = Promise.withResolvers();
        const result = await Promise.race([this.#result, this.#asked.promise]);
        if (result) return { result };
      }
      // Nobody awaits the request until the client retries, and it may fail before then.
      this.#result.catch(() => {});
      return { inputRequests: Object.fromEntries(Array.from(this.#questions, ([key, { request }]) => [key, request])) };
    } finally {
      reply.left.removeEventListener("abort", cancel);
      this.#round = undefined;
    }
  }

  /** Each round has a progress token of its own. */
  #notify(method: string, params?: JsonObject): void {
    const { reply, progressToken } = this.#round ?? {};
    if (method !== "notifications/progress") reply?.send({ method, params });
    else if (progressToken !== undefined) reply?.send({ method, params: { ...params, progressToken } });
  }

  #ask(request: ServerRequest, signal: AbortSignal): Promise<ClientAnswer> {
    const key = `question-${++this.#questionCount}`;
    const { promise, resolve } = Promise.withResolvers<ClientAnswer>();
    this.#questions.set(key, { request, answer: resolve });
    this.#asked.resolve();
    return unlessAborted(promise, signal).finally(() => this.#questions.delete(key));
  }
}
