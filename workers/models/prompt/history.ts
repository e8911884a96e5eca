import type { SharedV4ProviderMetadata } from "@ai-sdk/provider";
import type { Content, ToolCallContent, ToolResultContent } from "../../contract/chat/records.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { BYTES_PER_TOKEN, estimateTextTokens, IMAGE_TOKENS, sumBy } from "../tokens.ts";
import type { ModelMessage } from "../types.ts";
import { fairShare, type Passage, toPassages } from "./passages.ts";
import { parseReplay, type ReplayBlock } from "./replay.ts";
import { convertToolResult, type MessageBody, truncateBody } from "./results.ts";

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
  /** The messages of the server's prompt that the turn started from. They come before the user's own. */
  prompt: Passage[];
  userMessage: MessageBody;
  attachments: Passage[];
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
      turns.push({ ...toPassages(content), userMessage, steps: calls.length > 0 ? [calls] : [] });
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

/** The tokens that a provider adds around each message or call, with room for Madang's own notes. */
const MESSAGE_OVERHEAD_TOKENS = 40;
/** The tool results of an oversized turn are cut to each of these lengths in order, until the turn fits. */
const RESULT_LENGTHS = [16_000, 8000, 4000, 2000, 1000, 500];
const MIN_USER_MESSAGE_CHARACTERS = 500;
/**
 * The shares of the budget to which a turn's passages are shortened when they do not fit whole. The upper one leaves
 * room for results and follow-ups, so the same text is sent each time and a provider's cache holds it. The lower one
 * is kept for the current turn, even at the cost of its results.
 */
const PASSAGE_SHARES = { most: 0.7, least: 0.3 };

export interface FittedHistory {
  turns: HistoryTurn[];
  tokens: number;
  /** What the user is told, if the model does not get the whole dialogue. */
  notices: Explanation[];
}

export function passagesOf({ prompt, attachments }: HistoryTurn): Passage[] {
  return [...prompt, ...attachments];
}

export function estimateTurnTokens(turn: HistoryTurn): number {
  const passages = sumBy(
    passagesOf(turn),
    ({ attributes = "", images, keptBytes }) =>
      estimateBodyTokens({ text: attributes, images }) + Math.ceil(keptBytes / BYTES_PER_TOKEN),
  );
  return passages + estimateBodyTokens(turn.userMessage) + sumBy(turn.steps.flat(), estimatePartTokens);
}

function estimateBodyTokens({ text, images }: MessageBody): number {
  return MESSAGE_OVERHEAD_TOKENS + estimateTextTokens(text) + images.length * IMAGE_TOKENS;
}

function estimatePartTokens(part: StepPart): number {
  if (part.kind !== "call") return estimateTextTokens(part.text);
  return estimateTextTokens(JSON.stringify(part.call.arguments)) + estimateBodyTokens(part.result);
}

/**
 * Keeps the newest turns that fit in `budget` tokens. A turn's passages are shortened before it is left out, so that a
 * long file is still there for a follow-up. The current turn is always kept, shortened if necessary.
 */
export function fitHistory(turns: HistoryTurn[], budget: number, hasOlder: boolean): FittedHistory {
  const kept: HistoryTurn[] = [];
  let tokens = 0;
  let isShrunk = false;
  for (const whole of turns.toReversed()) {
    const isCurrent = kept.length === 0;
    let turn = whole;
    if (tokens + estimateTurnTokens(whole) > budget) {
      const room = Math.min(
        budget - tokens - estimateTurnTokens(limitPassages(whole, 0)),
        budget * PASSAGE_SHARES.most,
      );
      turn = limitPassages(whole, isCurrent ? Math.max(room, budget * PASSAGE_SHARES.least) : room);
    }
    if (tokens + estimateTurnTokens(turn) > budget) {
      if (!isCurrent) break;
      turn = shrinkTurn(turn, budget);
      isShrunk = true;
    }
    tokens += estimateTurnTokens(turn);
    kept.push(turn);
    if (isShrunk) break;
  }
  kept.reverse();

  const notices: Explanation[] = [];
  if (isShrunk) notices.push(explain("turn_shortened"));
  else if (hasOlder || kept.length < turns.length) {
    notices.push(
      kept.length === 1 ? explain("history_left_out") : explain("history_shortened", { turns: kept.length }),
    );
  }
  const names = new Set(
    kept.flatMap(passagesOf).flatMap(({ name, bytes, keptBytes }) => (keptBytes < bytes ? name : [])),
  );
  if (names.size > 0) notices.push(explain("attachments_shortened", { names: truncate([...names].join(", "), 1000) }));
  return { turns: kept, tokens, notices };
}

/** Shortens a turn's longest passages, until the text of all of them takes at most `tokens`. */
function limitPassages(turn: HistoryTurn, tokens: number): HistoryTurn {
  const passages = passagesOf(turn);
  // Each passage's estimate is rounded up by less than a token.
  const share = fairShare(passages, (Math.floor(tokens) - passages.length) * BYTES_PER_TOKEN);
  const limit = (passage: Passage): Passage => ({ ...passage, keptBytes: Math.min(passage.keptBytes, share) });
  return { ...turn, prompt: turn.prompt.map(limit), attachments: turn.attachments.map(limit) };
}

/**
 * Shortens a turn to fit `budget`, dropping the least valuable parts first: the ends of tool results, then the earliest
 * steps, then the ends of the user's message and of its passages.
 */
function shrinkTurn(whole: HistoryTurn, budget: number): HistoryTurn {
  let { userMessage, steps } = whole;
  const excess = () => estimateTurnTokens({ ...whole, userMessage, steps }) - budget;
  const cutResults = (length: number) =>
    steps.map((step) =>
      step.map((part) => (part.kind === "call" ? { ...part, result: truncateBody(part.result, length) } : part)),
    );

  // A user message that fills the window is cut first. It would otherwise push out the tool results, which the model
  // needs to make progress.
  while (
    estimateBodyTokens(userMessage) > (steps.length > 0 ? budget / 2 : budget) &&
    userMessage.text.length > MIN_USER_MESSAGE_CHARACTERS
  ) {
    userMessage = truncateBody(
      userMessage,
      Math.max(MIN_USER_MESSAGE_CHARACTERS, Math.floor(userMessage.text.length * 0.8)),
    );
  }
  for (const length of RESULT_LENGTHS) if (excess() > 0) steps = cutResults(length);
  while (excess() > 0 && steps.length > 1) steps = steps.slice(1);
  if (excess() > 0) userMessage = truncateBody(userMessage, MIN_USER_MESSAGE_CHARACTERS);
  const shrunk = { ...whole, userMessage, steps };
  return limitPassages(shrunk, budget - estimateTurnTokens(limitPassages(shrunk, 0)));
}
