import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import type { CallHooks, Elicitation, ElicitationAnswer } from "../types.ts";
import { RPC_CODES } from "../wire/response-error.ts";

/** How a tool call asks the user on behalf of a pre-2026 server, whose call stays open meanwhile. */
export interface UserHooks {
  /** `signal` aborts when no answer is wanted any more. */
  elicit?: (elicitation: Elicitation, signal: AbortSignal) => Promise<ElicitationAnswer>;
}

/** Makes the `onRequest` of a tool call, which checks each of the server's requests and puts it to the user. */
export function answerThroughUser({ elicit }: UserHooks): NonNullable<CallHooks["onRequest"]> {
  return async (method, params, signal) => {
    if (method !== "elicitation/create" || !elicit) return null;
    const elicitation = toElicitation(params);
    if (!elicitation) {
      return { error: { code: RPC_CODES.invalidParams, message: "An elicitation needs a form or an http(s) URL." } };
    }
    return { result: { ...withDefaults(await elicit(elicitation, signal), defaultsOf(elicitation)) } };
  };
}
