import { LIMITS } from "../../contract/limits.ts";
import { failedResult, type McpContent, type ToolResult } from "../../contract/mcp.ts";
import type { ToolResultContent } from "../../contract/records.ts";
import { byteLength, encodeBase64 } from "../../platform/bytes.ts";
import { truncate } from "../../platform/text.ts";
import type { PendingCall, TurnOutcome } from "../store/checkpoint.ts";
import type { FileStore } from "../store/files.ts";
import type { Journal } from "../store/journal.ts";

/**
 * How much text a truncated result keeps. It is more than the model is given, and fits the inline limit even if JSON
 * takes six bytes for each character.
 */
const KEPT_CHARACTERS = 36_000;
const KEPT_BLOCKS = 50;

const UNFINISHED_RESULTS: Record<PendingCall["state"], ToolResult> = {
  ready: failedResult("The turn ended before this call began. The tool did not run.", "not_run"),
  waiting: failedResult("Declined: the turn ended before the user answered. The tool did not run.", "not_run"),
  started: failedResult("The turn ended before this call had a result. Its outcome is unknown.", "outcome_unknown"),
};

/** Closes the event stream with the open input requests. An answer resumes the turn. */
export function pauseTurn(journal: Journal): void {
  const requests = journal.turn.calls.flatMap((call) => call.questions.map(({ request }) => request));
  journal.close({ type: "input_required", requests });
}

/** Ends the turn. Each pending call first gets a result, because providers reject a history with an unanswered call. */
export function endTurn(journal: Journal, ending: TurnOutcome): void {
  const { turn } = journal;
  turn.ending = ending;
  for (const call of [...turn.calls]) recordCallResult(journal, call, UNFINISHED_RESULTS[call.state]);
  journal.close(
    typeof ending === "string"
      ? { type: "complete", turnId: turn.id, reason: ending, usage: turn.usage }
      : { type: "error", ...ending },
  );
}

/** Stores and publishes a call's result, and removes the call from the turn's pending calls. A call gets only one. */
export function recordCallResult(journal: Journal, call: PendingCall, result: ToolResult, durationMs = 0): void {
  const { callId, editedArguments } = call;
  const part: ToolResultContent = {
    type: "tool_result",
    callId,
    ...fitInline(journal.files, result),
    durationMs,
    editedArguments,
  };
  call.questions = [];
  journal.turn.calls = journal.turn.calls.filter((other) => other !== call);
  journal.emit(part);
  journal.commit({ role: "tool", content: [part] });
}

/** Returns a result that fits in a record. One that is too large is saved whole as a file, and truncated. */
function fitInline(files: FileStore, result: ToolResult): ToolResult & Pick<ToolResultContent, "truncated" | "url"> {
  const json = JSON.stringify(result);
  if (byteLength(json) <= LIMITS.inlineResultBytes) return result;
  const url = files.save({ mimeType: "application/json", data: encodeBase64(new TextEncoder().encode(json)) });

  const blocks = result.content.slice(0, KEPT_BLOCKS);
  if (result.structuredContent !== undefined && !blocks.some(({ type }) => type === "text")) {
    blocks.push({ type: "text", text: JSON.stringify(result.structuredContent) });
  }
  let remaining = KEPT_CHARACTERS;
  const content = blocks.flatMap((block): McpContent[] => {
    if (block.type === "image" || block.type === "audio") {
      const mimeType = truncate(block.mimeType, 100);
      return [{ type: "resource_link", name: block.type, mimeType, uri: files.save({ mimeType, data: block.data }) }];
    }
    const text = truncate(asText(block), remaining);
    remaining -= text.length;
    return text ? [{ type: "text", text }] : [];
  });
  return { isError: result.isError, content, truncated: true, url };
}

function asText(block: Exclude<McpContent, { type: "image" | "audio" }>): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  return block.resource.text ?? `A binary resource: ${block.resource.uri}`;
}
