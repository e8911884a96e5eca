import type { Dialogue } from "../contract/dialogues.ts";
import type { McpContent } from "../contract/mcp.ts";
import type { Content } from "../contract/records.ts";
import { jsonArray } from "../platform/download.ts";
import { settingsOf } from "../platform/settings.ts";
import { everyRecord, everyWholeDialogue, type WholeDialogue } from "./reading.ts";

/** `{dialogue, records}`, in pieces. */
export function dialogueAsJson(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<string> {
  return asJson({ dialogue, records: everyRecord(env, { userId, dialogueId: dialogue.id }) });
}

/** An array of all of a user's dialogues, in pieces. */
export function dialoguesAsJson(env: Env, userId: string): AsyncGenerator<string> {
  return jsonArray(everyWholeDialogue(env, userId), asJson);
}

async function* asJson({ dialogue, records }: WholeDialogue): AsyncGenerator<string> {
  yield `{"dialogue":${JSON.stringify(dialogue)},"records":`;
  yield* jsonArray(records);
  yield "}";
}

export async function* dialogueAsMarkdown(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<string> {
  const { PUBLIC_URL } = settingsOf(env);
  yield `# ${oneLine(dialogue.title ?? "Untitled dialogue")}\n`;
  for await (const { role, model, content } of everyRecord(env, { userId, dialogueId: dialogue.id })) {
    if (role !== "tool") yield `\n## ${role === "user" ? "User" : `Assistant (${oneLine(model ?? "")})`}\n`;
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
      return `**Call** ${oneLine(`${part.server}: ${part.tool}`)}\n\n${fenced(JSON.stringify(part.arguments, null, 2))}`;
    case "tool_result": {
      const shown = part.content.map(blockAsText).join("\n") || JSON.stringify(part.structuredContent ?? null, null, 2);
      const edited =
        part.editedArguments && `Run with edited arguments:\n\n${fenced(JSON.stringify(part.editedArguments))}`;
      const whole = part.url && `[The whole result](${origin}${part.url})`;
      return [edited, `**${part.isError ? "Error" : "Result"}**`, fenced(shown), whole].filter(Boolean).join("\n\n");
    }
  }
}

function blockAsText(block: McpContent): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return block.resource.text ?? `[resource ${block.resource.uri}]`;
  return block.type === "resource_link" ? `[link ${block.uri}]` : `[${block.type} ${block.mimeType}]`;
}

/** The fence is longer than any run of backticks inside it, so a server's text cannot break out. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>]/g, "\\$&");
}
