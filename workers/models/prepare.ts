import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import { fitHistory } from "./fit.ts";
import { readTurns } from "./history.ts";
import { chooseImages } from "./images.ts";
import { type ModelTool, offerTools } from "./offer.ts";
import { buildPrompt } from "./prompt.ts";
import type { Dialect } from "./schemas/dialects.ts";
import { tokensOf } from "./tokens.ts";
import type { ModelEvent, ModelRequest } from "./types.ts";

const MOST_OUTPUT_TOKENS = 32_000;
/** The share of the prompt that tool definitions may take. */
const TOOL_SHARE = 0.8;

/** What a model is believed to take. A provider's refusals narrow it. */
export interface Abilities {
  contextTokens: number;
  maxTools: number;
  images: boolean;
  /** Whether reasoning is asked for and sent back. */
  reasoning: boolean;
}

export interface Target {
  id: string;
  abilities: Abilities;
  dialect: Dialect;
  imagesInResults: boolean;
}

export type Notice = Extract<ModelEvent, { type: "notice" }>;

export interface Prepared {
  prompt: LanguageModelV4Prompt;
  tools: Map<string, ModelTool>;
  /** The base64 data of the images in the prompt. */
  images: string[];
  inputTokens: number;
  outputTokens: number;
  notices: Notice[];
}

/** From records and tools to what one model is sent. */
export function prepare(request: ModelRequest, { id, abilities, dialect, imagesInResults }: Target): Prepared {
  const { system, messages, hasOlder, loadImage } = request;
  const { contextTokens, maxTools } = abilities;
  const outputTokens = Math.min(Math.floor(contextTokens / 4), MOST_OUTPUT_TOKENS);
  const budget = contextTokens - outputTokens - tokensOf(system);

  const offer = offerTools(request.tools, { dialect, maxTools, tokens: budget * TOOL_SHARE });
  const fitted = fitHistory(readTurns(messages, abilities.reasoning ? id : null), budget - offer.tokens, hasOlder);
  const { files, notice } = chooseImages(fitted.turns, abilities.images, loadImage);

  const notices = offer.notices.map((message): Notice => ({ type: "notice", stage: "tool_left_out", message }));
  if (fitted.notice) notices.push({ type: "notice", stage: "history_fitted", message: fitted.notice });
  if (notice) notices.push({ type: "notice", stage: "images_left_out", message: notice });

  return {
    prompt: buildPrompt({ system, turns: fitted.turns, tools: [...offer.tools.values()], files, imagesInResults }),
    tools: offer.tools,
    images: [...files.values()].map(({ data }) => data.data),
    inputTokens: tokensOf(system) + offer.tokens + fitted.tokens,
    outputTokens,
    notices,
  };
}
