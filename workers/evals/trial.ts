import type { Content, ToolCallContent, Usage } from "../contract/chat/records.ts";
import type { TurnError } from "../contract/events.ts";
import type { TestRun } from "../contract/market/evals.ts";
import { failedResult } from "../contract/protocol/mcp.ts";
import { explain } from "../contract/reasons/explain.ts";
import {
  askWithTools,
  runToolSearch,
  SEARCH_TOOL_SLUG,
  type ToolSelectionContext,
} from "../host/loop/tool-selection.ts";
import type { Model, ModelMessage } from "../models/types.ts";
import type { OfferedServer } from "./plan.ts";

/** The most model steps in a trial: enough to search a large toolbox three times and then choose a tool. */
const MAX_STEPS = 4;
const TRIAL_MINUTES = 5;

const TIMED_OUT: TurnError = { ...explain("trial_timed_out", { minutes: TRIAL_MINUTES }), retryable: true };
const OUTPUT_LIMIT_REACHED: TurnError = { ...explain("trial_output_limit"), retryable: true };

export interface ChosenCall extends Pick<ToolCallContent, "server" | "tool" | "arguments" | "repairs" | "original"> {
  /** Whether the tool was offered. It is false for a name that the model made up. */
  offered: boolean;
  /** Why a dialogue would have refused to run the call, or null if it would have run it. */
  refusal: string | null;
}

/** What a model did with a trial's prompt: the calls that it chose, and what it said. */
export interface TrialAnswer {
  calls: ChosenCall[];
  text: string;
}

export interface TrialResult {
  outcome: TrialAnswer | TurnError;
  /** The token usage of each step that reported any. */
  usages: Usage[];
  notices: TestRun["notices"];
}

interface TrialOptions {
  offered: OfferedServer[];
  toolShare: number;
  signal: AbortSignal;
}

/**
 * Sends a prompt as a new dialogue would, up to the model's first choice among the servers' tools, and runs none of
 * them. Only Madang's own search tool is answered. After `signal` has aborted, the result means nothing.
 */
export async function runTrial(
  model: Model,
  prompt: string,
  { offered, toolShare, signal }: TrialOptions,
): Promise<TrialResult> {
  const context: ToolSelectionContext = { toolbox: { connections: offered }, journal: { loadedTools: [] }, toolShare };
  const messages = [createMessage("user", { type: "text", text: prompt })];
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(TRIAL_MINUTES * 60_000)]);
  const usages: Usage[] = [];
  const notices: TrialResult["notices"] = [];

  for (let step = 1; ; step++) {
    const { answer, tools } = await askWithTools(context, model, {
      messages,
      hasOlder: false,
      loadImage: () => null,
      signal: deadline,
      onEvent(event) {
        if (event.type !== "notice") return;
        const { stage, reason, values, message } = event;
        const isFirstSearch = stage === "tool_search" && !notices.some((notice) => notice.stage === stage);
        if (isFirstSearch || stage === "tool_left_out")
          notices.push({ model: model.id, stage, reason, values, message });
      },
    });
    const { content, replay, refusals, usage, end } = answer;
    if (usage) usages.push(usage);
    if (end !== "done")
      return {
        outcome: end === "stopped" ? TIMED_OUT : end === "length" ? OUTPUT_LIMIT_REACHED : end,
        usages,
        notices,
      };

    const toolCalls = content.filter((part) => part.type === "tool_call");
    const calls = toolCalls
      .filter(({ server }) => server !== SEARCH_TOOL_SLUG)
      .map((call) => ({
        ...call,
        offered: tools.some(({ server, tool }) => server === call.server && tool.name === call.tool),
        refusal: refusals[call.callId] ?? null,
      }));
    if (calls.length > 0 || toolCalls.length === 0 || step === MAX_STEPS) {
      const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
      return { outcome: { calls, text }, usages, notices };
    }

    messages.push({ role: "assistant", content, model: model.id, replay });
    for (const { callId, arguments: query } of toolCalls) {
      const refusal = refusals[callId];
      const result = refusal ? failedResult(refusal) : runToolSearch(context, model, query);
      messages.push(createMessage("tool", { type: "tool_result", callId, ...result, durationMs: 0 }));
    }
  }
}

function createMessage(role: ModelMessage["role"], part: Content): ModelMessage {
  return { role, content: [part], model: null, replay: null };
}
