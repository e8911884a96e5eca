import type { JsonObject } from "../../contract/common.ts";
import { explainedResult, type FailureCause, type Tool, type ToolResult } from "../../contract/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { hasInputRequests } from "../request.ts";
import type { CallHooks, Continuation, Requester, RequestOutcome } from "../types.ts";
import { RPC_CODES } from "../wire/response-error.ts";
import {
  continuationParams,
  type InputOutcome,
  inputRequiredOutcome,
  urlElicitationOutcome,
  wasUrlElicitationDeclined,
} from "./continuation.ts";
import { toToolResult } from "./results.ts";

interface McpToolCall {
  /** The result is checked against the tool's `outputSchema`. */
  tool: Pick<Tool, "name" | "outputSchema">;
  arguments: JsonObject;
  continuation?: Continuation;
}

type ToolResultOutcome = { kind: "result"; result: ToolResult };

/** How a `tools/call` ended. `input` means that the tool has not finished, and waits for the user's answers. */
export type ToolCallOutcome = ToolResultOutcome | InputOutcome | Extract<RequestOutcome, { kind: "failure" }>;

/** Calls a tool. A call that was stopped, or that the server answered with an error, gives an `isError` result. */
export async function sendToolCall<Refusal extends { kind: "challenge" | "denied" }>(
  request: Requester<Refusal>,
  { tool, continuation, arguments: input }: McpToolCall,
  hooks: CallHooks,
): Promise<ToolCallOutcome | Refusal> {
  if (wasUrlElicitationDeclined(continuation)) {
    return toolErrorOutcome(explain("page_declined"), "declined");
  }
  const params = { name: tool.name, arguments: input, ...continuationParams(continuation) };
  const outcome = await request("tools/call", params, { ...hooks, onProgress: throttleProgress(hooks.onProgress) });
  if (outcome.kind === "result") return readResult(outcome.result, tool);
  if (outcome.kind !== "failure") return outcome;
  if (hooks.signal.aborted) return toolErrorOutcome(explain("call_stopped"), "stopped");
  const { rpcError } = outcome;
  if (!rpcError || !isAboutTheCall(rpcError.status)) return outcome;
  return (
    (rpcError.code === RPC_CODES.urlElicitationRequired && urlElicitationOutcome(rpcError.data)) ||
    toolErrorOutcome(explain("call_rpc_error", { code: rpcError.code, quote: truncate(rpcError.message, 4000) }))
  );
}

/** The outcome of a tool call that ends in an `isError` result for this reason. */
export function toolErrorOutcome(explanation: Explanation, cause?: FailureCause): ToolResultOutcome {
  return { kind: "result", result: explainedResult(explanation, cause) };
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
