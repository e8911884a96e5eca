import type { LogLine, SamplingRequest } from "../../contract/protocol/mcp.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import { toSamplingRequest, unsupportedSampling } from "../sampling.ts";
import type { CallHooks, ClientAnswer, Elicitation, ElicitationAnswer } from "../types.ts";
import { RPC_CODES } from "../wire/messages.ts";

/**
 * How a tool call passes on what its server says and asks in mid-call. A pre-2026 server keeps the call open while it
 * waits. `signal` aborts when it wants no answer any more. `key` is the id of its request as JSON, under which a
 * `Continuation` can still bring the answer to a task after the connection has broken.
 */
export interface UserHooks {
  elicit?: (elicitation: Elicitation, signal: AbortSignal, key: string) => Promise<ElicitationAnswer>;
  /** Without this, a server of any revision is refused sampling. */
  sample?: (request: SamplingRequest, signal: AbortSignal, key: string) => Promise<ClientAnswer>;
  onLog?: (line: LogLine) => void;
}

/** Makes the `onRequest` of a tool call, which checks each of the server's requests and puts it to the user. */
export function answerThroughUser({ elicit, sample }: UserHooks): NonNullable<CallHooks["onRequest"]> {
  return async (method, params, signal, id) => {
    const key = JSON.stringify(id);
    if (method === "sampling/createMessage" && sample) {
      const request = toSamplingRequest(params);
      return request ? sample(request, signal, key) : invalidParams(unsupportedSampling().hint);
    }
    if (method !== "elicitation/create" || !elicit) return null;
    const elicitation = toElicitation(params);
    if (!elicitation) return invalidParams("An elicitation needs a form or an http(s) URL.");
    return { result: { ...withDefaults(await elicit(elicitation, signal, key), defaultsOf(elicitation)) } };
  };
}

function invalidParams(message: string): ClientAnswer {
  return { error: { code: RPC_CODES.invalidParams, message } };
}
