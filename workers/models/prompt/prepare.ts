import type { LanguageModelV4FilePart, LanguageModelV4Prompt } from "@ai-sdk/provider";
import { LIMITS } from "../../contract/limits.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { Dialect } from "../schemas/adapt.ts";
import { estimateTextTokens, sumBy } from "../tokens.ts";
import { buildModelTools, estimateToolTokens, type ModelTool } from "../tools/tool-definitions.ts";
import type { ModelEvent, ModelRequest, ToolOffer } from "../types.ts";
import { estimateTurnTokens, fitHistory, groupIntoTurns, type HistoryTurn, passagesOf } from "./history.ts";
import { buildPrompt } from "./prompt.ts";
import type { ImageSource } from "./results.ts";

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
  /** Whether token usage is asked for with `stream_options`, which only `compatible` sends. */
  streamOptions: boolean;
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
  const { system, messages, hasOlder, loadImage, loadText = () => null } = request;
  const { outputTokens, budget } = divideContext(capabilities.contextTokens, system);

  const toolSet = buildModelTools(request.tools, dialect, capabilities.tools);
  const fitted = fitHistory(
    groupIntoTurns(messages, capabilities.reasoning ? id : null),
    budget - toolSet.tokens,
    hasOlder,
  );
  const { files, notice } = chooseImages(fitted.turns, capabilities.images, loadImage);

  const notices = toolSet.notices.map(
    (leftOut): ModelNotice => ({ type: "notice", stage: "tool_left_out", ...leftOut }),
  );
  for (const shortened of fitted.notices) notices.push({ type: "notice", stage: "history_fitted", ...shortened });
  if (notice) notices.push({ type: "notice", stage: "images_left_out", ...notice });

  return {
    prompt: buildPrompt({
      system,
      turns: fitted.turns,
      tools: [...toolSet.tools.values()],
      files,
      loadText,
      imagesInResults,
    }),
    tools: toolSet.tools,
    images: [...files.values()].map(({ data }) => data.data),
    inputTokens: estimateTextTokens(system) + toolSet.tokens + fitted.tokens,
    outputTokens,
    notices,
  };
}

/** Gives a high estimate of a request's input tokens, before the request is fitted to a model's context window. */
export function estimateRequestTokens({
  system,
  messages,
  tools,
}: Pick<ModelRequest, "system" | "messages" | "tools">): number {
  const definitions = sumBy(tools, ({ tool }) =>
    estimateTextTokens(JSON.stringify([tool.name, tool.description, tool.inputSchema])),
  );
  return estimateTextTokens(system) + definitions + sumBy(groupIntoTurns(messages, null), estimateTurnTokens);
}

/**
 * These limits are the strictest provider's, and fit well inside a Worker's memory. The sizes are in base64 characters.
 */
const IMAGE_LIMITS = { count: 20, charactersEach: LIMITS.imageCharactersForModel, charactersTotal: 12 * 1024 * 1024 };

/**
 * The base64 prefix of each image format that providers accept. The type is detected from the data, because providers
 * reject an image whose declared type is wrong.
 */
const SIGNATURES = Object.entries({
  "image/png": "iVBOR",
  "image/jpeg": "/9j/",
  "image/gif": "R0lGOD",
  "image/webp": "UklGR",
});

interface ChosenImages {
  files: Map<ImageSource, LanguageModelV4FilePart & { data: { data: string } }>;
  /** A notice for the user, if an image of the current turn is not sent. */
  notice: Explanation | null;
}

/**
 * Chooses the images to send to the model: the newest ones that fit within the limits. An image must be loaded to be
 * judged, so earlier turns are searched only until as much has been loaded as could be sent.
 */
function chooseImages(turns: HistoryTurn[], takesImages: boolean, load: (url: string) => string | null): ChosenImages {
  const chosen: ChosenImages = { files: new Map(), notice: null };
  let charactersLeft = IMAGE_LIMITS.charactersTotal;
  let charactersLoaded = 0;

  /** Adds the image, or returns the reason why it is left out. */
  function addImage(image: ImageSource): Explanation | null {
    if (!takesImages) return explain("model_takes_no_images");
    if (chosen.files.size >= IMAGE_LIMITS.count) return explain("images_over_count", { limit: IMAGE_LIMITS.count });
    const data = "data" in image ? image.data : load(image.url);
    if (data === null) return null;
    charactersLoaded += data.length;
    const [mediaType] = SIGNATURES.find(([, start]) => data.startsWith(start)) ?? [];
    if (!mediaType) return explain("image_format_left_out");
    if (data.length > Math.min(IMAGE_LIMITS.charactersEach, charactersLeft)) return explain("image_size_left_out");
    charactersLeft -= data.length;
    chosen.files.set(image, { type: "file", mediaType, data: { type: "data", data } });
    return null;
  }

  for (const turn of turns.toReversed()) {
    const fromTools = turn.steps.flat().flatMap((part) => (part.kind === "call" ? part.result.images : []));
    const fromUser = [turn.userMessage, ...passagesOf(turn)].flatMap(({ images }) => images);
    for (const image of [...fromUser, ...fromTools.toReversed()]) {
      if (turn !== turns.at(-1) && charactersLoaded >= IMAGE_LIMITS.charactersTotal) return chosen;
      const reason = addImage(image);
      if (reason && turn === turns.at(-1)) chosen.notice ??= reason;
    }
  }
  return chosen;
}
