import { type Client, ProtocolError } from "@modelcontextprotocol/client";
import { unlessAborted } from "../../platform/waits.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import type { Elicitation, ElicitationAnswer } from "../types.ts";
import { currentFlight, type Flight, type Wire } from "./flight.ts";
import { RPC_CODES } from "./refusal.ts";

const MAX_OPEN_QUESTIONS = 10;

/** Answers an older server's requests. It is the fallback handler because that one is given an imperfect form too. */
export function serveQuestions(wire: Wire): Client["fallbackRequestHandler"] {
  /** The open questions, each with the call that it was put through. */
  const open = new Map<AbortSignal, Flight>();

  /** Puts a question to the user through a call, and through the next if that one ends first. */
  async function ask(elicitation: Elicitation, askers: Flight[], withdrawn: AbortSignal): Promise<ElicitationAnswer> {
    if (open.size >= MAX_OPEN_QUESTIONS) return { action: "cancel" };
    const busy = new Set(open.values());
    for (const flight of askers.toSorted((a, b) => Number(busy.has(a)) - Number(busy.has(b)))) {
      const lapse = AbortSignal.any([withdrawn, flight.over]);
      if (!flight.elicit || lapse.aborted) continue;
      open.set(withdrawn, flight);
      const answer = await unlessAborted(flight.elicit(elicitation, lapse), lapse).catch(() => null);
      open.delete(withdrawn);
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
    // On the server's own stream, nothing says which request is behind it.
    const carrier = currentFlight();
    const askers = carrier ? [carrier] : [...wire.flights];
    const resumes = askers.map(({ deadline }) => deadline.suspend());
    try {
      return { ...withDefaults(await ask(elicitation, askers, mcpReq.signal), defaultsOf(elicitation)) };
    } finally {
      for (const resume of resumes) resume();
    }
  };
}
