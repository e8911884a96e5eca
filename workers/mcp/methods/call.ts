import type { JsonObject } from "../../contract/common.ts";
import { explainedResult, type FailureCause, type Tool, type ToolResult } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { toLogLine } from "../logging.ts";
import { hasInputRequests } from "../request.ts";
import type { AnyRefusal, CallHooks, Continuation, Requester, RequestFailure, RequestOutcome } from "../types.ts";
import { HANDSHAKE_VERSION } from "../versions.ts";
import { RPC_CODES } from "../wire/messages.ts";
import {
  type InputOutcome,
  inputRequiredOutcome,
  requestAnsweringRoots,
  taskOf,
  urlElicitationOutcome,
  wasSamplingDeclined,
  wasUrlElicitationDeclined,
} from "./continuation.ts";
import { toContent, toToolResult } from "./results.ts";
import { answerThroughUser, type UserHooks } from "./server-requests.ts";
import { pollTask, startedTask, type TaskOutcome } from "./tasks.ts";

export type ToolCallHooks = Omit<CallHooks, "onRequest" | "lateAnswers"> & UserHooks;

interface McpToolCall {
  /** The result is checked against the tool's `outputSchema`. */
  tool: Pick<Tool, "name" | "outputSchema">;
  arguments: JsonObject;
  continuation?: Continuation;
  /** Whether the server is spoken to without a session. */
  isStateless?: boolean;
  /** Set to ask a 2025 server for a task, and to keep that for so long. */
  taskTtlMs?: number;
}

type ToolResultOutcome = { kind: "result"; result: ToolResult };

/** How a `tools/call` ended. `input` means that the tool has not finished, and waits for the user's answers. */
export type ToolCallOutcome = ToolResultOutcome | InputOutcome | RequestFailure;

/**
 * Takes a tool call one step further: calls the tool, or polls the task that it has become. A call that was stopped, or
 * that the server answered with an error, gives an `isError` result.
 */
export async function sendToolCall<Refusal extends AnyRefusal>(
  request: Requester<Refusal>,
  call: McpToolCall,
  hooks: ToolCallHooks,
): Promise<ToolCallOutcome | TaskOutcome | Refusal> {
  const { tool, arguments: input, taskTtlMs, continuation } = call;
  const canSample = hooks.sample !== undefined;
  const task = taskOf(continuation);
  if (task && continuation) {
    const polled = await pollTask(request, { task, continuation, canSample }, toRequestHooks(hooks));
    if (polled.kind === "unsuccessful") return { kind: "result", result: polled.result };
    return polled.kind === "result" || polled.kind === "failure" ? readResponse(polled, call, hooks.signal) : polled;
  }

  if (wasUrlElicitationDeclined(continuation)) return toolErrorOutcome(explain("page_declined"), "declined");
  if (wasSamplingDeclined(continuation)) return toolErrorOutcome(explain("sampling_declined"), "declined");
  const params = { name: tool.name, arguments: input, ...(taskTtlMs && { task: { ttl: taskTtlMs } }) };
  const outcome = await requestAnsweringRoots(request, "tools/call", params, {
    continuation,
    hooks: toRequestHooks(hooks),
  });
  if (outcome.kind === "failure") return readResponse(outcome, call, hooks.signal);
  if (outcome.kind !== "result") return outcome;
  const { result } = outcome;
  if (result.resultType !== "input_required") {
    return startedTask(result, taskTtlMs !== undefined) ?? readResponse(outcome, call, hooks.signal);
  }
  const asked = hasInputRequests(result) && inputRequiredOutcome(result, { canSample });
  if (asked && asked.kind !== "answered") return asked;
  return toolErrorOutcome(explain("call_postponed"), "too_many_rounds");
}

function toRequestHooks(hooks: ToolCallHooks): CallHooks {
  return {
    signal: hooks.signal,
    onProgress: throttleProgress(hooks.onProgress),
    onRequest: answerThroughUser(hooks),
    onNotification(method, params) {
      if (method === "notifications/message") hooks.onLog?.(toLogLine(params));
      hooks.onNotification?.(method, params);
    },
  };
}

/** Reads a server's last word on a call, whether it came as the call's response or as its task's. */
function readResponse(
  outcome: RequestOutcome,
  { tool, isStateless }: McpToolCall,
  signal: AbortSignal,
): ToolCallOutcome {
  if (outcome.kind === "result") {
    const { isError, content } = outcome.result;
    const texts =
      isError === true ? toContent(content).flatMap((block) => (block.type === "text" ? block.text : [])) : [];
    const needsSession = isStateless && needsSessionOutcome(texts.join("\n"));
    return needsSession || { kind: "result", result: toToolResult(outcome.result, tool) };
  }
  if (signal.aborted) return toolErrorOutcome(explain("call_stopped"), "stopped");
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
export function needsSessionOutcome(error: string): ToolResultOutcome | undefined {
  if (!/server-(initiated|to-client) request/i.test(error)) return undefined;
  return toolErrorOutcome(explain("call_needs_session", { quote: truncate(error, 4000), version: HANDSHAKE_VERSION }));
}

/** Whether a JSON-RPC error under this HTTP status is about the call, and not about the server or the credential. */
export function isAboutTheCall(status: number): boolean {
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
