import type { JsonObject } from "../contract/common.ts";
import { type FailureCause, failedResult, type Tool } from "../contract/mcp.ts";
import { isObject } from "../platform/json.ts";
import { cut } from "../platform/text.ts";
import { sleep } from "../platform/waits.ts";
import { continuedParams, inputOutcome, urlsFirstOutcome, wasTurnedDown } from "./continuation.ts";
import { failedOutcome } from "./diagnosis.ts";
import { toToolResult } from "./results.ts";
import type { Sessions } from "./sessions.ts";
import type { CallHooks, Continuation, Endpoint, McpOutcome } from "./types.ts";
import { withDeadline } from "./wire/deadline.ts";
import { Refusal, RPC_CODES } from "./wire/refusal.ts";

const MAX_ROUNDS = 10;

interface Call {
  /** The whole definition, since its schemas say which arguments go in headers and what the result should be. */
  tool: Tool;
  arguments: JsonObject;
  continuation?: Continuation;
}

interface CallOptions extends CallHooks {
  sessions: Sessions;
  /** The silence that is allowed. Progress starts it anew, and a question to the user suspends it. */
  timeoutMs: number;
}

/** Calls a tool, and never throws. A call that was stopped, or that the server answered with an error, is an `isError` result. */
export async function callTool(endpoint: Endpoint, call: Call, options: CallOptions): Promise<McpOutcome> {
  const { tool, continuation } = call;
  const { sessions, timeoutMs, signal, elicit } = options;
  try {
    if (wasTurnedDown(continuation)) {
      return failed("The user did not open the page that this tool needs first.", "declined");
    }
    return await withDeadline(endpoint.url, { timeoutMs, signal }, async (deadline) => {
      const rpc = {
        method: "tools/call",
        tool,
        params: { arguments: call.arguments },
        deadline,
        elicit,
        onProgress: thinned(options.onProgress),
      };
      let continued = continuedParams(continuation);
      for (let round = 1; round <= MAX_ROUNDS; round++) {
        const raw = await sessions.send(endpoint, { ...rpc, continued });
        if (raw.resultType !== "input_required") return { kind: "result", result: toToolResult(raw, tool) };
        if (isObject(raw.inputRequests) && Object.keys(raw.inputRequests).length > 0) return inputOutcome(raw);
        // With no question in it, the server only wants to be asked again.
        if (typeof raw.requestState !== "string") break;
        continued = { requestState: raw.requestState };
        await sleep(round * 100, deadline.signal);
      }
      return failed("The server keeps putting the call off, without saying what it needs.", "too_many_rounds");
    });
  } catch (error) {
    if (signal.aborted) return failed("The call was stopped before the tool answered.", "stopped");
    const rpcError = error instanceof Refusal && isAboutTheCall(error) && error.error;
    if (!rpcError) return failedOutcome(error, endpoint);
    const asked = rpcError.code === RPC_CODES.urlElicitationRequired && urlsFirstOutcome(rpcError.data);
    return asked || failed(`The server answered with error ${rpcError.code}: ${cut(rpcError.message, 4000)}`);
  }
}

/** Starts an older server's handshake ahead of its call. It sends nothing to a 2026 server, and never rejects. */
export async function warmUp(endpoint: Endpoint, sessions: Sessions): Promise<void> {
  // The call meets the same failure, and reports it.
  await sessions.prepare(endpoint).catch(() => {});
}

function failed(text: string, cause?: FailureCause): McpOutcome {
  return { kind: "result", result: failedResult(text, cause) };
}

/** As opposed to an error that says the server or the credentials are at fault. */
function isAboutTheCall({ status }: Refusal): boolean {
  return status < 300 || status === 400 || status === 500;
}

/** After a generous start, passes on at most ten reports a second: each becomes an event for every subscriber. */
function thinned(onProgress: CallHooks["onProgress"]): NonNullable<CallHooks["onProgress"]> {
  let count = 0;
  let last = 0;
  return (report) => {
    if (++count > 100 && Date.now() - last < 100) return;
    last = Date.now();
    onProgress?.(report);
  };
}
