import type { Dialogue } from "../../contract/chat/dialogues.ts";
import type { AttachmentContent, Content, PromptContent, ToolResultContent } from "../../contract/chat/records.ts";
import type { ReplacedCall } from "../../contract/events.ts";
import { parseJson } from "../../contract/json.ts";
import type { McpContent, ToolResult } from "../../contract/protocol/mcp.ts";
import { decodeBase64, encodeBase64 } from "../../platform/bytes.ts";
import { type Chunk, streamJsonArray } from "../../platform/download.ts";
import { truncate } from "../../platform/text.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";
import { fileIdOf, filesNamedIn, type NamedFile, type StoredFile, textOfFile } from "../store/files.ts";
import { type DialogueWithRecords, iterateDialoguesWithRecords, iterateRecords, readAllEndings } from "./live-reads.ts";

/** At three bytes a character, a name of this length is within every file system's 255 bytes. */
const FILE_NAME_CHARACTERS = 80;

/** Returns undefined for a file that is gone, as after D1 alone was restored from a backup. */
type FileReader = (url: string) => Promise<StoredFile | undefined>;

/** Names an export after its dialogue's title, without the characters that a file system refuses or a reader cannot see. */
export function fileNameOf({ id, title }: Dialogue): string {
  const words = (title ?? "").replace(/[\p{C}\s\\/:*?"<>|]+/gu, " ");
  return truncate(words, FILE_NAME_CHARACTERS).replace(/^[ .]+|[ .…]+$/g, "") || `dialogue-${id}`;
}

/** Yields the JSON text of `{dialogue, records, files, turns}` in chunks. */
export async function* dialogueAsJson(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<Chunk> {
  yield "{";
  yield* jsonFields(env, { dialogue, records: iterateRecords(env, { userId, dialogueId: dialogue.id }) });
  yield `,"turns":${JSON.stringify(await readAllEndings(env, dialogue.id))}}`;
}

/** Yields, in chunks, a JSON array of all of a user's dialogues with their records and files. */
export function dialoguesAsJson(env: Env, userId: string): AsyncGenerator<Chunk> {
  return streamJsonArray(iterateDialoguesWithRecords(env, userId), async function* (dialogue) {
    yield "{";
    yield* jsonFields(env, dialogue);
    yield "}";
  });
}

async function* jsonFields(env: Env, { dialogue, records }: DialogueWithRecords): AsyncGenerator<Chunk> {
  const named: NamedFile[] = [];
  yield `"dialogue":${JSON.stringify(dialogue)},"records":`;
  yield* streamJsonArray(records, (record) => {
    named.push(...filesNamedIn(record.content));
    return [JSON.stringify(record)];
  });
  yield `,"files":`;
  yield* streamJsonArray(iterateFiles(fileReader(env, dialogue.id), named), (json) => [json]);
}

/** Yields the JSON of one file at a time. */
async function* iterateFiles(read: FileReader, named: NamedFile[]): AsyncGenerator<Chunk> {
  for (const each of named) {
    const json = await read(each.url).then((file) => file && toUtf8(fileAsJson(each, file)));
    if (json) yield json;
  }
}

/** Gives a whole result or an attachment's text as `text`, and any other file as `data` in base64. */
function fileAsJson({ url, isText }: NamedFile, file: StoredFile): string {
  return JSON.stringify(isText ? { url, mimeType: file.mimeType, text: textOfFile(file) } : { url, ...file });
}

/**
 * A waiting generator keeps every value that it has seen. So a file is turned into bytes in a callback, and the
 * generator never sees the several texts of megabytes that this takes.
 */
function toUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

function fileReader(env: Env, dialogueId: string): FileReader {
  return (url) => withDialogueObject(env, dialogueId, (object) => object.file(dialogueId, fileIdOf(url)));
}

export async function* dialogueAsMarkdown(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<Chunk> {
  const read = fileReader(env, dialogue.id);
  const endings = new Map((await readAllEndings(env, dialogue.id)).map((ending) => [ending.id, ending]));
  yield `# ${escapeInline(dialogue.title ?? "Untitled dialogue")}\n`;
  if (dialogue.instructions) yield `\n## Instructions\n\n${codeBlock(dialogue.instructions)}\n`;
  for await (const { turnId, role, model, content } of iterateRecords(env, { userId, dialogueId: dialogue.id })) {
    if (role !== "tool") yield `\n## ${role === "user" ? "User" : `Assistant (${escapeInline(model ?? "")})`}\n`;
    for (const part of content) yield* ["\n", await partAsMarkdown(part, read).then(toUtf8), "\n"];
    if (role !== "user") continue;
    for (const call of endings.get(turnId)?.replacedCalls ?? []) yield `\n${replacedCallAsMarkdown(call)}\n`;
  }
}

async function partAsMarkdown(part: Content, read: FileReader): Promise<string> {
  switch (part.type) {
    case "text":
      return part.text;
    case "reasoning":
      return part.text.replace(/^/gm, "> ");
    case "image": {
      const file = await read(part.url);
      return file ? mediaAsMarkdown(file) : "(An image that is no longer stored.)";
    }
    case "app_context":
      return `**From the app of ${escapeInline(part.server)}**\n\n${codeBlock(part.text)}`;
    case "attachment":
      return attachmentAsMarkdown(part, read);
    case "prompt":
      return promptAsMarkdown(part, read);
    case "tool_call":
      return `**Call** ${escapeInline(`${part.server}: ${part.tool}`)}\n\n${codeBlock(JSON.stringify(part.arguments, null, 2))}`;
    case "tool_result":
      return resultAsMarkdown(part, read);
  }
}

async function attachmentAsMarkdown({ name, uri, url, text }: AttachmentContent, read: FileReader): Promise<string> {
  const original = url === text?.url ? undefined : await read(url);
  const readable = text && (await read(text.url));
  return [
    `**Attachment** ${escapeInline(uri && uri !== name ? `${name} (${uri})` : name)}`,
    readable && codeBlock(textOfFile(readable)),
    original && mediaAsMarkdown(original),
    !readable && !original && "(This file is no longer stored.)",
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function promptAsMarkdown(prompt: PromptContent, read: FileReader): Promise<string> {
  const blocks = [`**Prompt** ${escapeInline(`${prompt.server}: ${prompt.name}`)}`];
  if (Object.keys(prompt.arguments).length > 0) blocks.push(codeBlock(JSON.stringify(prompt.arguments, null, 2)));
  for (const { role, content } of prompt.messages) {
    blocks.push(
      `*As the ${role}:*`,
      content.type === "text" ? codeBlock(content.text) : await partAsMarkdown(content, read),
    );
  }
  return blocks.join("\n\n");
}

async function resultAsMarkdown(part: ToolResultContent, read: FileReader): Promise<string> {
  const whole = part.url && (await read(part.url));
  const { content, structuredContent }: ToolResult = whole ? parseJson(textOfFile(whole)) : part;
  const shown = content.map(blockAsText).join("\n") || JSON.stringify(structuredContent ?? null, null, 2);
  return [
    part.editedArguments && `Run with edited arguments:\n\n${codeBlock(JSON.stringify(part.editedArguments))}`,
    `**${part.isError ? "Error" : "Result"}**`,
    codeBlock(shown),
    ...content.flatMap(mediaOf).map(mediaAsMarkdown),
    whole && content.length > 0 && structuredContent !== undefined && codeBlock(JSON.stringify(structuredContent)),
    part.url && !whole && "(The rest of this result is no longer stored.)",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function replacedCallAsMarkdown({ server, tool, argumentsText }: ReplacedCall): string {
  return `**Called in a replaced turn, and not undone** ${escapeInline(`${server}: ${tool}`)}\n\n${codeBlock(argumentsText)}`;
}

function blockAsText(block: McpContent): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return block.resource.text ?? `[resource ${block.resource.uri}]`;
  return block.type === "resource_link" ? `[link ${block.uri}]` : `[${block.type} ${block.mimeType}]`;
}

function mediaOf(block: McpContent): StoredFile[] {
  if (block.type === "image" || block.type === "audio") return [block];
  if (block.type !== "resource" || block.resource.blob === undefined) return [];
  return [{ mimeType: block.resource.mimeType ?? "", data: block.resource.blob }];
}

/** Embeds a file as a data URL. A server may have written its type and its data, so neither is copied unchecked. */
function mediaAsMarkdown({ mimeType, data }: StoredFile): string {
  const type = /^(image|audio)\/[\w.+-]+$/.test(mimeType) ? mimeType : "application/octet-stream";
  const url = `data:${type};base64,${encodeBase64(decodeBase64(data))}`;
  return type.startsWith("image/") ? `![Image](${url})` : `[File](${url})`;
}

/** Wraps text in a fence longer than any run of backticks inside it, so a server's text cannot break out. */
function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

function escapeInline(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>]/g, "\\$&");
}
