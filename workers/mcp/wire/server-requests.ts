import { type Client, ProtocolError } from "@modelcontextprotocol/client";
import { unlessAborted } from "../../platform/waits.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import type { Elicitation, ElicitationAnswer } from "../types.ts";
import { type ChannelInternals, currentRequest, type PendingRequest } from "./pending-requests.ts";
import { RPC_CODES } from "./response-error.ts";

const MAX_OPEN_ELICITATIONS = 10;

/**
 * Creates the handler for a pre-2026 server's requests, of which only elicitation is supported. It is installed as the
 * SDK's fallback handler, because that one also gets forms that fail the SDK's validation.
 */
export function createServerRequestHandler(channel: ChannelInternals): Client["fallbackRequestHandler"] {
  /** The open elicitations, by their cancellation signal, each with the call through which the user was asked. */
  const open = new Map<AbortSignal, PendingRequest>();

  /** Asks the user through one of the calls, and through the next if that call ends before the user answers. */
  async function ask(
    elicitation: Elicitation,
    candidates: PendingRequest[],
    cancelled: AbortSignal,
  ): Promise<ElicitationAnswer> {
    if (open.size >= MAX_OPEN_ELICITATIONS) return { action: "cancel" };
    const busy = new Set(open.values());
    for (const pending of candidates.toSorted((a, b) => Number(busy.has(a)) - Number(busy.has(b)))) {
      const unwanted = AbortSignal.any([cancelled, pending.ended]);
      if (!pending.elicit || unwanted.aborted) continue;
      open.set(cancelled, pending);
      const answer = await unlessAborted(pending.elicit(elicitation, unwanted), unwanted).catch(() => null);
      open.delete(cancelled);
      if (answer) return answer;
    }
    return { action: "cancel" };
  }

  return async ({ method, params }, { mcpReq }) => {
    if (method !== "elicitation/create") {
      throw new ProtocolError(RPC_CODES.methodNotFound, "Madang does not offer this method.");
    }
    const elicitation = toElicitation(params);
    if (!elicitation)
      throw new ProtocolError(RPC_CODES.invalidParams, "An elicitation needs a form or an http(s) URL.");
    // On the standalone stream, nothing says which call an elicitation belongs to, so every pending one is a candidate.
    const current = currentRequest();
    const candidates = current ? [current] : [...channel.pendingRequests];
    const resumes = candidates.map(({ deadline }) => deadline.suspend());
    try {
      return { ...withDefaults(await ask(elicitation, candidates, mcpReq.signal), defaultsOf(elicitation)) };
    } finally {
      for (const resume of resumes) resume();
    }
  };
}
