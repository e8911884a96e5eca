import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { defaultsOf, toElicitation } from "../../mcp/elicitation.ts";
import type { ClientAnswer } from "../../mcp/types.ts";
import { missingCapability } from "./capabilities.ts";
import { isMerged, type RequestContext, type ServerRequest } from "./context.ts";
import { qualifyTasks, unqualifyTasks } from "./names.ts";

/** The most requests that a 2026 server can make of a client in one result. */
const MAX_INPUT_REQUESTS = 10;

/** The requests in an `input_required` result or in a task, each under its key. */
export type InputRequests = [key: string, request: ServerRequest][];

/** Puts a server's request to the client. It gives null if the client has not declared that it can answer. */
export async function askClient(
  context: RequestContext,
  { slug }: Connection,
  request: ServerRequest,
  signal: AbortSignal,
): Promise<ClientAnswer | null> {
  if (missingCapability(context.client, request)) return null;
  const { method, params } = context.client.isStateless ? request : withElicitationId(request);
  if (!isMerged(context)) return context.ask({ method, params }, signal);
  const answer = await context.ask({ method, params: qualifyTasks(slug, params) }, signal);
  if (!answer || "error" in answer) return answer;
  return { result: withFormDefaults(unqualifyTasks(answer.result), formDefaultsOf(request)) };
}

/** The revision 2025-11-25 requires an id of a URL elicitation, and a 2026 server gives none. */
function withElicitationId({ method, params }: ServerRequest): ServerRequest {
  const isPage = method === "elicitation/create" && params.mode === "url";
  return { method, params: isPage ? { elicitationId: crypto.randomUUID(), ...params } : params };
}

/** Reads the `inputRequests` of a result or a task. Returns null if they are not all requests, or are too many. */
export function readInputRequests({ inputRequests }: JsonObject): InputRequests | null {
  const listed = Object.entries(isJsonObject(inputRequests) ? inputRequests : {});
  const requests = listed.flatMap(([key, request]): InputRequests => {
    if (!isJsonObject(request) || typeof request.method !== "string") return [];
    return [[key, { method: request.method, params: isJsonObject(request.params) ? request.params : {} }]];
  });
  return requests.length === listed.length && listed.length <= MAX_INPUT_REQUESTS ? requests : null;
}

/** Gets the `inputResponses` for a 2026 server from the client. Returns null if the client leaves one without a result. */
export async function collectAnswers(
  context: RequestContext,
  connection: Connection,
  requests: InputRequests,
): Promise<JsonObject | null> {
  const lacks = (request: ServerRequest): boolean => missingCapability(context.client, request) !== null;
  // Nobody is asked anything for a call that cannot go on. It can without roots, of which such a client has none.
  if (requests.some(([, request]) => lacks(request) && request.method !== "roots/list")) return null;
  const answers = await Promise.all(
    requests.map(async ([key, request]) => {
      if (lacks(request)) return [key, { roots: [] }];
      const answer = await askClient(context, connection, request, context.signal);
      return [key, answer && "result" in answer ? answer.result : null];
    }),
  );
  return answers.every(([, result]) => result) ? Object.fromEntries(answers) : null;
}

export function formDefaultsOf({ method, params }: ServerRequest): JsonObject | undefined {
  const elicitation = method === "elicitation/create" && toElicitation(params);
  return elicitation ? defaultsOf(elicitation) : undefined;
}

/** Fills the fields that a client left out of an accepted form. The merged endpoints do this, as the chat does. */
export function withFormDefaults<Answer>(answer: Answer, defaults: JsonObject | undefined): Answer {
  if (!defaults || !isJsonObject(answer) || answer.action !== "accept") return answer;
  return { ...answer, content: { ...defaults, ...(isJsonObject(answer.content) && answer.content) } };
}
