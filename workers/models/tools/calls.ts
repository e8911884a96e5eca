import type { ToolCallContent } from "../../contract/chat/records.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { truncate } from "../../platform/text.ts";
import { findLooselyNamedTool, guessToolFromAlias } from "../aliases.ts";
import { renameKeys } from "../schemas/adapt.ts";
import { fitArguments } from "../schemas/fit.ts";
import { describeValidationError, findValidationErrors } from "../schemas/validate.ts";
import type { ModelTool } from "./tool-definitions.ts";

const MAX_REPORTED_ERRORS = 8;
const MAX_RECORDED_REPAIRS = 8;
/** The most of a repaired call's original arguments that its record keeps. The trace has all of them. */
const MAX_ORIGINAL_CHARACTERS = 4000;

/** A tool call as the model wrote it, before its name is resolved and its arguments are parsed. */
export interface RawToolCall {
  name: string;
  input: string;
  /** What the provider streamed as the arguments, if it said some of `input` more than once. */
  streamed?: string;
  /** The answer reached the token limit inside this call. */
  cutOff: boolean;
}

/**
 * Turns a model's tool call into record content with an id of Madang's own. A loose name or loose arguments are repaired
 * here, before anyone is asked to approve the call. If it must not run, `refusal` is the reason to give the model.
 */
export function resolveToolCall(
  raw: RawToolCall,
  tools: Map<string, ModelTool>,
): { call: ToolCallContent; refusal: string | null } {
  const name = truncate(raw.name.toWellFormed(), 200);
  const target = tools.get(name) ?? findLooselyNamedTool(name, tools);
  const { values, refusal, repairs: argumentRepairs } = readArguments(raw, target);
  const repairs = [
    ...(raw.streamed === undefined ? [] : [explain("repair_stream")]),
    ...(target && !tools.has(name) ? [explain("repair_name", { name })] : []),
    ...argumentRepairs,
  ].slice(0, MAX_RECORDED_REPAIRS);
  const original = { name, arguments: truncate(raw.streamed ?? raw.input, MAX_ORIGINAL_CHARACTERS).toWellFormed() };
  const call: ToolCallContent = {
    type: "tool_call",
    callId: `call_${crypto.randomUUID().replaceAll("-", "")}`,
    ...(target ? { server: target.server, tool: target.tool.name } : guessToolFromAlias(name)),
    arguments: values,
    ...(repairs.length > 0 && { repairs, original }),
  };
  return { call, refusal: target ? refusal : `There is no tool named "${name}". Use a name exactly as it is offered.` };
}

/** Parses and checks a call's arguments. They are fitted to the schema only if they are invalid and that makes them valid. */
function readArguments(
  raw: RawToolCall,
  target: ModelTool | undefined,
): { values: JsonObject; refusal: string | null; repairs: Explanation[] } {
  const parsed = parseArguments(raw);
  if (typeof parsed === "string") return { values: {}, refusal: `${parsed} The tool was not run.`, repairs: [] };
  const repairs = parsed.isMended ? [explain("repair_json")] : [];
  const values = renameKeys(parsed.values, target?.renamed ?? new Map());
  let errors = target ? findValidationErrors(target.tool.inputSchema, values) : [];
  if (!target || errors.length === 0) return { values, refusal: null, repairs };

  const { fitted, repairs: fittings } = fitArguments(target.tool.inputSchema, values);
  if (fittings.length > 0) errors = findValidationErrors(target.tool.inputSchema, fitted);
  if (errors.length === 0) return { values: fitted, refusal: null, repairs: [...repairs, ...fittings] };
  const list = errors
    .slice(0, MAX_REPORTED_ERRORS)
    .map((error) => `- ${truncate(describeValidationError(error), 1000).toWellFormed()}`);
  const refusal = `The arguments do not fit the tool's input schema, so it was not run:\n${list.join("\n")}`;
  return { values, refusal, repairs };
}

/** Returns the parsed arguments, or a message that says what is wrong with them. */
function parseArguments(raw: RawToolCall, isMended = false): { values: JsonObject; isMended: boolean } | string {
  const { input, cutOff } = raw;
  const cutOffReason = "The arguments were cut off by the output token limit. Try again with shorter ones.";
  if (input.trim() === "") return cutOff ? cutOffReason : { values: {}, isMended };
  if (nestsTooDeep(input)) return `The arguments nest deeper than ${LIMITS.jsonDepth} levels.`;
  try {
    const value = parseWellFormedJson(input) ?? {};
    // Small models sometimes encode the object twice.
    if (typeof value === "string" && value.startsWith("{")) return parseArguments({ ...raw, input: value }, true);
    return isJsonObject(value) ? { values: value, isMended } : "The arguments must be a JSON object.";
  } catch {
    if (cutOff) return cutOffReason;
    const mended = isMended ? "" : parseArguments({ ...raw, input: mendJson(input) }, true);
    return typeof mended === "string"
      ? `The arguments are not valid JSON: ${truncate(input, 500).toWellFormed()}`
      : mended;
  }
}

/** Removes a code fence and trailing commas, and escapes line breaks and tabs in strings. Nothing is completed. */
function mendJson(input: string): string {
  const unfenced = /^```(?:json)?\s*(\{.*)```$/s.exec(input.trim())?.[1] ?? input;
  return unfenced.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|,(?=\s*[}\]])/gs, (token) =>
    token === "," ? "" : token.replace(/[\n\r\t]/g, (char) => JSON.stringify(char).slice(1, -1)),
  );
}

/** Matches how the chat templates of open models begin a tool call. */
const CALL_MARKUP =
  /<(?:\w+:)?tool_call>|<function(?:=|_calls?>)|<invoke name=|\[TOOL_(?:CALLS|REQUEST)\]|<\|(?:python_tag|tool_call)|<｜tool▁call|to=functions\./;
/** Matches an answer that begins as the JSON of a call. */
const BARE_CALL = /^(?:```\w*\s*)?(?:\[\s*)?\{\s*"(?:name|type|function|tool_calls)"\s*:/;

/**
 * Tells whether an answer's text is a call to an offered tool, which its server did not parse. Such a call is never run,
 * because text may also quote one, from a web page for example.
 */
export function isCallWrittenAsText(text: string, tools: Map<string, ModelTool>): boolean {
  const isBare = BARE_CALL.test(text.trimStart()) && /"(?:arguments|parameters)"\s*:/.test(text);
  const isCall = isBare || CALL_MARKUP.test(text.replace(/`[^`\n]+`/g, ""));
  return isCall && [...tools].some(([alias, { tool }]) => text.includes(alias) || text.includes(tool.name));
}
