import type { JsonObject } from "../../contract/common.ts";
import { explainedResult, type FailureCause, type Tool, type ToolResult } from "../../contract/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { hasInputRequests } from "../request.ts";
import type { CallHooks, Continuation, Requester, RequestOutcome } from "../types.ts";
import { HANDSHAKE_VERSION } from "../versions.ts";
import { RPC_CODES } from "../wire/response-error.ts";
import {
  continuationParams,
  type InputOutcome,
  inputRequiredOutcome,
  urlElicitationOutcome,
  wasUrlElicitationDeclined,
} from "./continuation.ts";
import { toContent, toToolResult } from "./results.ts";
import { answerThroughUser, type UserHooks } from "./server-requests.ts";

export type ToolCallHooks = Omit<CallHooks, "onRequest"> & UserHooks;

interface McpToolCall {
  /** The result is checked against the tool's `outputSchema`. */
  tool: Pick<Tool, "name" | "outputSchema">;
  arguments: JsonObject;
  continuation?: Continuation;
  /** Whether the server is spoken to without a session. */
  isStateless?: boolean;
}

type ToolResultOutcome = { kind: "result"; result: ToolResult };

/** How a `tools/call` ended. `input` means that the tool has not finished, and waits for the user's answers. */
export type ToolCallOutcome = ToolResultOutcome | InputOutcome | Extract<RequestOutcome, { kind: "failure" }>;

/** Calls a tool. A call that was stopped, or that the server answered with an error, gives an `isError` result. */
export async function sendToolCall<Refusal extends { kind: "challenge" | "denied" }>(
  request: Requester<Refusal>,
  { tool, continuation, arguments: input, isStateless }: McpToolCall,
  hooks: ToolCallHooks,
): Promise<ToolCallOutcome | Refusal> {
  if (wasUrlElicitationDeclined(continuation)) {
    return toolErrorOutcome(explain("page_declined"), "declined");
  }
  const params = { name: tool.name, arguments: input, ...continuationParams(continuation) };
  const outcome = await request("tools/call", params, {
    signal: hooks.signal,
    onProgress: throttleProgress(hooks.onProgress),
    onNotification: hooks.onNotification,
    onRequest: answerThroughUser(hooks),
  });
  if (outcome.kind === "result") {
    const { isError, content } = outcome.result;
    const texts =
      isError === true ? toContent(content).flatMap((block) => (block.type === "text" ? block.text : [])) : [];
    return (isStateless && needsSessionOutcome(texts.join("\n"))) || readResult(outcome.result, tool);
  }
  if (outcome.kind !== "failure") return outcome;
  if (hooks.signal.aborted) return toolErrorOutcome(explain("call_stopped"), "stopped");
  const { rpcError } = outcome;
  if (!rpcError || !isAboutTheCall(rpcError.status)) return outcome;
  return (
    (rpcError.code === RPC_CODES.urlElicitationRequired && urlElicitationOutcome(rpcError.data)) ||
    (isStateless && needsSessionOutcome(rpcError.message)) ||
    toolErrorOutcome(explain("call_rpc_error", { code: rpcError.code, quote: truncate(rpcError.message, 4000) }))
  );
}

/** The outcome of a tool call that ends in an `isError` result for this reason. */
export function toolErrorOutcome(explanation: Explanation, cause?: FailureCause): ToolResultOutcome {
  return { kind: "result", result: explainedResult(explanation, cause) };
}

/**
 * Names the remedy if a tool's error says that it could not ask the client mid-call, as Python's `ctx.elicit` does. The
 * stateless revision has no way to do that.
 */
function needsSessionOutcome(error: string): ToolResultOutcome | undefined {
  if (!/server-(initiated|to-client) request/i.test(error)) return undefined;
  return toolErrorOutcome(explain("call_needs_session", { quote: truncate(error, 4000), version: HANDSHAKE_VERSION }));
}

function readResult(result: JsonObject, tool: McpToolCall["tool"]): ToolCallOutcome {
  if (result.resultType !== "input_required") return { kind: "result", result: toToolResult(result, tool) };
  if (hasInputRequests(result)) return inputRequiredOutcome(result);
  return toolErrorOutcome(explain("call_postponed"), "too_many_rounds");
}

/** Whether a JSON-RPC error under this HTTP status is about the call, and not about the server or the credential. */
function isAboutTheCall(status: number): boolean {
  return status < 300 || status === 400 || status === 500;
}

/**
 * Passes on the first 100 progress reports, and then at most ten a second. Each report becomes an event for every
 * subscriber.
 */
function throttleProgress(onProgress: CallHooks["onProgress"]): NonNullable<CallHooks["onProgress"]> {
  let count = 0;
  let last = 0;
  return (report) => {
    if (++count > 100 && Date.now() - last < 100) return;
    last = Date.now();
    onProgress?.(report);
  };
}
