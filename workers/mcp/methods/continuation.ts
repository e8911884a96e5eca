import { z } from "zod";
import { JsonObject } from "../../contract/common.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import type { Continuation, Elicitation, RequestOutcome } from "../types.ts";

const MAX_ELICITATIONS = 10;
const MAX_STATE_CHARACTERS = 256_000;

/** The outcome of a call that needs the user's answers. Those and `state` make the `Continuation` that repeats it. */
export interface InputOutcome {
  kind: "input";
  elicitations: Record<string, Elicitation>;
  state: string | undefined;
}

/**
 * All that is needed to continue a call besides the user's answers. It is stored, so that another isolate can continue.
 */
const ContinuationState = z.object({
  /** The server's opaque state, which is sent back to it. */
  requestState: z.string().optional(),
  /** The key of each form, with the default values of its fields. */
  forms: z.array(z.tuple([z.string(), JsonObject])).default([]),
  /**
   * Whether a pre-2026 server required URL elicitations. Such a server takes no answers: the call is only repeated once
   * the user has visited the URLs.
   */
  urlsFirst: z.boolean().default(false),
});

function stateOf(continuation: Continuation): z.infer<typeof ContinuationState> {
  return ContinuationState.parse(parseJson(continuation.state ?? "{}"));
}

/** Turns the `input_required` result of a 2026 server into an `input` outcome, or a failure if Madang cannot answer it. */
export function inputRequiredOutcome(result: JsonObject): InputOutcome | Extract<RequestOutcome, { kind: "failure" }> {
  const { inputRequests, requestState } = result;
  const elicitations: [string, Elicitation][] = [];
  for (const [key, request] of Object.entries(isJsonObject(inputRequests) ? inputRequests : {})) {
    const elicitation =
      isJsonObject(request) && request.method === "elicitation/create" && toElicitation(request.params);
    if (!elicitation) return { kind: "failure", problem: explain("request_unsupported") };
    elicitations.push([key, elicitation]);
  }
  const state = JSON.stringify({
    requestState: typeof requestState === "string" ? requestState : undefined,
    forms: elicitations.flatMap(([key, elicitation]) =>
      elicitation.mode === "form" ? [[key, defaultsOf(elicitation)]] : [],
    ),
  });
  if (elicitations.length > MAX_ELICITATIONS || state.length > MAX_STATE_CHARACTERS) {
    const limits = { questions: MAX_ELICITATIONS, characters: MAX_STATE_CHARACTERS };
    return { kind: "failure", problem: explain("input_request_too_large", limits) };
  }
  return { kind: "input", elicitations: Object.fromEntries(elicitations), state };
}

/**
 * Turns the data of a 2025 server's "URL elicitation required" error into an `input` outcome. Returns null if it has no
 * usable URL.
 */
export function urlElicitationOutcome(data: unknown): InputOutcome | null {
  const listed = isJsonObject(data) && Array.isArray(data.elicitations) ? data.elicitations : [];
  const pages = listed.slice(0, MAX_ELICITATIONS).map(toElicitation);
  const entries = pages.flatMap((page, index): [string, Elicitation][] =>
    page?.mode === "url" ? [[`url-${index + 1}`, page]] : [],
  );
  if (entries.length === 0) return null;
  return { kind: "input", elicitations: Object.fromEntries(entries), state: JSON.stringify({ urlsFirst: true }) };
}

/**
 * Whether the user did not accept a URL that a 2025 server requires. The server cannot be told so, and another call
 * would only bring the same error.
 */
export function wasUrlElicitationDeclined(continuation: Continuation | undefined): boolean {
  if (!continuation || !stateOf(continuation).urlsFirst) return false;
  return Object.values(continuation.answers).some(({ action }) => action !== "accept");
}

/** The params that carry the user's answers back to a 2026 server when its tool is called again. */
export function continuationParams(continuation: Continuation | undefined): JsonObject {
  if (!continuation) return {};
  const { requestState, forms, urlsFirst } = stateOf(continuation);
  if (urlsFirst) return {};
  const defaults = new Map(forms);
  const answers = Object.entries(continuation.answers).map(([key, answer]) => [
    key,
    withDefaults(answer, defaults.get(key)),
  ]);
  return { inputResponses: Object.fromEntries(answers), requestState };
}
