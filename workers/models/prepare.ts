import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import { fitHistory } from "./fit-history.ts";
import { groupIntoTurns } from "./history.ts";
import { chooseImages } from "./images.ts";
import { buildPrompt } from "./prompt.ts";
import type { Dialect } from "./schemas/dialects.ts";
import { estimateTextTokens } from "./tokens.ts";
import { buildModelTools, estimateToolTokens, type ModelTool } from "./tool-definitions.ts";
import type { ModelEvent, ModelRequest, ToolOffer } from "./types.ts";

const MAX_OUTPUT_TOKENS = 32_000;
/** The most that tool definitions may take of the room that they share with the messages. */
const MAX_TOOL_SHARE = 0.8;

/** What a model is assumed to support. These are lowered when its provider rejects a request. */
export interface ModelCapabilities {
  contextTokens: number;
  maxTools: number;
  tools: boolean;
  images: boolean;
  /** Whether reasoning is asked for and sent back. */
  reasoning: boolean;
}

/** What must be known about a model in order to build a request for it. */
export interface ModelProfile {
  id: string;
  capabilities: ModelCapabilities;
  dialect: Dialect;
  imagesInResults: boolean;
}

export type ModelNotice = Extract<ModelEvent, { type: "notice" }>;

export interface PreparedModelRequest {
  prompt: LanguageModelV4Prompt;
  tools: Map<string, ModelTool>;
  /** The base64 data of the images in the prompt. */
  images: string[];
  inputTokens: number;
  outputTokens: number;
  notices: ModelNotice[];
}

/** Divides a context window. `budget` is what the answer and the system prompt leave for tools and messages. */
function divideContext(contextTokens: number, system: string): { outputTokens: number; budget: number } {
  const outputTokens = Math.min(Math.floor(contextTokens / 4), MAX_OUTPUT_TOKENS);
  return { outputTokens, budget: contextTokens - outputTokens - estimateTextTokens(system) };
}

/** The one rule for how many tools a model gets. It stops at the first tool too many, and adapts none after that. */
export function fitsTools(
  { system, tools }: ToolOffer,
  share: number,
  { capabilities, dialect }: ModelProfile,
): boolean {
  const { contextTokens, maxTools } = capabilities;
  if (tools.length > maxTools) return false;
  let room = Math.min(contextTokens * share, divideContext(contextTokens, system).budget * MAX_TOOL_SHARE);
  return tools.every((offered) => {
    room -= estimateToolTokens(offered, dialect);
    return room >= 0;
  });
}

/**
 * Turns a request's messages and tools into the prompt and tool definitions for one model, within that model's limits.
 */
export function prepareModelRequest(
  request: ModelRequest,
  { id, capabilities, dialect, imagesInResults }: ModelProfile,
): PreparedModelRequest {
  const { system, messages, hasOlder, loadImage } = request;
  const { outputTokens, budget } = divideContext(capabilities.contextTokens, system);

  const toolSet = buildModelTools(request.tools, dialect, capabilities.tools);
  const fitted = fitHistory(
    groupIntoTurns(messages, capabilities.reasoning ? id : null),
    budget - toolSet.tokens,
    hasOlder,
  );
  const { files, notice } = chooseImages(fitted.turns, capabilities.images, loadImage);

  const notices = toolSet.notices.map((message): ModelNotice => ({ type: "notice", stage: "tool_left_out", message }));
  if (fitted.notice) notices.push({ type: "notice", stage: "history_fitted", message: fitted.notice });
  if (notice) notices.push({ type: "notice", stage: "images_left_out", message: notice });

  return {
    prompt: buildPrompt({ system, turns: fitted.turns, tools: [...toolSet.tools.values()], files, imagesInResults }),
    tools: toolSet.tools,
    images: [...files.values()].map(({ data }) => data.data),
    inputTokens: estimateTextTokens(system) + toolSet.tokens + fitted.tokens,
    outputTokens,
    notices,
  };
}
