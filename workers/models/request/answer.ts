import type { LanguageModelV4StreamPart, SharedV4ProviderMetadata } from "@ai-sdk/provider";
import type { Content, Usage } from "../../contract/chat/records.ts";
import { LIMITS } from "../../contract/limits.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { type ReplayBlock, serializeReplay } from "../prompt/replay.ts";
import type { FinishReason, ModelStreamPart } from "../providers/driver.ts";
import { type RawToolCall, resolveToolCall } from "../tools/calls.ts";
import type { ModelTool } from "../tools/tool-definitions.ts";
import type { ModelAnswer, ModelEvent } from "../types.ts";

/** Each tool call counts this much towards the answer's length limit, in addition to its arguments. */
const CALL_OVERHEAD_CHARACTERS = 400;
const MAX_REASON_CHARACTERS = 100;

type TextKind = "text" | "reasoning";
type TextBlock = Extract<ReplayBlock, { kind: TextKind }>;
type CallBlock = Extract<ReplayBlock, { kind: "call" }>;

interface StreamedCall extends Omit<RawToolCall, "cutOff"> {
  block: CallBlock;
}

/** Assembles the answer of one attempt from the parts of its stream. */
export interface AnswerBuilder {
  /** Adds a part, and returns false once the answer exceeds its length limit. An error part is thrown. */
  add(part: ModelStreamPart): boolean;
  /** Returns the text and reasoning so far, without tool calls. An unfinished answer keeps only this. */
  partialContent(): Content[];
  /** Returns the finished answer, which is made only once. */
  complete(): Omit<ModelAnswer, "usage">;
  /** Returns the answer as JSON, which the trace shows in place of the streamed response body. */
  toTraceBody(): string;
  /** What was repaired in the text. Each call has its own repairs. */
  textRepairs: Explanation[];
  finishReason: FinishReason | null;
  /** The provider's own word for why the answer ended, if it gave one. */
  providerFinishReason?: string;
  usage: Usage | null;
}

