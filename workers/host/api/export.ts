import type { Dialogue } from "../../contract/dialogues.ts";
import type { McpContent } from "../../contract/mcp.ts";
import type { Content } from "../../contract/records.ts";
import { streamJsonArray } from "../../platform/download.ts";
import { settingsOf } from "../../platform/settings.ts";
import { type DialogueWithRecords, iterateDialoguesWithRecords, iterateRecords } from "./live-reads.ts";

/** Yields the JSON text of `{dialogue, records}` in chunks. */
export function dialogueAsJson(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<string> {
  return asJson({ dialogue, records: iterateRecords(env, { userId, dialogueId: dialogue.id }) });
}

/** Yields, in chunks, a JSON array of all of a user's dialogues with their records. */
export function dialoguesAsJson(env: Env, userId: string): AsyncGenerator<string> {
  return streamJsonArray(iterateDialoguesWithRecords(env, userId), asJson);
}

async function* asJson({ dialogue, records }: DialogueWithRecords): AsyncGenerator<string> {
  yield `{"dialogue":${JSON.stringify(dialogue)},"records":`;
  yield* streamJsonArray(records);
  yield "}";
}

export async function* dialogueAsMarkdown(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<string> {
  const { PUBLIC_URL } = settingsOf(env);
  yield `# ${escapeInline(dialogue.title ?? "Untitled dialogue")}\n`;
  for await (const { role, model, content } of iterateRecords(env, { userId, dialogueId: dialogue.id })) {
    if (role !== "tool") yield `\n## ${role === "user" ? "User" : `Assistant (${escapeInline(model ?? "")})`}\n`;
    for (const part of content) yield `\n${partAsMarkdown(part, PUBLIC_URL)}\n`;
  }
}

function partAsMarkdown(part: Content, origin: string): string {
  switch (part.type) {
    case "text":
      return part.text;
    case "reasoning":
      return part.text.replace(/^/gm, "> ");
    case "image":
      return `[Image](${origin}${part.url})`;
    case "tool_call":
      return `**Call** ${escapeInline(`${part.server}: ${part.tool}`)}\n\n${codeBlock(JSON.stringify(part.arguments, null, 2))}`;
    case "tool_result": {
      const shown = part.content.map(blockAsText).join("\n") || JSON.stringify(part.structuredContent ?? null, null, 2);
      const edited =
        part.editedArguments && `Run with edited arguments:\n\n${codeBlock(JSON.stringify(part.editedArguments))}`;
      const whole = part.url && `[The whole result](${origin}${part.url})`;
      return [edited, `**${part.isError ? "Error" : "Result"}**`, codeBlock(shown), whole].filter(Boolean).join("\n\n");
    }
  }
}

function blockAsText(block: McpContent): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return block.resource.text ?? `[resource ${block.resource.uri}]`;
  return block.type === "resource_link" ? `[link ${block.uri}]` : `[${block.type} ${block.mimeType}]`;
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
