import type { Dialogue } from "../../contract/chat/dialogues.ts";
import type { AttachmentContent, Content, PromptContent, ToolResultContent } from "../../contract/chat/records.ts";
import type { ReplacedCall } from "../../contract/events.ts";
import { parseJson } from "../../contract/json.ts";
import type { McpContent, ToolResult } from "../../contract/protocol/mcp.ts";
import { decodeBase64, encodeBase64 } from "../../platform/bytes.ts";
import type { Chunk } from "../../platform/download.ts";
import { type StoredFile, textOfFile } from "../store/files.ts";
import { type FileReader, fileReader, toUtf8 } from "./export.ts";
import { iterateRecords, readAllEndings } from "./live-reads.ts";

const ENGLISH = {
  untitled: "Untitled dialogue",
  instructions: "Instructions",
  user: "User",
  assistant: "Assistant",
  fromApp: (server: string) => `From the app of ${server}`,
  attachment: "Attachment",
  prompt: "Prompt",
  asRole: { user: "As the user:", assistant: "As the assistant:" },
  call: "Call",
  editedArguments: "Run with edited arguments:",
  replacedCall: "Called in a replaced turn, and not undone",
  result: "Result",
  error: "Error",
  image: "Image",
  file: "File",
  imageGone: "(An image that is no longer stored.)",
  fileGone: "(This file is no longer stored.)",
  restGone: "(The rest of this result is no longer stored.)",
};
type Words = typeof ENGLISH;

const KOREAN: Words = {
  untitled: "제목 없는 대화",
  instructions: "지침",
  user: "사용자",
  assistant: "어시스턴트",
  fromApp: (server) => `${server} 앱이 보낸 내용`,
  attachment: "첨부",
  prompt: "프롬프트",
  asRole: { user: "사용자 역할:", assistant: "어시스턴트 역할:" },
  call: "호출",
  editedArguments: "수정한 인자로 실행했습니다:",
  replacedCall: "이전 시도에서 호출했으며 되돌리지 않음",
  result: "결과",
  error: "오류",
  image: "이미지",
  file: "파일",
  imageGone: "(더 이상 저장되어 있지 않은 이미지입니다.)",
  fileGone: "(이 파일은 더 이상 저장되어 있지 않습니다.)",
  restGone: "(이 결과의 나머지는 더 이상 저장되어 있지 않습니다.)",
};

const WORDS = { en: ENGLISH, ko: KOREAN };

interface MarkdownContext {
  read: FileReader;
  words: Words;
}

/** Yields a dialogue as Markdown in chunks. `language` is that of the headings and notes. */
export async function* dialogueAsMarkdown(
  env: Env,
  userId: string,
  dialogue: Dialogue,
  language: keyof typeof WORDS,
): AsyncGenerator<Chunk> {
  const words = WORDS[language];
  const context = { read: fileReader(env, dialogue.id), words };
  const endings = new Map((await readAllEndings(env, dialogue.id)).map((ending) => [ending.id, ending]));
  yield `# ${escapeInline(dialogue.title ?? words.untitled)}\n`;
  if (dialogue.instructions) yield `\n## ${words.instructions}\n\n${codeBlock(dialogue.instructions)}\n`;
  for await (const { turnId, role, model, content } of iterateRecords(env, { userId, dialogueId: dialogue.id })) {
    if (role === "user") yield `\n## ${words.user}\n`;
    if (role === "assistant") yield `\n## ${words.assistant} (${escapeInline(model ?? "")})\n`;
    for (const part of content) yield* ["\n", await partAsMarkdown(part, context).then(toUtf8), "\n"];
    if (role !== "user") continue;
    for (const call of endings.get(turnId)?.replacedCalls ?? []) yield `\n${replacedCallAsMarkdown(call, words)}\n`;
  }
}

