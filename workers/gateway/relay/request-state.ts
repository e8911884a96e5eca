import { z } from "zod";
import type { Connection } from "../../bindings/types.ts";
import { JsonObject } from "../../contract/common.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { settingsOf } from "../../platform/settings.ts";
import { isMerged, type RequestContext } from "./context.ts";
import { rpcFailure } from "./errors.ts";
import { formDefaultsOf, type InputRequests, withFormDefaults } from "./questions.ts";

/** What a 2026 client holds for Madang between the rounds of a request. */
const RequestState = z.object({
  /** The server's own opaque state, which is sent back to it. */
  requestState: z.string().optional(),
  /** The key of each form, with the default values of its fields. */
  forms: z.array(z.tuple([z.string(), JsonObject])).default([]),
  /** Whether a 2025 server wants its user to visit pages first. Such a server is sent no answers, only the request again. */
  urlsFirst: z.boolean().default(false),
});
type RequestState = z.infer<typeof RequestState>;

/** A client's request, under the names that its server knows. */
export interface RelayedRequest {
  connection: Connection;
  method: string;
  params: JsonObject;
  /** An approved call may run only once. So Madang answers its rounds itself, since a client could send a `requestState` twice. */
  isApproved?: boolean;
}

/** A state opens only for the caller, the server and the tool, prompt or resource that it was made for. */
function sealingContext({ connection, method, params }: RelayedRequest): string[] {
  return ["gateway request", connection.callerId, connection.serverId, method, String(params.name ?? params.uri)];
}

/** Makes the `input_required` result by which a 2026 client is asked, and then repeats its request. */
export async function toInputRequired(
  context: RequestContext,
  request: RelayedRequest,
  inputRequests: InputRequests,
  state: Partial<RequestState>,
): Promise<JsonObject> {
  const forms = (isMerged(context) ? inputRequests : []).flatMap(([key, asked]) => {
    const defaults = formDefaultsOf(asked);
    return defaults ? [[key, defaults]] : [];
  });
  return {
    resultType: "input_required",
    inputRequests: Object.fromEntries(inputRequests),
    requestState: await seal(settingsOf(context.env), sealingContext(request), JSON.stringify({ ...state, forms })),
  };
}

/**
 * Returns the params of a request with the server's own state in place of the sealed one. Returns null if the user did
 * not accept a page that a 2025 server requires, since that server would only ask for it again.
 */
export async function openRequestState({ env }: RequestContext, request: RelayedRequest): Promise<JsonObject | null> {
  const { requestState: sealed, inputResponses, ...params } = request.params;
  if (sealed === undefined) return request.params;
  const text = typeof sealed === "string" ? await unseal(settingsOf(env), sealingContext(request), sealed) : null;
  if (text === null) throw rpcFailure("invalidParams", explain("gateway_state_unknown"));
  const { requestState, forms, urlsFirst } = RequestState.parse(parseJson(text));
  const answers = Object.entries(isJsonObject(inputResponses) ? inputResponses : {});
  if (urlsFirst)
    return answers.every(([, answer]) => isJsonObject(answer) && answer.action === "accept") ? params : null;
  const defaults = new Map(forms);
  const filled = answers.map(([key, answer]) => [key, withFormDefaults(answer, defaults.get(key))]);
  return { ...params, inputResponses: Object.fromEntries(filled), requestState };
}
