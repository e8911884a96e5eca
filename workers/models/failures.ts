import type { TurnError } from "../contract/events.ts";
import { ApiError } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";
import type { Mask } from "../platform/mask.ts";
import { cut } from "../platform/text.ts";

/** A provider's answer with an error status. */
export class ProviderRefusal extends Error {
  readonly status: number;
  readonly headers: Headers;

  constructor({ status, headers }: Response, body: string) {
    super(body);
    this.status = status;
    this.headers = headers;
  }
}

/** What could make the next attempt succeed. */
export type Remedy =
  | { kind: "wait"; afterMs: number | null }
  | { kind: "shorten"; contextTokens: number | null }
  | { kind: "noImages" | "noReasoning" | "noTools" };

export interface Failure {
  error: TurnError;
  remedy?: Remedy;
}

/** Providers agree on few statuses and no codes, so most causes are known by their wording. */
const SAYS = {
  badKey: /api.key.(not.valid|invalid|expired)|(invalid|incorrect).(x-)?api.key|authentication_error/i,
  spent:
    /insufficient.(quota|credits|balance|funds)|credit balance|billing.(error|hard)|usage limits|spend(ing)? (limit|cap)|exceeded your current quota|\b3036:|daily free allocation|quota.(exceeded|exhausted)/i,
  busy: /overloaded|rate.?limit|capacity|RESOURCE_EXHAUSTED|UNAVAILABLE/,
  tooLong:
    /context.(length|window|size|limit)|(prompt|input|request) (is )?too (long|large)|input token count|too many tokens|maximum.{0,20}tokens|reduce the length/i,
  images: /image|vision|multi-?modal|mmproj/i,
  reasoning: /signature|encrypted.content|reasoning|thinking/i,
  tools:
    /(not|n't) support (tool|function)|support tool use|tools? (use |calling )?(is |are )?not supported|tool choice requires|requires --jinja/i,
};
const STATED_WINDOW =
  /(?:maximum context length is|context (?:size|window|length)(?: limit)?(?: of| is)? \(?|tokens allowed \(|tokens > |"n_ctx":) ?(\d{3,})/i;

/** For each cause: the error's code, what happened (`%` stands for the model), and what to do. */
const CAUSES = {
  badKey: [
    "model_auth",
    "The provider of % did not accept the API key.",
    "Check the key: your own under Settings, or the operator's.",
  ],
  denied: ["model_auth", "The provider refused access to %.", "Check what the key may use, and from which region."],
  spent: ["model_quota", "The quota for % is spent.", "Add credit at the provider, or choose another model."],
  busy: ["model_overloaded", "% is overloaded or rate-limited.", "Try again in a while, or choose another model."],
  tooLong: [
    "model_failed",
    "The request is too long for %.",
    "Send less, switch off some tools, or start a new dialogue.",
  ],
  broken: ["model_failed", "The answer of % broke off.", "Try again."],
  down: ["model_failed", "The provider of % failed.", "Try again, or choose another model."],
  unknown: [
    "model_failed",
    "The provider does not know %.",
    "Check the model's name, and that the base URL includes its /v1.",
  ],
  refused: ["model_failed", "The provider of % refused the request.", "The trace shows what was sent and answered."],
} satisfies Record<string, [TurnError["code"], string, string]>;
type Cause = keyof typeof CAUSES;

const PASSING: Cause[] = ["busy", "broken", "down"];

interface Evidence {
  /** 0 for an error inside a stream, unless it names a status. */
  status: number;
  text: string;
  headers?: Headers;
}

/** What went wrong in an attempt, in words for the user. */
export function diagnose(thrown: unknown, modelId: string, mask: Mask): Failure {
  if (thrown instanceof ApiError) {
    const retryable = thrown.code === "unreachable" || thrown.code === "timeout";
    const message = mask(`The request to ${modelId} failed. ${thrown.message}`);
    const error: TurnError = { code: "model_failed", message, hint: thrown.extras.hint, retryable };
    return thrown.code === "unreachable" ? { error, remedy: { kind: "wait", afterMs: null } } : { error };
  }

  const evidence = evidenceOf(thrown);
  const cause = causeOf(evidence);
  const [code, what, hint] = CAUSES[cause];
  // Providers repeat parts of a key that they refuse.
  const quote = cause === "badKey" ? "" : cut(mask(messageIn(evidence.text)), 500).toWellFormed();
  const status = evidence.status >= 400 ? ` (HTTP ${evidence.status})` : "";
  const message = `${what.replace("%", () => modelId)}${status}${quote && ` ${quote}`}`;
  return { error: { code, message, hint, retryable: PASSING.includes(cause) }, remedy: remedyFor(cause, evidence) };
}

function causeOf({ status, text }: Evidence): Cause {
  // Gemini words its limit per minute like a spent quota.
  const isPerMinute = /per.?minute/i.test(text) && !text.includes("PerDay");
  if (status === 401 || SAYS.badKey.test(text)) return "badKey";
  if (status === 402 || (SAYS.spent.test(text) && !isPerMinute)) return "spent";
  if (status === 403) return "denied";
  if ([429, 502, 503, 504, 529].includes(status) || (status === 0 && SAYS.busy.test(text))) return "busy";
  if (status === 413 || SAYS.tooLong.test(text)) return "tooLong";
  if (status === 0) return "broken";
  if (status === 408 || status >= 500) return "down";
  // A web page with status 200 means a wrong base URL too.
  return status === 404 || status < 300 ? "unknown" : "refused";
}

function remedyFor(cause: Cause, { text, headers }: Evidence): Remedy | undefined {
  if (cause === "tooLong") return { kind: "shorten", contextTokens: Number(STATED_WINDOW.exec(text)?.[1]) || null };
  // What a model lacks is a 404 at OpenRouter, and a 500 at llama.cpp.
  if (cause === "refused" || ((cause === "unknown" || cause === "down") && /support|requires/.test(text))) {
    if (SAYS.tools.test(text)) return { kind: "noTools" };
    if (SAYS.images.test(text)) return { kind: "noImages" };
    if (SAYS.reasoning.test(text)) return { kind: "noReasoning" };
  }
  return PASSING.includes(cause) ? { kind: "wait", afterMs: waitAsked(headers, text) } : undefined;
}

function evidenceOf(thrown: unknown): Evidence {
  if (thrown instanceof ProviderRefusal)
    return { status: thrown.status, text: thrown.message, headers: thrown.headers };
  if (thrown instanceof SyntaxError) return { status: 0, text: "The provider sent something that is not JSON." };
  const code = isObject(thrown) && (thrown.statusCode ?? thrown.code);
  const named = typeof code === "object" ? 0 : Number(code);
  const status = named >= 400 && named < 600 ? named : 0;
  if (thrown instanceof Error) return { status, text: thrown.message };
  return { status, text: typeof thrown === "string" ? thrown : JSON.stringify(thrown ?? "") };
}

/** The sentence for people inside an error body. A web page has none. */
function messageIn(text: string): string {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return text.trimStart().startsWith("<") ? "" : text.trim();
  }
  for (let depth = 0; depth < 4 && typeof value !== "string"; depth++) {
    value = Array.isArray(value)
      ? value[0]
      : isObject(value) && (value.message ?? value.error ?? value.errors ?? value.detail);
  }
  return typeof value === "string" ? value : "";
}

function waitAsked(headers: Headers | undefined, text: string): number | null {
  const asked = headers?.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1];
  if (!asked) return null;
  const ms = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
