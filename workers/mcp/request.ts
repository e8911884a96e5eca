import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import { apiError } from "../platform/errors.ts";
import { sleep, unlessAborted } from "../platform/waits.ts";
import { diagnoseRequestError, wasRedirectedToOtherOrigin } from "./diagnosis.ts";
import type { Session, Sessions } from "./session/sessions.ts";
import type { Challenged, Endpoint, RequestFailure, RequestOutcome } from "./types.ts";
import { isStateless } from "./versions.ts";
import { type Timeouts, withDeadline } from "./wire/deadline.ts";
import type { RpcRequest } from "./wire/dispatcher.ts";
import { isChallenge, ResponseError } from "./wire/response-error.ts";

/** A request is tried with at most three credentials: the cached one, the newest, and a refreshed one. */
const MAX_CREDENTIALS = 3;
/** The most times that a request is sent to a server that keeps putting it off. */
const MAX_POSTPONEMENTS = 10;

/** A server and the sessions with it. `endpoint` is replaced when its credential is renewed. */
export interface McpClient {
  endpoint: Endpoint;
  sessions: Pick<Sessions, "open">;
}

/** Sends a request of any method under a deadline. A failure is returned with its cause, and never thrown. */
export async function sendRequest(
  client: McpClient,
  rpc: Omit<RpcRequest, "deadline">,
  timeouts: Timeouts,
): Promise<RequestOutcome | Challenged> {
  try {
    const { url } = client.endpoint;
    const result = await withDeadline(url, timeouts, (deadline) => sendWithSafeRetries(client, { ...rpc, deadline }));
    return { kind: "result", result };
  } catch (error) {
    if (isChallenge(error) && !wasRedirectedToOtherOrigin(error, client.endpoint)) {
      return { kind: "challenge", challenge: error.challenge };
    }
    return toFailure(error, client.endpoint);
  }
}

/** Describes what `sendWithSafeRetries` threw. */
export function toFailure(error: unknown, endpoint: Endpoint): RequestFailure {
  const problem = diagnoseRequestError(error, endpoint);
  return error instanceof ResponseError && error.error
    ? { kind: "failure", problem, rpcError: { ...error.error, status: error.status } }
    : { kind: "failure", problem };
}

/**
 * The only place where a request other than a handshake is ever sent again. That happens only when the server has said
 * that it did not run the request: it put the request off, rejected the credential, no longer has the session, or now
 * speaks another protocol version. Any other failure is thrown, because the request may have run.
 */
export async function sendWithSafeRetries(client: McpClient, rpc: RpcRequest): Promise<JsonObject> {
  const { deadline } = rpc;
  let { params } = rpc;
  let postponements = 0;
  let credentials = 1;
  let mayReplaceSession = true;
  for (;;) {
    deadline.signal.throwIfAborted();
    let session: Session | undefined;
    try {
      session = await client.sessions.open(client.endpoint, rpc);
      deadline.touch();
      const result = await session.send({
        ...rpc,
        params: isStateless(session.protocol) ? params : withoutContinuation(params),
      });
      if (!isPostponed(result) || ++postponements === MAX_POSTPONEMENTS) return result;
      params = { ...withoutContinuation(params), requestState: result.requestState };
      await sleep(postponements * 100, deadline.signal);
    } catch (error) {
      if (!(error instanceof ResponseError)) throw error;
      // Without a session, the error is the handshake's, and the request has not been sent.
      if (session && error.followsSeeOther) throw failureAfterSeeOther(error);
      if (error.status === 401) {
        if (credentials++ === MAX_CREDENTIALS || !(await renewCredential(client, error, rpc))) throw error;
        // Each credential has a session of its own, and the new one's may have expired too.
        mayReplaceSession = true;
      } else {
        if (!mayReplaceSession || !(await session?.replaceIfStale(error))) throw error;
        mayReplaceSession = false;
      }
    }
  }
}

/**
 * A 303 says that the server has taken the request, so what the next address answers is no refusal of it. Only a
 * JSON-RPC error under a successful status is still the request's own response.
 */
function failureAfterSeeOther(response: ResponseError): Error {
  const { status, error } = response;
  return error && status < 300 ? response : apiError("failed_after_see_other", { status });
}

/** Whether a result asks nothing of the user, and only wants the request to be repeated with its state. */
function isPostponed(result: JsonObject): boolean {
  return result.resultType === "input_required" && !hasInputRequests(result) && typeof result.requestState === "string";
}

export function hasInputRequests({ inputRequests }: JsonObject): boolean {
  return isJsonObject(inputRequests) && Object.keys(inputRequests).length > 0;
}

/** Removes the params that continue a request after `input_required`. Only a 2026 server knows them. */
function withoutContinuation(params: JsonObject | undefined): JsonObject | undefined {
  if (!params) return undefined;
  const { inputResponses: _inputResponses, requestState: _requestState, ...rest } = params;
  return rest;
}

/** Gives the client a newer credential, if there is one. The wait for it does not count as the server's silence. */
async function renewCredential(client: McpClient, rejection: ResponseError, rpc: RpcRequest): Promise<boolean> {
  const { endpoint } = client;
  if (!endpoint.renewCredential || wasRedirectedToOtherOrigin(rejection, endpoint)) return false;
  const resume = rpc.deadline.suspend();
  const renewed = await unlessAborted(endpoint.renewCredential(), rpc.deadline.signal).finally(resume);
  if (renewed) client.endpoint = { ...endpoint, ...renewed };
  return renewed !== null;
}
