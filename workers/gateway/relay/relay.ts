import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { TASKS_EXTENSION } from "../../contract/protocol/capabilities.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { hasInputRequests } from "../../mcp/request.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { hasExtension, isStatelessFor, missingCapability } from "./capabilities.ts";
import { metaOf, pickMembers, type RequestContext } from "./context.ts";
import { abandon, abandonUnanswered, type Outcome } from "./outcomes.ts";
import { collectAnswers, type InputRequests, readInputRequests } from "./questions.ts";
import { openRequestState, type RelayedRequest, toInputRequired } from "./request-state.ts";
import { type Send, senderFor } from "./send.ts";
import { followTask, runAsTask } from "./tasks.ts";

/** How often a 2026 server can ask for input within one request of an older client. */
const MAX_ROUNDS = 20;

/**
 * The methods during which a server may ask for input, each with the params that say what it is about. No others are
 * sent, since a server that ignores case would read `Name` in place of the `name` that the rules were applied to.
 */
export const ASKING_METHODS = new Map([
  ["tools/call", ["name", "arguments", "task"]],
  ["prompts/get", ["name", "arguments"]],
  ["resources/read", ["uri"]],
]);

/**
 * Sends a client's request to its server, and does for each of the two what its era expects of the other. The
 * connection must have been read for this request.
 */
export async function relay(context: RequestContext, request: RelayedRequest): Promise<Outcome> {
  const { connection, method } = request;
  const { progressToken } = metaOf(request.params);
  // An approved call may have waited for its decision since its connection was read.
  const send = senderFor(context, connection, { progressToken, isJustRead: !request.isApproved });
  const members = ASKING_METHODS.get(method);
  if (!members) return send(method, request.params);

  const opened = request.isApproved
    ? pickMembers(request.params, [...members, "_meta"])
    : await openRequestState(context, request);
  if (!opened) return abandon(explain("page_declined"));
  let params = pickMembers(opened, [...members, "_meta", "inputResponses", "requestState"]);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const outcome = await sendRound(context, { connection, method, params }, send);
    if (outcome.kind === "failure") return (await askToOpenPages(context, request, outcome.rpcError)) ?? outcome;
    if (outcome.kind !== "result" || outcome.result.resultType !== "input_required") return outcome;
    const { result } = outcome;
    if (!hasInputRequests(result)) break;
    const requests = readInputRequests(result);
    if (!requests) return abandonUnanswered(context, []);
    const requestState = typeof result.requestState === "string" ? result.requestState : undefined;
    if (!request.isApproved && canAnswerInResult(context, requests)) {
      return {
        kind: "result",
        result: { ...result, ...(await toInputRequired(context, request, requests, { requestState })) },
      };
    }
    const inputResponses = await collectAnswers(context, connection, requests);
    if (!inputResponses) return abandonUnanswered(context, requests);
    params = { ...params, inputResponses, requestState };
  }
  return abandon(explain("call_postponed"));
}

function canAnswerInResult({ client }: RequestContext, requests: InputRequests): boolean {
  return client.isStateless && requests.every(([, request]) => !missingCapability(client, request));
}

/** Sends a request once. A task is passed on to a client that knows its form, and otherwise followed to its end. */
async function sendRound(context: RequestContext, request: RelayedRequest, send: Send): Promise<Outcome> {
  const { client } = context;
  const { connection, method } = request;
  const { task, ...plain } = request.params;
  if (task !== undefined && !client.isStateless && !isStatelessFor(client, connection)) {
    return send(method, request.params);
  }
  if (needsTask(context, request)) return runAsTask(send, plain, context.signal);
  const outcome = await send(method, plain);
  const isTask = outcome.kind === "result" && outcome.result.resultType === "task";
  if (!isTask || (client.isStateless && hasExtension(client, TASKS_EXTENSION))) return outcome;
  return followTask(context, connection, send, outcome.result);
}

/** Whether a 2025 server would refuse the call unless it were made as a task. */
function needsTask({ client }: RequestContext, { connection, method, params }: RelayedRequest): boolean {
  if (method !== "tools/call" || isStatelessFor(client, connection)) return false;
  const execution = connection.tools.find(({ name }) => name === params.name)?.execution;
  return isJsonObject(execution) && execution.taskSupport === "required";
}

/** Turns a 2025 server's "URL elicitation required" error into the result that means the same to a 2026 client. */
async function askToOpenPages(
  context: RequestContext,
  request: RelayedRequest,
  error: { code: number; data: unknown } | undefined,
): Promise<Outcome | undefined> {
  if (error?.code !== RPC_CODES.urlElicitationRequired) return undefined;
  const pages = isJsonObject(error.data) && Array.isArray(error.data.elicitations) ? error.data.elicitations : [];
  const inputRequests: JsonObject = Object.fromEntries(
    pages.map((params, index) => [`url-${index + 1}`, { method: "elicitation/create", params }]),
  );
  const requests = readInputRequests({ inputRequests });
  if (!requests?.length || !canAnswerInResult(context, requests)) return undefined;
  return { kind: "result", result: await toInputRequired(context, request, requests, { urlsFirst: true }) };
}
