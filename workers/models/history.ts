import type { SharedV4ProviderMetadata } from "@ai-sdk/provider";
import type { Content, ToolCallContent, ToolResultContent } from "../contract/records.ts";
import { parseReplay, type ReplayBlock } from "./replay.ts";
import { convertToolResult, type MessageBody } from "./results.ts";
import type { ModelMessage } from "./types.ts";

/** A tool call together with its result, so that trimming the history can never separate the two. */
export interface CallPart {
  kind: "call";
  call: ToolCallContent;
  /** The id that the provider gave the call. */
  id?: string;
  metadata?: SharedV4ProviderMetadata;
  result: MessageBody;
  isError: boolean;
}

export type StepPart = CallPart | { kind: "text" | "reasoning"; text: string; metadata?: SharedV4ProviderMetadata };

/** A user message and everything that the model and its tools did in reply. */
export interface HistoryTurn {
  userMessage: MessageBody;
  /** One list of parts for each answer of the model. */
  steps: StepPart[][];
}

const MANUAL_CALL_TEXT = "I am calling a tool by hand, with arguments of my own.";

/**
 * Groups messages into turns. Reasoning and provider metadata are kept only in the answers of the model whose id is
 * `replayFor`.
 */
export function groupIntoTurns(messages: ModelMessage[], replayFor: string | null): HistoryTurn[] {
  const results = new Map<string, ToolResultContent>();
  for (const { content } of messages) {
    for (const part of content) if (part.type === "tool_result") results.set(part.callId, part);
  }

  const turns: HistoryTurn[] = [];
  for (const { role, content, model, replay } of messages) {
    if (role === "tool") continue;
    const calls = content
      .filter((part) => part.type === "tool_call")
      .map((call) => pairWithResult(call, results.get(call.callId)));
    const text = joinText(content, "text");
    if (role === "user") {
      const userMessage = {
        text: text || (calls.length > 0 ? MANUAL_CALL_TEXT : ""),
        images: content.filter((part) => part.type === "image"),
      };
      turns.push({ userMessage, steps: calls.length > 0 ? [calls] : [] });
    } else if (calls.length > 0 || text.trim() !== "") {
      const canReplay = replay !== null && model === replayFor;
      turns
        .at(-1)
        ?.steps.push(canReplay ? restoreStep(parseReplay(replay), content, calls) : [{ kind: "text", text }, ...calls]);
    }
  }
  return turns;
}

function pairWithResult(call: ToolCallContent, result: ToolResultContent | undefined): CallPart {
  if (result) return { kind: "call", call, result: convertToolResult(result), isError: result.isError };
  return { kind: "call", call, result: { text: "The outcome of this call is unknown.", images: [] }, isError: true };
}

function joinText(content: Content[], type: "text" | "reasoning"): string {
  return content.map((part) => (part.type === type ? part.text : "")).join("");
}

function restoreStep(blocks: ReplayBlock[], content: Content[], calls: CallPart[]): StepPart[] {
  const texts = { text: joinText(content, "text"), reasoning: joinText(content, "reasoning") };
  const remainingCalls = [...calls];
  const parts = blocks.flatMap((block): StepPart[] => {
    const { kind, metadata } = block;
    if (kind !== "call") return [{ kind, text: texts[kind].slice(block.from, block.to), metadata }];
    const call = remainingCalls.shift();
    return call ? [{ ...call, id: block.id, metadata }] : [];
  });
  return [...parts, ...remainingCalls];
}