export function createAnswerBuilder(
  tools: Map<string, ModelTool>,
  onEvent: (event: ModelEvent) => void,
): AnswerBuilder {
  const texts = { text: "", reasoning: "" };
  /** When a delta ends in the first half of a surrogate pair, that half waits here for the next delta. */
  const pendingSurrogate = { text: "", reasoning: "" };
  let blocks: ReplayBlock[] = [];
  const openBlocks = { text: new Map<string, TextBlock>(), reasoning: new Map<string, TextBlock>() };
  const calls = new Map<string, StreamedCall>();
  let completed: Omit<ModelAnswer, "usage"> | undefined;
  let charactersLeft: number = LIMITS.answerCharacters;

  function emit(kind: TextKind, fullText: string): void {
    const text = charactersLeft > 0 ? truncate(fullText, charactersLeft) : "";
    charactersLeft -= fullText.length;
    if (text === "") return;
    texts[kind] += text;
    onEvent({ type: "delta", kind, text });
  }

  function startBlock(kind: TextKind, id: string): TextBlock {
    const previous = blocks.at(-1);
    if (kind === "reasoning" && previous?.kind === kind && previous.to > previous.from) emit(kind, "\n\n");
    const block = { kind, from: texts[kind].length, to: texts[kind].length };
    blocks.push(block);
    openBlocks[kind].set(id, block);
    return block;
  }

  function write(kind: TextKind, id: string, delta: string, metadata?: SharedV4ProviderMetadata): void {
    const block = openBlocks[kind].get(id) ?? startBlock(kind, id);
    if (metadata) mergeMetadata(block, metadata);
    if (delta === "") return;
    let text = pendingSurrogate[kind] + delta;
    pendingSurrogate[kind] = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
    if (pendingSurrogate[kind]) text = text.slice(0, -1);
    emit(kind, text.toWellFormed());
    block.to = texts[kind].length;
  }

  function withdrawText(): void {
    builder.textRepairs.push(explain("repair_think_tag"));
    if (texts.text === "") return;
    charactersLeft += texts.text.length;
    texts.text = pendingSurrogate.text = "";
    blocks = blocks.filter(({ kind }) => kind !== "text");
    openBlocks.text.clear();
    // A discard takes back the reasoning too.
    onEvent({ type: "discard" });
    if (texts.reasoning) onEvent({ type: "delta", kind: "reasoning", text: texts.reasoning });
  }

  function findOrStartCall(id: string, name: string): StreamedCall {
    const known = calls.get(id);
    if (known) return known;
    const block: CallBlock = { kind: "call", id };
    const call = { block, name, input: "" };
    blocks.push(block);
    calls.set(id, call);
    charactersLeft -= CALL_OVERHEAD_CHARACTERS;
    const server = tools.get(name)?.server;
    if (server) onEvent({ type: "calling", server });
    return call;
  }

  function applyPart(part: ModelStreamPart): void {
    switch (part.type) {
      case "text-delta":
      case "reasoning-delta":
        write(kindOf(part), part.id, part.delta, part.providerMetadata);
        break;
      case "text-start":
      case "reasoning-start":
        openBlocks[kindOf(part)].delete(part.id);
        write(kindOf(part), part.id, "", part.providerMetadata);
        break;
      case "text-end":
      case "reasoning-end":
        write(kindOf(part), part.id, "", part.providerMetadata);
        break;
      case "tool-input-start":
        findOrStartCall(part.id, part.toolName);
        break;
      case "tool-input-delta":
        findOrStartCall(part.id, "").input += part.delta;
        charactersLeft -= part.delta.length;
        break;
      case "tool-call": {
        const call = findOrStartCall(part.toolCallId, part.toolName);
        charactersLeft -= part.input.length - call.input.length;
        call.input = part.input;
        if (part.providerMetadata) mergeMetadata(call.block, part.providerMetadata);
        break;
      }
      case "tool-call-restated":
        findOrStartCall(part.id, "").streamed = part.streamed;
        break;
      case "tool-call-withdrawn":
        blocks = blocks.filter((block) => block !== calls.get(part.id)?.block);
        calls.delete(part.id);
        break;
      case "text-withdrawn":
        withdrawText();
        break;
      case "finish":
        builder.finishReason = part.reason;
        builder.providerFinishReason = part.providerReason && truncate(part.providerReason, MAX_REASON_CHARACTERS);
        builder.usage = part.usage;
        break;
      case "error":
        throw part.error;
    }
  }

  function buildAnswer(): Omit<ModelAnswer, "usage"> {
    const hitTokenLimit = builder.finishReason === "length";
    const resolved = [...calls.values()].map((call, index) =>
      resolveToolCall({ ...call, cutOff: hitTokenLimit && index === calls.size - 1 }, tools),
    );
    const content = [...builder.partialContent(), ...resolved.map(({ call }) => call)];
    return {
      content,
      replay: serializeReplay(blocks, content),
      refusals: Object.fromEntries(resolved.flatMap(({ call, refusal }) => (refusal ? [[call.callId, refusal]] : []))),
      // An answer with tool calls continues the turn, and the model is told which call was cut off.
      end: hitTokenLimit && calls.size === 0 ? "length" : "done",
    };
  }

  const builder: AnswerBuilder = {
    textRepairs: [],
    finishReason: null,
    usage: null,
    add(part) {
      applyPart(part);
      return charactersLeft >= 0;
    },
    partialContent: () =>
      (["reasoning", "text"] as const).flatMap((type) => (texts[type] ? { type, text: texts[type] } : [])),
    complete() {
      completed ??= buildAnswer();
      return completed;
    },
    toTraceBody() {
      const toolCalls = [...calls].map(([id, { name, input, streamed }]) => ({
        id,
        name,
        arguments: streamed ?? input,
      }));
      return JSON.stringify({ ...texts, toolCalls, finishReason: builder.providerFinishReason ?? null });
    },
  };
  return builder;
}

function kindOf({ type }: Pick<LanguageModelV4StreamPart, "type">): TextKind {
  return type.startsWith("text") ? "text" : "reasoning";
}

/**
 * Merges provider metadata into a block. A reasoning signature may arrive with the block's start, with any delta or
 * with its end.
 */
function mergeMetadata(block: ReplayBlock, metadata: SharedV4ProviderMetadata): void {
  for (const [provider, data] of Object.entries(metadata)) {
    const given = Object.entries(data).filter(([, value]) => value != null);
    block.metadata = { ...block.metadata, [provider]: { ...block.metadata?.[provider], ...Object.fromEntries(given) } };
  }
}
