import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4Prompt,
  LanguageModelV4ToolCallPart,
  LanguageModelV4ToolResultPart,
} from "@ai-sdk/provider";
import { aliasOf, shortHash } from "../aliases.ts";
import { renameKeys } from "../schemas/adapt.ts";
import type { ModelTool } from "../tools/tool-definitions.ts";
import type { CallPart, HistoryTurn, StepPart } from "./history.ts";
import { loadPassage, type Passage } from "./passages.ts";
import { type ImageSource, type MessageBody, textWithTruncationNote } from "./results.ts";

type AssistantContent = Extract<LanguageModelV4Message, { role: "assistant" }>["content"];

export interface PromptInput {
  system: string;
  turns: HistoryTurn[];
  tools: ModelTool[];
  files: Map<ImageSource, LanguageModelV4FilePart>;
  loadText: (url: string) => string | null;
  imagesInResults: boolean;
}

/**
 * This text stands in for the answer of a turn that failed, was stopped or had no model, because many chat templates
 * require the roles to alternate.
 */
const NO_REPLY = "(no reply)";

/** These stand in for the user where a server's prompt begins or ends with the assistant, which providers refuse. */
const PROMPT_OPENING = "(The conversation begins.)";
const PROMPT_CLOSING = "(Go on.)";

/** Converts the turns into a prompt that every provider accepts. */
export function buildPrompt({
  system,
  turns,
  tools,
  files,
  loadText,
  imagesInResults,
}: PromptInput): LanguageModelV4Prompt {
  const prompt: LanguageModelV4Prompt = system.trim() ? [{ role: "system", content: system }] : [];
  const usedIds = new Set<string>();

  function renderBody(body: MessageBody, whenEmpty: string): { text: string; imageParts: LanguageModelV4FilePart[] } {
    const imageParts = body.images.flatMap((image) => files.get(image) ?? []);
    const hidden = body.images.length - imageParts.length;
    const notes = hidden > 0 ? `\n[${hidden === 1 ? "An image" : `${hidden} images`} that you cannot see.]` : "";
    const text = `${textWithTruncationNote(body)}${notes}`;
    return { text: text.trim() ? text : imageParts.length > 0 ? "[See the image.]" : whenEmpty, imageParts };
  }

  function addUser(text: string, imageParts: LanguageModelV4FilePart[]): void {
    prompt.push({ role: "user", content: [{ type: "text", text }, ...imageParts] });
  }

  function addAssistant(content: AssistantContent): void {
    const last = prompt.at(-1);
    if (last?.role === "assistant") last.content.push(...content);
    else if (content.length > 0) prompt.push({ role: "assistant", content });
  }

  function toCall({ call, id, metadata }: CallPart): LanguageModelV4ToolCallPart {
    const offered = tools.find(({ server, tool }) => server === call.server && tool.name === call.tool);
    const names = new Map([...(offered?.renamed ?? [])].map(([legal, original]) => [original, legal]));
    // Providers repeat their ids across turns. Nine letters and digits is the one form that all of them take.
    let toolCallId = id || shortHash(call.callId, 9);
    while (usedIds.has(toolCallId)) toolCallId = shortHash(call.callId + toolCallId, 9);
    usedIds.add(toolCallId);
    const toolName = offered?.definition.name ?? aliasOf(call.server, call.tool);
    return {
      type: "tool-call",
      toolCallId,
      toolName,
      input: renameKeys(call.arguments, names),
      providerOptions: metadata,
    };
  }

  function addStep(step: StepPart[]): void {
    const content: AssistantContent = [];
    const results: LanguageModelV4ToolResultPart[] = [];
    const trailingImages: LanguageModelV4FilePart[] = [];
    for (const part of step) {
      if (part.kind !== "call") {
        const { kind, text, metadata } = part;
        if (kind === "reasoning" || text.trim()) content.push({ type: kind, text, providerOptions: metadata });
        continue;
      }
      const call = toCall(part);
      const { text, imageParts } = renderBody(part.result, "(no output)");
      const imagesGoInResult = imagesInResults && !part.isError && imageParts.length > 0;
      if (!imagesGoInResult) trailingImages.push(...imageParts);
      content.push(call);
      results.push({
        type: "tool-result",
        toolCallId: call.toolCallId,
        toolName: call.toolName,
        output: imagesGoInResult
          ? { type: "content", value: [{ type: "text", text }, ...imageParts] }
          : { type: part.isError ? "error-text" : "text", value: part.isError ? `Error: ${text}` : text },
      });
    }
    addAssistant(content);
    if (results.length > 0) prompt.push({ role: "tool", content: results });
    if (trailingImages.length > 0) addUser("[The images of the tool results above.]", trailingImages);
  }

  /**
   * Adds a step with its tool calls described in text. Some providers reject tool calls in the history of a request
   * that offers no tools.
   */
  function addStepAsText(step: StepPart[]): void {
    const answerText = step.map((part) => (part.kind === "text" ? part.text : "")).join("");
    addAssistant([{ type: "text", text: answerText.trim() ? answerText : NO_REPLY }]);
    const descriptions = step
      .filter((part) => part.kind === "call")
      .map(({ call, result, isError }) => {
        const { text, imageParts } = renderBody(result, "(no output)");
        const what = `${aliasOf(call.server, call.tool)} was called with ${JSON.stringify(call.arguments)}`;
        return {
          text: `[The tool ${what}. Its ${isError ? "error" : "output"}, not the user's words:]\n${text}`,
          imageParts,
        };
      });
    if (descriptions.length === 0) return;
    addUser(
      descriptions.map(({ text }) => text).join("\n\n"),
      descriptions.flatMap(({ imageParts }) => imageParts),
    );
  }

  /** Adds all that comes before the model's first answer in a turn. Neighbours of one role become one message. */
  function addOpening({ prompt: messages, userMessage, attachments }: HistoryTurn): void {
    const start = prompt.length;
    const load = (passage: Passage) => ({ role: passage.role, body: loadPassage(passage, loadText) });
    for (const { role, body } of [
      ...messages.map(load),
      { role: "user", body: userMessage },
      ...attachments.map(load),
    ]) {
      const { text, imageParts } = renderBody(body, "");
      if (!text) continue;
      const last = prompt.length > start ? prompt.at(-1) : undefined;
      if (role === "assistant") {
        if (!last) addUser(PROMPT_OPENING, []);
        addAssistant([{ type: "text", text: last?.role === "assistant" ? `\n\n${text}` : text }]);
      } else if (last?.role === "user") last.content.push({ type: "text", text }, ...imageParts);
      else addUser(text, imageParts);
    }
    if (prompt.length === start) addUser("(empty message)", []);
    else if (prompt.at(-1)?.role === "assistant") addUser(PROMPT_CLOSING, []);
  }

  for (const [index, turn] of turns.entries()) {
    if (index > 0 && prompt.at(-1)?.role !== "assistant") addAssistant([{ type: "text", text: NO_REPLY }]);
    addOpening(turn);
    for (const step of turn.steps) {
      if (tools.length === 0 && step.some(({ kind }) => kind === "call")) addStepAsText(step);
      else addStep(step);
    }
  }
  return prompt;
}
