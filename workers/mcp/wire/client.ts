import {
  Client,
  ProtocolError,
  type Request,
  type RequestOptions,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { unlessAborted } from "../../platform/waits.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import type { Elicitation, ElicitationAnswer, Protocol } from "../types.ts";
import { RPC_CODES } from "./response-error.ts";
import type { HttpTransport, PendingRequest } from "./transport.ts";

const CLIENT_INFO = { name: "madang", version: "1.0.0" };
/** What Madang says of itself: all of it, only what the revision 2025-06-18 knew, or only what every revision knows. */
const DECLARATIONS = {
  full: { info: { ...CLIENT_INFO, title: "Madang" }, capabilities: { elicitation: { form: {}, url: {} } } },
  plain: { info: CLIENT_INFO, capabilities: { elicitation: {} } },
  bare: { info: CLIENT_INFO, capabilities: {} },
};
const MAX_OPEN_ELICITATIONS = 10;

/** How the transport hands over a server's result or params, so that the SDK's schemas do not touch them. */
const Wrapped = z.object({ sent: z.custom<JsonObject>(isJsonObject) });

/** An SDK client that sends any method, returns any result as it came, and answers a pre-2026 server's elicitations. */
export class LenientClient extends Client {
  readonly versions: string[];
  /** Set before `connect`, this gets the result of the next request, which is the handshake. */
  onInitializeResult?: (serverResult: JsonObject) => void;
  /** The open elicitations, by their cancellation signal, each with the call through which the user was asked. */
  readonly #open = new Map<AbortSignal, PendingRequest>();

  constructor(transport: HttpTransport, { version, declaration }: Protocol) {
    const { info, capabilities } = DECLARATIONS[declaration ?? "full"];
    const versions = [version, ...SUPPORTED_PROTOCOL_VERSIONS];
    super(info, { capabilities, supportedProtocolVersions: versions });
    this.versions = versions;
    // The fallback handler is used, because it also gets forms that fail the SDK's validation.
    this.fallbackRequestHandler = (request, { mcpReq }) =>
      this.#answer(request, transport.requestsBehind(mcpReq.id), mcpReq.signal);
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
    if (method !== "elicitation/create") {
      throw new ProtocolError(RPC_CODES.methodNotFound, "Madang does not offer this method.");
    }
    const elicitation = toElicitation(Wrapped.parse(params).sent);
    if (!elicitation)
      throw new ProtocolError(RPC_CODES.invalidParams, "An elicitation needs a form or an http(s) URL.");
    const resumes = candidates.map(({ deadline }) => deadline.suspend());
    try {
      return { ...withDefaults(await this.#ask(elicitation, candidates, cancelled), defaultsOf(elicitation)) };
    } finally {
      for (const resume of resumes) resume();
    }
  }

  /** Asks the user through one of the calls, and through the next if that call ends before the user answers. */
  async #ask(
    elicitation: Elicitation,
    candidates: PendingRequest[],
    cancelled: AbortSignal,
  ): Promise<ElicitationAnswer> {
    if (this.#open.size >= MAX_OPEN_ELICITATIONS) return { action: "cancel" };
    const busy = new Set(this.#open.values());
    for (const pending of candidates.toSorted((a, b) => Number(busy.has(a)) - Number(busy.has(b)))) {
      const unwanted = AbortSignal.any([cancelled, pending.ended.signal]);
      if (!pending.elicit || unwanted.aborted) continue;
      this.#open.set(cancelled, pending);
      const answer = await unlessAborted(pending.elicit(elicitation, unwanted), unwanted).catch(() => null);
      this.#open.delete(cancelled);
      if (answer) return answer;
    }
    return { action: "cancel" };
  }
}
