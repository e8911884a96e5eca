import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import type { Tool } from "../contract/mcp.ts";
import { truncate } from "../platform/text.ts";
import { sleep } from "../platform/waits.ts";
import {
  continuationParams,
  inputRequiredOutcome,
  urlElicitationOutcome,
  wasUrlElicitationDeclined,
} from "./continuation.ts";
import { outcomeOfError } from "./diagnosis.ts";
import { toolErrorOutcome, toToolResult } from "./results.ts";
import type { Sessions } from "./sessions.ts";
import type { CallHooks, Continuation, Endpoint, McpOutcome } from "./types.ts";
import { withDeadline } from "./wire/deadline.ts";
import { ResponseError, RPC_CODES } from "./wire/response-error.ts";

const MAX_ROUNDS = 10;

interface McpToolCall {
  /** The tool's whole definition, since its schemas say which arguments go in headers and what the result should be. */
  tool: Tool;
  arguments: JsonObject;
  continuation?: Continuation;
}

interface CallOptions extends CallHooks {
  sessions: Sessions;
  /** The idle timeout. Progress restarts it, and an elicitation suspends it. */
  timeoutMs: number;
}

/** Calls a tool, and never throws. A call that was stopped, or that the server answered with an error, is an `isError` result. */
export async function sendToolCall(endpoint: Endpoint, call: McpToolCall, options: CallOptions): Promise<McpOutcome> {
  const { tool, continuation } = call;
  const { sessions, timeoutMs, signal, elicit } = options;
  try {
    if (wasUrlElicitationDeclined(continuation)) {
      return toolErrorOutcome("The user did not open the page that this tool needs first.", "declined");
    }
    return await withDeadline(endpoint.url, { timeoutMs, signal }, async (deadline) => {
      const rpc = {
        method: "tools/call",
        tool,
        params: { arguments: call.arguments },
        deadline,
        elicit,
        onProgress: throttleProgress(options.onProgress),
      };
      let continued = continuationParams(continuation);
      for (let round = 1; round <= MAX_ROUNDS; round++) {
        const raw = await sessions.send(endpoint, { ...rpc, continued });
        if (raw.resultType !== "input_required") return { kind: "result", result: toToolResult(raw, tool) };
        if (isJsonObject(raw.inputRequests) && Object.keys(raw.inputRequests).length > 0)
          return inputRequiredOutcome(raw);
        // A result without input requests only asks for the call to be repeated with its state.
        if (typeof raw.requestState !== "string") break;
        continued = { requestState: raw.requestState };
        await sleep(round * 100, deadline.signal);
      }
      return toolErrorOutcome(
        "The server keeps putting the call off, without saying what it needs.",
        "too_many_rounds",
      );
    });
  } catch (error) {
    if (signal.aborted) return toolErrorOutcome("The call was stopped before the tool answered.", "stopped");
    const rpcError = error instanceof ResponseError && isToolCallError(error) && error.error;
    if (!rpcError) return outcomeOfError(error, endpoint);
    const inputOutcome = rpcError.code === RPC_CODES.urlElicitationRequired && urlElicitationOutcome(rpcError.data);
    return (
      inputOutcome ||
      toolErrorOutcome(`The server answered with error ${rpcError.code}: ${truncate(rpcError.message, 4000)}`)
    );
  }
}

/** Starts an older server's handshake ahead of its call. It sends nothing to a 2026 server, and never rejects. */
export async function prepareSession(endpoint: Endpoint, sessions: Sessions): Promise<void> {
  // The call that follows will meet the same failure, and report it.
  await sessions.prepare(endpoint).catch(() => {});
}

/** Whether a JSON-RPC error is about this call, and not about the server or the credentials. */
function isToolCallError({ status }: ResponseError): boolean {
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
