import { endingOf } from "../../bindings/call-entries.ts";
import type { ToolResultContent } from "../../contract/chat/records.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explainedResult, type LogLine, type McpContent, type ToolResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { byteLength, encodeBase64 } from "../../platform/bytes.ts";
import { truncate } from "../../platform/text.ts";
import { dropQuestions, type PendingCall } from "../store/checkpoint.ts";
import type { FileStore } from "../store/files.ts";
import type { Journal } from "../store/journal.ts";
import { SEARCH_TOOL_SLUG } from "./tool-selection.ts";

/**
 * How much text a truncated result keeps. It is more than the model is given, and fits the inline limit even if JSON
 * takes six bytes for each character.
 */
const KEPT_CHARACTERS = 36_000;
const KEPT_BLOCKS = 50;

/** The bytes up to which a result stays whole in its record, and the characters that a larger one keeps there. */
interface InlineRoom {
  wholeBytes: number;
  keptCharacters: number;
}

/** A turn's events and records are held in memory, so a result gets less room the more the earlier ones have taken. */
function inlineRoomAfter(resultBytes: number): InlineRoom {
  const { inlineResultBytes, inlineResultBytesPerTurn } = LIMITS;
  if (resultBytes < inlineResultBytesPerTurn) return { wholeBytes: inlineResultBytes, keptCharacters: KEPT_CHARACTERS };
  const kept = resultBytes < 1.5 * inlineResultBytesPerTurn ? KEPT_CHARACTERS : 2000;
  return { wholeBytes: kept, keptCharacters: kept };
}

/**
 * Words the result of a call whose turn ends first. A server may have done part of the work before it asked for input
 * or for a sign-in, so only a call that was never sent is known not to have run.
 */
export function unfinishedResult({ state, rounds }: PendingCall): ToolResult {
  if (rounds === 0)
    return explainedResult(explain(state === "waiting" ? "request_unanswered" : "call_never_began"), "not_run");
  return explainedResult(
    explain(state === "waiting" ? "request_unanswered_after_sending" : "call_unfinished"),
    "outcome_unknown",
  );
}

/** Stores and publishes a call's result, and removes the call from the turn's pending calls. A call gets only one. */
export function recordCallResult(journal: Journal, call: PendingCall, result: ToolResult, durationMs = 0): void {
  dropQuestions(journal.turn, call);
  const { callId, editedArguments, rounds, readOnly, inputRequest, logs, logsOmitted, samplings, task } = call;
  const { resultBytes = 0 } = journal.turn;
  const part: ToolResultContent = {
    type: "tool_result",
    callId,
    ...fitInline(journal.files, result, inlineRoomAfter(resultBytes)),
    durationMs: task ? Date.now() - task.startedAt : durationMs,
    editedArguments,
    sent: rounds > 0,
    readOnly,
    inputRequest,
    logs,
    logsOmitted,
    samplings,
  };
  journal.turn.resultBytes = resultBytes + byteLength(JSON.stringify(part));
  journal.turn.calls = journal.turn.calls.filter((other) => other !== call);
  const { server, tool, credential } = call;
  if (server !== SEARCH_TOOL_SLUG) {
    journal.audit({
      action: "tool.called",
      server: server || null,
      tool,
      credential,
      durationMs: part.durationMs,
      ...endingOf(result),
    });
  }
  journal.emit(part);
  journal.commit({ role: "tool", content: [part] });
}

/** Publishes a server's log message and keeps it for the call's result. Past the limits, messages are only counted. */
export function recordLogLine(journal: Journal, call: PendingCall, line: LogLine): void {
  const logs = [...(call.logs ?? []), line];
  const characters = logs.reduce((sum, { message }) => sum + message.length, 0);
  if (call.logsOmitted || logs.length > LIMITS.logLinesPerCall || characters > LIMITS.logCharactersPerCall) {
    call.logsOmitted = (call.logsOmitted ?? 0) + 1;
    return;
  }
  call.logs = logs;
  journal.emit({ type: "progress", stage: "log", callId: call.callId, ...line });
}

/** Returns a result that fits in a record. One that is too large is saved whole as a file, and truncated. */
function fitInline(
  files: FileStore,
  result: ToolResult,
  room: InlineRoom,
): ToolResult & Pick<ToolResultContent, "truncated" | "url"> {
  const json = new TextEncoder().encode(JSON.stringify(result));
  if (json.length <= room.wholeBytes) return result;
  const url = files.save({ mimeType: "application/json", data: encodeBase64(json) });

  const blocks = result.content.slice(0, KEPT_BLOCKS);
  if (result.structuredContent !== undefined && !blocks.some(({ type }) => type === "text")) {
    blocks.push({ type: "text", text: JSON.stringify(result.structuredContent) });
  }
  let remaining = room.keptCharacters;
  const content = blocks.flatMap((block): McpContent[] => {
    if (block.type === "image" || block.type === "audio") {
      const mimeType = truncate(block.mimeType, 100);
      return [{ type: "resource_link", name: block.type, mimeType, uri: files.save({ mimeType, data: block.data }) }];
    }
    const text = truncate(asText(block), remaining);
    remaining -= text.length;
    return text ? [{ type: "text", text }] : [];
  });
  return { ...result, content, structuredContent: undefined, _meta: undefined, truncated: true, url };
}

function asText(block: Exclude<McpContent, { type: "image" | "audio" }>): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  return block.resource.text ?? `A binary resource: ${block.resource.uri}`;
}
