import {
  Client,
  ProtocolError,
  type Request,
  type RequestOptions,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { capabilitiesForEra, DEFAULT_CAPABILITIES } from "../../contract/protocol/capabilities.ts";
import { unlessAborted } from "../../platform/waits.ts";
import type { ClientAnswer, Protocol } from "../types.ts";
import { isStateless } from "../versions.ts";
import type { Dispatcher, PendingRequest } from "./dispatcher.ts";
import { RPC_CODES } from "./messages.ts";

const CLIENT_INFO = { name: "madang", version: "1.0.0" };
/** The client capabilities that the revision 2025-06-18 knew. */
const PLAIN_CAPABILITIES = ["elicitation", "sampling", "roots"];
const MAX_OPEN_REQUESTS = 10;

/** How the dispatcher hands over a server's result or params, so that the SDK's schemas do not touch them. */
const Wrapped = z.object({ sent: z.custom<JsonObject>(isJsonObject) });
const WrappedRequest = Wrapped.extend({ id: z.union([z.string(), z.custom<JsonNumber>(isJsonNumber)]) });

/** An SDK client that sends any method, returns any result as it came, and answers a pre-2026 server's requests. */
export class LenientClient extends Client {
  readonly versions: string[];
  /** Set before `connect`, this gets the result of the next request, which is the handshake. */
  onInitializeResult?: (serverResult: JsonObject) => void;
  /** The server's open requests, by their cancellation signal, each with the call that is answering it. */
  readonly #open = new Map<AbortSignal, PendingRequest>();

  constructor(dispatcher: Dispatcher, protocol: Protocol, capabilities = DEFAULT_CAPABILITIES) {
    const versions = [protocol.version, ...SUPPORTED_PROTOCOL_VERSIONS];
    super(protocol.declaration ? CLIENT_INFO : { ...CLIENT_INFO, title: "Madang" }, {
      capabilities: capabilitiesToDeclare(capabilities, protocol),
      supportedProtocolVersions: versions,
    });
    this.versions = versions;
    // The fallback handler is used, because it also gets forms that fail the SDK's validation.
    this.fallbackRequestHandler = (request, { mcpReq }) =>
      this.#answer(request, dispatcher.requestsBehind(mcpReq.id), mcpReq.signal);
  }

  override async request({ method, params }: Request, options?: RequestOptions): Promise<JsonObject> {
    const { onInitializeResult } = this;
    this.onInitializeResult = undefined;
    // The SDK refuses a method that belongs to another revision, and checks the result of one that it knows. So it is
    // given a name that it does not know, and the transport puts the real one back.
    const request = { method: onInitializeResult ? method : "madang/request", params };
    const { sent } = await super.request(request, Wrapped, options);
    onInitializeResult?.(sent);
    return sent;
  }

  async #answer(
    { method, params }: Request,
    candidates: PendingRequest[],
    cancelled: AbortSignal,
  ): Promise<JsonObject> {
    const resumes = candidates.map(({ deadline }) => deadline.suspend());
    const given = await this.#askCallers(method, WrappedRequest.parse(params), candidates, cancelled);
    for (const resume of resumes) resume();
    const answer = given ?? unattendedAnswer(method);
    if ("result" in answer) return answer.result;
    throw new ProtocolError(answer.error.code, answer.error.message, answer.error.data);
  }

  /** Gets an answer from one of the calls, and from the next if that call has none or ends first. It never rejects. */
  async #askCallers(
    method: string,
    { sent, id }: z.infer<typeof WrappedRequest>,
    candidates: PendingRequest[],
    cancelled: AbortSignal,
  ): Promise<ClientAnswer | null> {
    if (this.#open.size >= MAX_OPEN_REQUESTS) return null;
    const busy = new Set(this.#open.values());
    for (const pending of candidates.toSorted((a, b) => Number(busy.has(a)) - Number(busy.has(b)))) {
      const unwanted = AbortSignal.any([cancelled, pending.ended.signal]);
      if (!pending.onRequest || unwanted.aborted) continue;
      this.#open.set(cancelled, pending);
      const answer = await unlessAborted(pending.onRequest(method, sent, unwanted, id), unwanted).catch(() => null);
      this.#open.delete(cancelled);
      if (answer) return answer;
    }
    return null;
  }
}

/** Lessens the capabilities for a strict server: to what the revision 2025-06-18 knew, or to none. */
function capabilitiesToDeclare(capabilities: JsonObject, protocol: Protocol): JsonObject {
  if (!protocol.declaration) return capabilitiesForEra(capabilities, isStateless(protocol) ? "stateless" : "handshake");
  const names = protocol.declaration === "plain" ? PLAIN_CAPABILITIES.filter((name) => capabilities[name]) : [];
  return Object.fromEntries(names.map((name) => [name, {}]));
}

/** The answer to a request that no caller takes. Servers often ask for roots right after the handshake. */
function unattendedAnswer(method: string): ClientAnswer {
  if (method === "elicitation/create") return { result: { action: "cancel" } };
  if (method === "roots/list") return { result: { roots: [] } };
  return { error: { code: RPC_CODES.methodNotFound, message: "Madang does not offer this method here." } };
}
