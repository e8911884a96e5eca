import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequest,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import type { InputOutcome } from "../mcp/methods/continuation.ts";
import type { Continuation, Elicitation } from "../mcp/types.ts";
import { seal, unseal } from "../platform/secrets/seal.ts";
import { settingsOf } from "../platform/settings.ts";
import { withDigits } from "./results.ts";

const ElicitationEnvelope = z.object({ [CLIENT_CAPABILITIES_META_KEY]: z.object({ elicitation: JsonObject }) });

/**
 * The user and tool of a call. The client holds the call's state between rounds, sealed so that it opens only for
 * these.
 */
type CallIdentity = [userId: string, tool: string];

/**
 * Turns a server's elicitations into an input-required result for the client. Returns null if the client's protocol is
 * older than 2026, or if it cannot show one of them.
 */
export async function toInputRequired(
  env: Env,
  call: CallIdentity,
  { mcpReq }: ServerContext,
  { elicitations, state }: InputOutcome,
): Promise<InputRequiredResult | null> {
  const modes = ElicitationEnvelope.safeParse(mcpReq.envelope).data?.[CLIENT_CAPABILITIES_META_KEY].elicitation;
  if (!modes) return null;
  const requests: [string, InputRequest][] = [];
  for (const [key, elicitation] of Object.entries(elicitations)) {
    // A client that declares no elicitation mode supports forms.
    const request =
      (modes[elicitation.mode] || (elicitation.mode === "form" && !modes.url)) && toInputRequest(elicitation);
    if (!request) return null;
    requests.push([key, request]);
  }
  const requestState = await seal(settingsOf(env), ["gateway input", ...call], state ?? "");
  return inputRequired({ inputRequests: Object.fromEntries(requests), requestState });
}

function toInputRequest(elicitation: Elicitation): InputRequest | null {
  if (elicitation.mode === "url")
    return inputRequired.elicitUrl({ message: elicitation.message, url: elicitation.url });
  const form = { message: elicitation.message, requestedSchema: elicitation.schema };
  return withDigits(isSpecType.ElicitRequestFormParams)(form) ? inputRequired.elicit(form) : null;
}

/**
 * Reads the state and the user's answers from a call that the client has repeated. Returns undefined for a first call.
 */
export async function readContinuation(
  env: Env,
  call: CallIdentity,
  { mcpReq }: ServerContext,
): Promise<Continuation | undefined> {
  const sealed = mcpReq.requestState();
  if (typeof sealed !== "string") return undefined;
  const state = await unseal(settingsOf(env), ["gateway input", ...call], sealed);
  if (state === null)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "This requestState is not from this tool.");
  const answers = Object.keys(mcpReq.inputResponses ?? {}).flatMap((key) => {
    const answer = inputResponse(mcpReq.inputResponses, key);
    return answer.kind === "elicit"
      ? [[key, { action: answer.action, content: isJsonObject(answer.content) ? answer.content : undefined }] as const]
      : [];
  });
  return { state: state || undefined, answers: Object.fromEntries(answers) };
}
