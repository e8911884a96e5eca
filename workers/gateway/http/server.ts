import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { HANDSHAKE_VERSION } from "../../mcp/versions.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { parseJsonBody, readRequestBody } from "../../platform/body.ts";
import type { GatewayCaller } from "../caller.ts";
import { answerRequest, passOnNotification, reopenServerSession } from "../methods.ts";
import { answersQuestions } from "../relay/capabilities.ts";
import type { Client, ClientHooks, RequestContext } from "../relay/context.ts";
import { RpcFailure, rpcFailure, toRpcFailure } from "../relay/errors.ts";
import { ASKING_METHODS } from "../relay/relay.ts";
import { Scopes } from "../relay/scopes.ts";
import type { GatewayStorage } from "../storage.ts";
import { streamToSession } from "../streams/subscriptions.ts";
import { addClient, findClient, ownerOf } from "./client-sessions.ts";
import { errorForEra } from "./eras.ts";
import { HeldRequests } from "./held-requests.ts";
import { type ClientCall, type Inbound, readInbound } from "./inbound.ts";
import { tightenMessage } from "./loose-messages.ts";
import { OpenQuestions } from "./open-questions.ts";
import { refuseIfTooMany } from "./rate.ts";
import { type FinalMessage, Reply } from "./reply.ts";
import { ResumableStreams } from "./resumable-streams.ts";

const SESSION_HEADER = "mcp-session-id";
/** The most requests and standing streams that one caller's clients have open at a time. */
const MAX_RUNNING = 500;
const STANDING_KEEP_ALIVE_MS = 5000;
/** Stands for a session's standing stream where a request has its id. */
const STANDING_STREAM = Symbol("standing stream");

/** One HTTP request, and who has sent it. */
type Incoming = Pick<RequestContext, "request" | "caller" | "client">;

const NO_CLIENT_HOOKS = { notify() {}, ask: async () => null };

/**
 * The Streamable HTTP server of one caller, for both eras. The SDK's server is not used, since it rebuilds what it
 * knows and refuses what it does not, and a gateway must pass on both as they came.
 */
export class GatewayServer {
  readonly #env: Env;
  readonly #storage: GatewayStorage;
  readonly #scopes: Scopes;
  readonly #held = new HeldRequests();
  readonly #questions = new OpenQuestions();
  readonly #resumable = new ResumableStreams();
  /** What is running, each with the session and the request id by which a 2025 client cancels it. */
  readonly #running = new Map<AbortController, { session: string; id: unknown }>();

  constructor(env: Env, storage: GatewayStorage) {
    this.#env = env;
    this.#storage = storage;
    this.#scopes = new Scopes(storage);
  }

