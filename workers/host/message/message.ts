import type { Attachment, NewTurn, ResourceAttachment, TurnPrompt } from "../../contract/chat/dialogues.ts";
import type { AttachmentContent, Content, PromptContent, PromptMessage } from "../../contract/chat/records.ts";
import type { FieldError } from "../../contract/errors.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { McpContent } from "../../contract/protocol/mcp.ts";
import type { FilledPrompt, ReadResourceResult, ResourceRef } from "../../contract/protocol/resources.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { byteLength } from "../../platform/bytes.ts";
import { ApiError, apiError, invalidField, invalidFields } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import { joinTextParts } from "../database/records.ts";
import type { FileStore } from "../store/files.ts";
import { type AttachmentContext, attachContents, attachFile } from "./attachments.ts";

/** What one message may hold once its servers have answered. The text is in its record, and so in one D1 row. */
const MESSAGE_LIMITS = { parts: 200, textMegabytes: 1, fileMegabytes: 16 };

/** The servers that a message's prompt and resources come from. A failure is thrown as an `ApiError`. */
export interface MessageSources {
  getPrompt(prompt: TurnPrompt): Promise<FilledPrompt>;
  readResource(resource: ResourceRef): Promise<ReadResourceResult>;
}

/** Lists the slugs of the servers that a new turn's message is read from. */
export function serversNamedIn({ prompt, attachments = [] }: NewTurn): string[] {
  return [prompt, ...attachments].flatMap((part) => (part && "server" in part ? part.server : []));
}

/**
 * Builds the content of a user's message: its prompt, text, images and attachments, in that order. A part that the
 * input leaves out is kept from the message that it replaces, and is not read from its server again.
 */
export async function composeMessage(
  input: NewTurn,
  replaced: Content[],
  sources: MessageSources,
  save: FileStore["save"],
): Promise<Content[]> {
  const context: AttachmentContext = { save: withinLimits(save), pages: LIMITS.pdfPagesPerMessage };
  const kept = (type: Content["type"]): Content[] => replaced.filter((part) => part.type === type);
  const text = input.text ?? joinTextParts(replaced);
  const images = input.images?.map((image) => storeImage(context, image)) ?? kept("image");
  const attachments = input.attachments ? await attachAll(context, sources, input.attachments) : kept("attachment");
  const prompt = input.prompt && (await fillPrompt(context, sources, input.prompt));

  const content: Content[] = [
    ...(prompt === undefined ? kept("prompt") : prompt ? [prompt] : []),
    ...(text.trim() ? [{ type: "text" as const, text }] : []),
    ...images,
    ...attachments,
  ];
  if (content.length === 0) throw invalidField("text", "message_empty");
  if (byteLength(JSON.stringify(content)) > MESSAGE_LIMITS.textMegabytes * 2 ** 20) throw tooLarge();
  return content;
}

function tooLarge(): ApiError {
  return apiError("message_too_large", MESSAGE_LIMITS);
}

/** Makes `save` refuse the file that takes the message past a limit, so that no more is read after it. */
function withinLimits(save: FileStore["save"]): FileStore["save"] {
  let [count, bytes] = [0, 0];
  return (file) => {
    bytes += byteLength(file.data, "base64");
    if (++count > MESSAGE_LIMITS.parts || bytes > MESSAGE_LIMITS.fileMegabytes * 2 ** 20) throw tooLarge();
    return save(file);
  };
}

function storeImage({ save }: AttachmentContext, image: { mimeType: string; data: string }): PromptMessage["content"] {
  const mimeType = truncate(image.mimeType, 100);
  return { type: "image", mimeType, url: save({ mimeType, data: image.data }) };
}

/** Reads the attachments one at a time, which bounds the memory. Every file that is refused is named in one error. */
async function attachAll(
  context: AttachmentContext,
  sources: MessageSources,
  attachments: Attachment[],
): Promise<AttachmentContent[]> {
  const attached: AttachmentContent[] = [];
  const refused: FieldError[] = [];
  for (const [index, attachment] of attachments.entries()) {
    try {
      if ("uri" in attachment) attached.push(...(await attachResource(context, sources, attachment)));
      else attached.push(await attachFile(context, attachment));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "invalid_request")) throw error;
      refused.push({ field: `attachments.${index}`, ...error.explanation });
    }
  }
  if (refused.length > 0) throw invalidFields(refused);
  return attached;
}

async function attachResource(
  context: AttachmentContext,
  sources: MessageSources,
  { server, uri, name }: ResourceAttachment,
): Promise<AttachmentContent[]> {
  const { contents } = await withSubject(
    (cause) => explain("resource_not_read", { slug: server, uri: truncate(uri, 200), cause }),
    async () => {
      const read = await sources.readResource({ server, uri });
      if (read.contents.length === 0) throw apiError("resource_empty");
      return read;
    },
  );
  // A resource such as a folder has several contents, and each is then known by its own URI.
  const origin = { server, name: contents.length === 1 ? name : undefined };
  const attached: AttachmentContent[] = [];
  for (const each of contents) attached.push(await attachContents(context, origin, each));
  return attached;
}

async function fillPrompt(
  context: AttachmentContext,
  sources: MessageSources,
  prompt: TurnPrompt,
): Promise<PromptContent> {
  const { server, name } = prompt;
  const filled = await withSubject(
    (cause) => explain("prompt_not_filled", { slug: server, name: truncate(name, 200), cause }),
    async () => {
      const answer = await sources.getPrompt(prompt);
      if (answer.messages.length === 0) throw apiError("prompt_empty");
      return answer;
    },
  );
  if (filled.messages.length > MESSAGE_LIMITS.parts) throw tooLarge();
  const messages: PromptMessage[] = [];
  for (const { role, content } of filled.messages) {
    messages.push({ role, content: await storePromptBlock(context, prompt, content) });
  }
  return { type: "prompt", server, name, arguments: prompt.arguments, messages };
}

async function storePromptBlock(
  context: AttachmentContext,
  { server, name }: TurnPrompt,
  block: McpContent,
): Promise<PromptMessage["content"]> {
  switch (block.type) {
    case "text":
      return block.text.length > LIMITS.messageCharacters
        ? { ...(await attachContents(context, { server }, { uri: name, text: block.text })), uri: undefined }
        : { type: "text", text: block.text };
    case "image":
      return storeImage(context, block);
    case "audio": {
      const contents = { uri: block.type, mimeType: block.mimeType, blob: block.data };
      return { ...(await attachContents(context, { server }, contents)), uri: undefined };
    }
    case "resource":
      return attachContents(context, { server }, block.resource);
    case "resource_link":
      return { type: "text", text: [`${block.name}: ${block.uri}`, block.description].filter(Boolean).join("\n") };
  }
}

/** Runs `read`, and says in its error which part of the message failed. The error keeps its code and hint. */
async function withSubject<Result>(
  explainWith: (cause: Explanation) => Explanation,
  read: () => Promise<Result>,
): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    throw new ApiError({ ...explainWith(error.explanation), code: error.code, hint: error.explanation.hint });
  }
}