async function partAsMarkdown(part: Content, context: MarkdownContext): Promise<string> {
  const { read, words } = context;
  switch (part.type) {
    case "text":
      return withFenceClosed(part.text);
    case "reasoning":
      return part.text.replace(/^/gm, "> ");
    case "image": {
      const file = await read(part.url);
      return file ? mediaAsMarkdown(file, words) : words.imageGone;
    }
    case "app_context":
      return `**${words.fromApp(escapeInline(part.server))}**\n\n${codeBlock(part.text)}`;
    case "attachment":
      return attachmentAsMarkdown(part, context);
    case "prompt":
      return promptAsMarkdown(part, context);
    case "tool_call":
      return `**${words.call}** ${escapeInline(`${part.server}: ${part.tool}`)}\n\n${codeBlock(JSON.stringify(part.arguments, null, 2))}`;
    case "tool_result":
      return resultAsMarkdown(part, context);
  }
}

async function attachmentAsMarkdown(
  { name, uri, url, text }: AttachmentContent,
  { read, words }: MarkdownContext,
): Promise<string> {
  const original = url === text?.url ? undefined : await read(url);
  const readable = text && (await read(text.url));
  return [
    `**${words.attachment}** ${escapeInline(uri && uri !== name ? `${name} (${uri})` : name)}`,
    readable && codeBlock(textOfFile(readable)),
    original && mediaAsMarkdown(original, words),
    !readable && !original && words.fileGone,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function promptAsMarkdown(prompt: PromptContent, context: MarkdownContext): Promise<string> {
  const { words } = context;
  const blocks = [`**${words.prompt}** ${escapeInline(`${prompt.server}: ${prompt.name}`)}`];
  if (Object.keys(prompt.arguments).length > 0) blocks.push(codeBlock(JSON.stringify(prompt.arguments, null, 2)));
  for (const { role, content } of prompt.messages) {
    blocks.push(
      `*${words.asRole[role]}*`,
      content.type === "text" ? codeBlock(content.text) : await partAsMarkdown(content, context),
    );
  }
  return blocks.join("\n\n");
}

async function resultAsMarkdown(part: ToolResultContent, { read, words }: MarkdownContext): Promise<string> {
  const whole = part.url && (await read(part.url));
  const { content, structuredContent }: ToolResult = whole ? parseJson(textOfFile(whole)) : part;
  const shown = content.map(blockAsText).join("\n") || JSON.stringify(structuredContent ?? null, null, 2);
  return [
    part.editedArguments && `${words.editedArguments}\n\n${codeBlock(JSON.stringify(part.editedArguments))}`,
    `**${part.isError ? words.error : words.result}**`,
    codeBlock(shown),
    ...content.flatMap(mediaOf).map((file) => mediaAsMarkdown(file, words)),
    whole && content.length > 0 && structuredContent !== undefined && codeBlock(JSON.stringify(structuredContent)),
    part.url && !whole && words.restGone,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function replacedCallAsMarkdown({ server, tool, argumentsText }: ReplacedCall, words: Words): string {
  return `**${words.replacedCall}** ${escapeInline(`${server}: ${tool}`)}\n\n${codeBlock(argumentsText)}`;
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
function mediaAsMarkdown({ mimeType, data }: StoredFile, words: Words): string {
  const type = /^(image|audio)\/[\w.+-]+$/.test(mimeType) ? mimeType : "application/octet-stream";
  const url = `data:${type};base64,${encodeBase64(decodeBase64(data))}`;
  return type.startsWith("image/") ? `![${words.image}](${url})` : `[${words.file}](${url})`;
}

/** Wraps text in a fence longer than any run of backticks inside it, so a server's text cannot break out. */
function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/**
 * Closes a code block that a text leaves open, as a stopped answer may. It would take in what follows, up to the fence
 * that opens a server's text, and so leave that text outside any fence.
 */
function withFenceClosed(text: string): string {
  let open: { indent: string; fence: string } | undefined;
  for (const [, indent = "", fence = "", rest = ""] of text.matchAll(/^( {0,3})(`{3,}(?=[^`\n]*$)|~{3,})(.*)/gm)) {
    if (!open) open = { indent, fence };
    else if (fence.startsWith(open.fence) && rest.trim() === "") open = undefined;
  }
  return open ? `${text}\n${open.indent}${open.fence}` : text;
}

function escapeInline(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>]/g, "\\$&");
}
