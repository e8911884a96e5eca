import { z } from "zod";
import { JsonObject } from "../../contract/common.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import type { SamplingRequest } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import { hasInputRequests } from "../request.ts";
import { toSamplingRequest, unsupportedSampling } from "../sampling.ts";
import type {
  AnyRefusal,
  CallHooks,
  Continuation,
  Elicitation,
  Requester,
  RequestFailure,
  RequestOutcome,
} from "../types.ts";

const MAX_ELICITATIONS = 10;
/** The most times in a row that a request is sent only to answer a request for roots. */
const MAX_ROOTS_ROUNDS = 5;
const MAX_STATE_CHARACTERS = 256_000;
const TOO_LARGE = explain("input_request_too_large", { questions: MAX_ELICITATIONS, characters: MAX_STATE_CHARACTERS });

/** The outcome of a call that needs the user's answers. Those and `state` make the `Continuation` that repeats it. */
export interface InputOutcome {
  kind: "input";
  elicitations: Record<string, Elicitation>;
  samplings?: Record<string, SamplingRequest>;
  state: string | undefined;
}

const TaskHandle = z.object({
  id: z.string(),
  form: z.enum(["core", "extension"]),
  /** The keys of the requests that were last answered. */
  answered: z.array(z.string()),
});
export type TaskHandle = z.infer<typeof TaskHandle>;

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
  /** The keys of the requests for roots, which Madang answers itself. */
  roots: z.array(z.string()).default([]),
  /** Set once the call has become a task. The task is then polled, and the tool is not called again. */
  task: TaskHandle.optional(),
});

function stateOf(continuation: Continuation): z.infer<typeof ContinuationState> {
  return ContinuationState.parse(parseJson(continuation.state ?? "{}"));
}

export function taskOf(continuation: Continuation | undefined): TaskHandle | undefined {
  return continuation && stateOf(continuation).task;
}

export function taskContinuation(task: TaskHandle): Continuation {
  return { state: JSON.stringify({ task }), answers: {} };
}

/**
 * Turns the `input_required` result of a 2026 server, or such a status of its task, into an `input` outcome. It is
 * `answered` if there is nothing to ask the user, and a failure if Madang cannot answer it.
 */
export function inputRequiredOutcome(
  { inputRequests, requestState }: JsonObject,
  { canSample, task }: { canSample: boolean; task?: TaskHandle },
): InputOutcome | { kind: "answered"; continuation: Continuation } | RequestFailure {
  const requests = Object.entries(isJsonObject(inputRequests) ? inputRequests : {});
  if (requests.length > MAX_ELICITATIONS) return { kind: "failure", problem: TOO_LARGE };
  const elicitations: [string, Elicitation][] = [];
  const samplings: [string, SamplingRequest][] = [];
  const roots: string[] = [];
  for (const [key, request] of requests) {
    const { method, params }: JsonObject = isJsonObject(request) ? request : {};
    if (method === "roots/list") {
      roots.push(key);
    } else if (method === "sampling/createMessage" && canSample) {
      const sampling = toSamplingRequest(params);
      if (!sampling) return { kind: "failure", problem: unsupportedSampling() };
      samplings.push([key, sampling]);
    } else {
      const elicitation = method === "elicitation/create" && toElicitation(params);
      if (!elicitation) return { kind: "failure", problem: explain("request_unsupported") };
      elicitations.push([key, elicitation]);
    }
  }
  const state = JSON.stringify({
    requestState: typeof requestState === "string" ? requestState : undefined,
    forms: elicitations.flatMap(([key, elicitation]) =>
      elicitation.mode === "form" ? [[key, defaultsOf(elicitation)]] : [],
    ),
    roots,
    task,
  });
  if (state.length > MAX_STATE_CHARACTERS) return { kind: "failure", problem: TOO_LARGE };
  if (roots.length === requests.length) return { kind: "answered", continuation: { state, answers: {} } };
  return {
    kind: "input",
    elicitations: Object.fromEntries(elicitations),
    ...(samplings.length > 0 && { samplings: Object.fromEntries(samplings) }),
    state,
  };
}

/** Sends a request, and repeats it with an empty list for as long as a 2026 server asks for roots and nothing else. */
export async function requestAnsweringRoots<Refusal extends AnyRefusal>(
  request: Requester<Refusal>,
  method: string,
  params: JsonObject,
  { continuation, hooks }: { continuation?: Continuation; hooks?: CallHooks } = {},
): Promise<RequestOutcome | Refusal> {
  for (let round = 1; ; round++) {
    const outcome = await request(method, { ...params, ...continuationParams(continuation) }, hooks);
    if (outcome.kind !== "result" || round === MAX_ROOTS_ROUNDS) return outcome;
    const { result } = outcome;
    if (result.resultType !== "input_required" || !hasInputRequests(result)) return outcome;
    const asked = inputRequiredOutcome(result, { canSample: false });
    if (asked.kind !== "answered") return outcome;
    ({ continuation } = asked);
  }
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

/** Whether the user declined a sampling request. A 2026 server cannot be told so: it takes only a model's message. */
export function wasSamplingDeclined(continuation: Continuation | undefined): boolean {
  return Object.values(continuation?.samples ?? {}).includes(null);
}

/** The params that carry the answers back to a 2026 server when its tool is called again. */
export function continuationParams(continuation: Continuation | undefined): {
  inputResponses?: JsonObject;
  requestState?: string;
} {
  if (!continuation) return {};
  const { requestState, forms, urlsFirst, roots } = stateOf(continuation);
  if (urlsFirst) return {};
  const defaults = new Map(forms);
  const responses = [
    ...Object.entries(continuation.answers).map(([key, answer]) => [key, withDefaults(answer, defaults.get(key))]),
    ...Object.entries(continuation.samples ?? {}),
    ...roots.map((key) => [key, { roots: [] }]),
  ];
  return { inputResponses: Object.fromEntries(responses), requestState };
}
