import { describeCallProblem } from "../../bindings/call.ts";
import type { Denial } from "../../bindings/endpoint.ts";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { RequestOutcome } from "../../mcp/types.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { settingsOf } from "../../platform/settings.ts";
import { missingCapability } from "./capabilities.ts";
import { isMerged, type RequestContext } from "./context.ts";
import { describe, RpcFailure } from "./errors.ts";
import type { InputRequests } from "./questions.ts";

/** A request that the gateway has given up, though its server is in order. `rpcError` says so in MCP's own terms. */
interface Abandoned {
  kind: "abandoned";
  problem: Explanation;
  rpcError?: Extract<RequestOutcome, { kind: "failure" }>["rpcError"];
}

/** How a client's request to one server ended. */
export type Outcome = RequestOutcome | Denial | Abandoned;
export type Unsuccessful = Exclude<Outcome, { kind: "result" }>;

export function abandon(problem: Explanation): Abandoned {
  return { kind: "abandoned", problem };
}

/** Gives up a request whose server has asked what the client did not answer. */
export function abandonUnanswered({ env, client }: RequestContext, requests: InputRequests): Abandoned {
  const abandoned = abandon(explain("gateway_question_unanswered", { url: settingsOf(env).PUBLIC_URL }));
  const missing = requests.flatMap(([, request]) => missingCapability(client, request) ?? []);
  if (!client.isStateless || missing.length === 0) return abandoned;
  const data = { requiredCapabilities: Object.assign({}, ...missing) };
  const message = describe(abandoned.problem);
  return { ...abandoned, rpcError: { code: RPC_CODES.missingCapability, message, data, status: 400 } };
}

export function rpcErrorOf(outcome: Outcome): Abandoned["rpcError"] {
  return "rpcError" in outcome ? outcome.rpcError : undefined;
}

/** Returns a request's result, or throws the server's own error, or else one that says what the user can do. */
export function resultOf(context: RequestContext, connection: Connection, outcome: Outcome): JsonObject {
  if (outcome.kind === "result") return outcome.result;
  const isRefusedByRule = outcome.kind === "denied" && outcome.remedy === "rule";
  const code = isRefusedByRule ? RPC_CODES.invalidParams : RPC_CODES.internalError;
  const error = rpcErrorOf(outcome) ?? { code, message: describeOutcome(context, connection, outcome), status: 200 };
  throw new RpcFailure({ ...error, status: statusToPassOn(context, error.status) });
}

/**
 * One server's HTTP status must not pass for that of a whole toolbox. Nor may a server's 404 reach a session's client,
 * which would take its session for ended, and might send the request again in a new one.
 */
function statusToPassOn(context: RequestContext, status: number): number {
  return isMerged(context) || (status === 404 && context.client.session) ? 200 : status;
}

/** Words a failed tool call as a result, which the client's model can read. */
export function toErrorResult(context: RequestContext, connection: Connection, outcome: Unsuccessful): JsonObject {
  return errorResult(
    outcome.kind === "failure" ? describeCallProblem(outcome.problem) : describeOutcome(context, connection, outcome),
  );
}

export function errorResult(text: string): JsonObject {
  return { isError: true, content: [{ type: "text", text }] };
}

function describeOutcome(context: RequestContext, { slug }: Connection, outcome: Unsuccessful): string {
  const needsCredential = outcome.kind === "denied" && (outcome.remedy === "key" || outcome.remedy === "sign-in");
  return describe(outcome.problem) + (needsCredential ? ` Connect ${slug} at ${toolboxUrl(context)}` : "");
}

export function toolboxUrl({ env, caller }: RequestContext): string {
  return `${settingsOf(env).PUBLIC_URL}/settings?toolbox=${caller.toolbox.toolboxHandle}`;
}
