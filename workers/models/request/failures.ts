import type { TurnError } from "../../contract/events.ts";
import { isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";
import { isFirewallBlock } from "../../platform/outbound/firewall.ts";
import { type Mask, maskExplanation } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import { createAccountMask } from "./account-mask.ts";

/** A provider's response that has an error status or is a web page. The message is the response's body. */
export class ProviderResponseError extends Error {
  readonly status: number;
  readonly headers: Headers;

  constructor({ status, headers }: Response, body: string) {
    super(body);
    this.status = status;
    this.headers = headers;
  }
}

/** A provider's stream that ended before its answer did. The message is the finish reason, if it gave one. */
export class UnfinishedStreamError extends Error {}

/** A change that could make the next attempt succeed. */
export type ModelRemedy =
  | { kind: "wait"; afterMs: number | null }
  /** `blamesContext` is false when the refusal may have another cause, such as the size of the request in bytes. */
  | { kind: "shorten"; contextTokens: number | null; blamesContext: boolean }
  | { kind: "noImages" | "noReasoning" | "noStreamOptions" | "noTools" };

export interface ModelFailure {
  error: TurnError;
  remedy?: ModelRemedy;
}

/** Providers share few HTTP statuses and no error codes, so most causes are recognized by the error's wording. */
const ERROR_PATTERNS = {
  badKey: /api.key.(not.valid|invalid|expired)|(invalid|incorrect).(x-)?api.key|authentication_error/i,
  spent:
    /insufficient.(quota|credits|balance|funds)|credit balance|billing.(error|hard)|usage limits|spend(ing)? (limit|cap)|exceeded your current quota|ode": ?3036\b|daily free allocation|quota.(exceeded|exhausted)/i,
  busy: /overloaded|rate.?limit|capacity|RESOURCE_EXHAUSTED|UNAVAILABLE/,
  region: /(location|country|region|territory) (is )?not supported|not available in your (country|region)/i,
  noModel: /no such model/i,
  /** One request needs more tokens than the key may use in a minute, so waiting cannot help. */
  overRate: /request too large.{0,300}tokens per min/is,
  tooLong:
    /context.(length|window|size|limit)|(prompt|input|request) (is )?too (long|large)|(input|prompt) token count|too many tokens|maximum.{0,20}tokens|reduce the length|max(imum)? (allowed )?(model|prompt|input) length|model token limit|range of input length/i,
  context: /context.(length|window|size|limit)/i,
  images: /image|vision|multi-?modal|mmproj/i,
  streamOptions: /stream_?options|include_?usage/i,
  reasoning: /signature|encrypted.content|reasoning|thinking/i,
  tools:
    /(not|n't) support (tool|function)|support tool use|tools? (use |calling )?(is |are )?not supported|tool choice requires|requires --jinja/i,
};
/** The words that come before the most tokens that a request may have. */
const BEFORE_CONTEXT_WINDOW = [
  /context (?:size|window|length)(?: limit)?(?: of| is(?: only)?)? \(?/,
  /maximum (?:allowed )?(?:model|prompt|input) length(?: of| is)?/,
  /tokens allowed \(|tokens > |"n_ctx":|model token limit:|input length should be \[1,|\d exceeds the limit of/,
  /on (?:input )?tokens per min\w* \(I?TPM\): Limit/,
];
const CONTEXT_WINDOW_PATTERN = new RegExp(
  `(?:${BEFORE_CONTEXT_WINDOW.map(({ source }) => source).join("|")}) ?(\\d[\\d,]{1,12}\\d)`,
  "i",
);

const CAUSES = {
  badKey: "model_key_refused",
  denied: "model_access_denied",
  region: "model_region_refused",
  blocked: "model_blocked_by_firewall",
  overRate: "model_request_over_rate",
  spent: "model_quota_spent",
  busy: "model_busy",
  tooLong: "model_request_too_long",
  broken: "model_answer_broken",
  down: "model_provider_down",
  unknown: "model_unknown",
  refused: "model_request_refused",
} as const;
type ModelFailureCause = keyof typeof CAUSES;

/** An error inside a stream can have megabytes, and only its start is quoted. */
const MAX_MASKED_CHARACTERS = 10_000;

const TRANSIENT_CAUSES: ModelFailureCause[] = ["busy", "broken", "down"];

interface ProviderErrorDetails {
  /** The HTTP status. It is 0 for an error inside a stream, unless that error names a status. */
  status: number;
  text: string;
  headers?: Headers;
  /** Madang's own words, for a failure that the provider did not describe. */
  explanation?: Explanation;
}

/** Turns what an attempt threw into an error for the user, with a remedy if there is one. */
export function diagnoseModelError(thrown: unknown, modelId: string, mask: Mask): ModelFailure {
  if (thrown instanceof ApiError) {
    const retryable = thrown.code === "unreachable" || thrown.code === "timeout";
    const cause = maskExplanation(thrown.explanation, mask);
    const error = { ...explain("model_unreachable", { model: modelId, cause }), retryable };
    return thrown.code === "unreachable" ? { error, remedy: { kind: "wait", afterMs: null } } : { error };
  }

  const details = readErrorDetails(thrown);
  const cause = classifyError(details);

  // The provider's message about a bad key is not quoted, because it may repeat parts of the key.
  const said = cause === "badKey" ? "" : extractMessage(details.text);
  const quote = truncate(
    createAccountMask(mask, details.headers)(truncate(said, MAX_MASKED_CHARACTERS)),
    500,
  ).toWellFormed();
  const values = {
    model: modelId,
    status: details.status >= 400 ? details.status : "",
    quote: details.explanation ?? quote,
  };
  return {
    error: { ...explain(CAUSES[cause], values), retryable: TRANSIENT_CAUSES.includes(cause) },
    remedy: chooseRemedy(cause, details),
  };
}

function classifyError({ status, text, headers }: ProviderErrorDetails): ModelFailureCause {
  if (headers && isFirewallBlock({ status, headers }, text)) return "blocked";
  if (ERROR_PATTERNS.region.test(text)) return "region";
  if (ERROR_PATTERNS.overRate.test(text)) return "overRate";
  // Gemini words its per-minute rate limit like an exhausted quota.
  const isPerMinute = /per.?minute/i.test(text) && !text.includes("PerDay");
  if (status === 401 || ERROR_PATTERNS.badKey.test(text)) return "badKey";
  if (status === 402 || (ERROR_PATTERNS.spent.test(text) && !isPerMinute)) return "spent";
  if (status === 403) return "denied";
  if ([429, 502, 503, 504, 529].includes(status) || (status === 0 && ERROR_PATTERNS.busy.test(text))) return "busy";
  if (status === 413 || ERROR_PATTERNS.tooLong.test(text)) return "tooLong";
  if (status === 0) return "broken";
  if (status === 408 || status >= 500) return "down";
  // A web page with status 200 means a wrong base URL too.
  return status === 404 || status < 300 || ERROR_PATTERNS.noModel.test(text) ? "unknown" : "refused";
}

function chooseRemedy(
  cause: ModelFailureCause,
  { status, text, headers }: ProviderErrorDetails,
): ModelRemedy | undefined {
  if (cause === "tooLong" || cause === "overRate") {
    const contextTokens = Number(CONTEXT_WINDOW_PATTERN.exec(text)?.[1]?.replaceAll(",", "")) || null;
    return {
      kind: "shorten",
      contextTokens,
      blamesContext: contextTokens !== null || ERROR_PATTERNS.context.test(text),
    };
  }
  if ((cause === "refused" || cause === "down") && ERROR_PATTERNS.streamOptions.test(text))
    return { kind: "noStreamOptions" };
  // OpenRouter reports a feature that a model lacks with status 404, and llama.cpp with 500.
  if (cause === "refused" || ((cause === "unknown" || cause === "down") && /support|requires/.test(text))) {
    if (ERROR_PATTERNS.tools.test(text)) return { kind: "noTools" };
    if (ERROR_PATTERNS.images.test(text)) return { kind: "noImages" };
    if (ERROR_PATTERNS.reasoning.test(text)) return { kind: "noReasoning" };
    // A server that takes no unknown field may not say which one it met.
    if (status === 422) return { kind: "noStreamOptions" };
  }
  return TRANSIENT_CAUSES.includes(cause) ? { kind: "wait", afterMs: parseRetryAfter(headers, text) } : undefined;
}

function readErrorDetails(thrown: unknown): ProviderErrorDetails {
  if (thrown instanceof ProviderResponseError)
    return { status: thrown.status, text: thrown.message, headers: thrown.headers };
  if (thrown instanceof SyntaxError) return { status: 0, text: "", explanation: explain("model_sent_no_json") };
  if (thrown instanceof UnfinishedStreamError)
    return { status: 0, text: "", explanation: explain("model_stream_ended", { finishReason: thrown.message }) };
  const code = isJsonObject(thrown) && (thrown.statusCode ?? thrown.code);
  const numericCode = typeof code === "object" ? 0 : Number(code);
  const status = numericCode >= 400 && numericCode < 600 ? numericCode : 0;
  if (thrown instanceof Error) return { status, text: thrown.message };
  return { status, text: typeof thrown === "string" ? thrown : JSON.stringify(thrown ?? "") };
}

/** Extracts the human-readable message from an error body. An HTML page gives an empty string. */
function extractMessage(text: string): string {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return text.trimStart().startsWith("<") ? "" : text.trim();
  }
  for (let depth = 0; depth < 4 && typeof value !== "string"; depth++) {
    value = Array.isArray(value)
      ? value[0]
      : isJsonObject(value) && (value.message ?? value.error ?? value.errors ?? value.detail ?? value.description);
  }
  return typeof value === "string" ? value : "";
}

function parseRetryAfter(headers: Headers | undefined, text: string): number | null {
  const retryAfter = headers?.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1];
  if (!retryAfter) return null;
  const ms = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