  async fetch(request: Request, caller: GatewayCaller): Promise<Response> {
    const sessionClient = (): Client => findClient(this.#storage, caller, request.headers.get(SESSION_HEADER));
    let body: unknown;
    try {
      if (request.method !== "POST") return await this.#serveSession({ request, caller, client: sessionClient() });
      body = await readMessages(request);
      const inbound = readInbound(request.headers, body);
      const isBatch = Array.isArray(body);
      const refusal = await refuseIfTooMany(this.#env, this.#storage, caller, { ...inbound, isBatch });
      if (refusal) return refusal;
      const [first] = inbound.requests;
      const client =
        inbound.statelessClient ??
        (first?.method === "initialize" ? addClient(this.#storage, caller, first.params) : sessionClient());
      return await this.#servePost({ request, caller, client }, inbound, isBatch);
    } catch (error) {
      const id = isJsonObject(body) && (typeof body.id === "string" || isJsonNumber(body.id)) ? body.id : null;
      const { error: rpcError, status } = errorForEra({ isStateless: false }, toRpcFailure(error));
      return Response.json({ jsonrpc: "2.0", id, error: rpcError }, { status });
    }
  }

  cancelAll(): void {
    for (const running of this.#running.keys()) running.abort();
  }

  async #servePost(
    incoming: Incoming,
    { requests, notifications, responses }: Inbound,
    isBatch: boolean,
  ): Promise<Response> {
    const { request, client } = incoming;
    for (const response of responses) this.#questions.answer(client.session?.id ?? "", response);
    await Promise.all(notifications.map((notification) => this.#receiveNotification(incoming, notification)));
    const [first] = requests;
    if (!first) return new Response(null, { status: 202 });

    const isStanding = first.method === "subscriptions/listen";
    // Only 2025-11-25 lets a stream begin with an empty event, which gives the id to resume from.
    const isResumable = client.session?.version === HANDSHAKE_VERSION && incoming.caller.server !== null;
    const streamId = isResumable ? crypto.randomUUID() : undefined;
    const reply = new Reply({
      signal: request.signal,
      streams: streamingFor(incoming, first.method),
      isBatch,
      streamId,
      statusWaitMs: statusWaitOf(incoming),
      keepAliveMs: isStanding ? STANDING_KEEP_ALIVE_MS : undefined,
    });
    const answering = Promise.all(requests.map((call) => this.#answer(incoming, call, reply)));
    if (streamId) this.#resumable.keep(`${client.session?.id} ${streamId}`, reply, answering);
    void answering.then((finals) => reply.end(finals.flat()));
    const response = await reply.response;
    if (client.session && first.method === "initialize") {
      if (response.ok) response.headers.set(SESSION_HEADER, client.session.id);
      else this.#storage.endSession(client.session.id);
    }
    return response;
  }

  /** Gives a request's response, or none if the client has cancelled it. It never rejects. */
  async #answer(incoming: Incoming, call: ClientCall, reply: Reply): Promise<FinalMessage[]> {
    const { caller, client } = incoming;
    const { id, method } = call;
    let isCancelled = false;
    const work = (hooks: Partial<ClientHooks>): Promise<JsonObject> =>
      this.#run(incoming, id, hooks, (context) =>
        answerRequest(context, call).finally(() => {
          isCancelled = context.signal.aborted;
        }),
      );
    try {
      const mayBeHeld = client.isStateless && ASKING_METHODS.has(method);
      const result = await (mayBeHeld
        ? this.#held.serve(ownerOf(caller), call, reply, work)
        : work(this.#hooksOf(client, reply)));
      return isCancelled ? [] : [{ message: { id, result }, status: 200 }];
    } catch (error) {
      if (isCancelled || (client.isStateless && reply.left.aborted)) return [];
      const { error: rpcError, status } = errorForEra(client, toRpcFailure(error));
      return [{ message: { id, error: rpcError }, status }];
    }
  }

  /** A stateless client cancels a request by leaving. From a 2025 client, a lost connection must not be taken so. */
  #hooksOf({ isStateless, session }: Client, reply: Reply): Partial<ClientHooks> {
    return {
      notify: (method, params) => reply.send({ method, params }),
      ...(isStateless && { signal: reply.left }),
      ...(session && { ask: (question, signal) => this.#questions.ask(session.id, reply, question, signal) }),
    };
  }

  async #receiveNotification(incoming: Incoming, notification: ClientCall): Promise<void> {
    if (notification.method === "notifications/cancelled") {
      this.#cancel(incoming, (id) => id === withDoubles(notification.params.requestId));
    } else {
      await this.#run(incoming, null, {}, (context) => passOnNotification(context, notification));
    }
  }

  /** Serves a GET, which opens the session's standing stream or resumes a response, and a DELETE, which ends the session. */
  async #serveSession(incoming: Incoming): Promise<Response> {
    const { request, client } = incoming;
    if (!client.session) return new Response(null, { status: 405, headers: { allow: "POST" } });
    const { id: sessionId } = client.session;
    if (request.method === "DELETE") {
      this.#storage.endSession(sessionId);
      this.#cancel(incoming, () => true);
      await this.#run(incoming, null, {}, reopenServerSession).catch(toRpcFailure);
      await this.#scopes.end(sessionId);
      return new Response(null, { status: 204 });
    }
    const lastEventId = request.headers.get("last-event-id");
    if (lastEventId) return this.#resumable.resume(`${sessionId} ${lastEventId}`);

    // A session has one standing stream. The earlier one may be dead without that having been noticed.
    this.#cancel(incoming, (id) => id === STANDING_STREAM);
    const reply = new Reply({ signal: request.signal, streams: "always", keepAliveMs: STANDING_KEEP_ALIVE_MS });
    reply.open();
    const hooks = { ...this.#hooksOf(client, reply), signal: reply.left };
    void this.#run(incoming, STANDING_STREAM, hooks, streamToSession)
      .catch(toRpcFailure)
      .finally(() => reply.end([]));
    return reply.response;
  }

  /** Runs work for a client in its scope, such that `#cancel` can find it by `id`. */
  async #run<Result>(
    incoming: Incoming,
    id: unknown,
    hooks: Partial<ClientHooks>,
    work: (context: RequestContext) => Promise<Result>,
  ): Promise<Result> {
    if (this.#running.size >= MAX_RUNNING) {
      throw rpcFailure("internalError", explain("gateway_too_many_requests", { limit: MAX_RUNNING }), { status: 429 });
    }
    const { caller, client } = incoming;
    const cancelled = new AbortController();
    const signal = hooks.signal ? AbortSignal.any([hooks.signal, cancelled.signal]) : cancelled.signal;
    // A server may remember a client's roots or answers, so only clients that can give none share a session with it.
    const ownScope = caller.server !== null || answersQuestions(client) ? client.session?.id : undefined;
    this.#running.set(cancelled, { session: sessionKeyOf(incoming), id: withDoubles(id) });
    try {
      return await this.#scopes.use(ownScope ?? ownerOf(caller), !ownScope, (scope) =>
        work({ ...incoming, ...NO_CLIENT_HOOKS, ...hooks, signal, scope, env: this.#env, storage: this.#storage }),
      );
    } finally {
      this.#running.delete(cancelled);
    }
  }

  #cancel(incoming: Incoming, matches: (id: unknown) => boolean): void {
    // Stateless clients of one token cannot be told apart, and each numbers its requests from the start.
    if (incoming.client.isStateless) return;
    const key = sessionKeyOf(incoming);
    for (const [running, { session, id }] of this.#running) if (session === key && matches(id)) running.abort();
  }
}

function sessionKeyOf({ caller, client, request }: Incoming): string {
  return JSON.stringify([ownerOf(caller), client.isStateless, request.headers.get(SESSION_HEADER)]);
}

/** The body is read as JSON, whatever type it was sent as. */
async function readMessages(request: Request): Promise<unknown> {
  const bytes = await readRequestBody(request);
  try {
    const body = parseJsonBody(bytes);
    return Array.isArray(body) ? body.map(tightenMessage) : tightenMessage(body);
  } catch (error) {
    throw new RpcFailure({ code: RPC_CODES.parseError, message: toRpcFailure(error).message, status: 400 });
  }
}

/** A client that does not ask for an event stream by name, such as curl, gets plain JSON. */
function streamingFor({ request, client }: Incoming, method: string): "never" | "ifNeeded" | "always" {
  if (client.isStateless && method === "subscriptions/listen") return "ifNeeded";
  if (!request.headers.get("accept")?.toLowerCase().includes("text/event-stream")) return "never";
  return client.isStateless && method !== "tools/call" ? "ifNeeded" : "always";
}

/**
 * Only the transparent endpoint passes on a server's status. A stateless client cancels by leaving, which a local workerd
 * notices only when it writes, so that client's stream must not begin late.
 */
function statusWaitOf({ caller, client }: Incoming): number {
  if (caller.server === null) return 500;
  return client.isStateless ? 2000 : 10_000;
}
