import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { ToolCallContent } from "../../contract/records.ts";
import { nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { truncate } from "../../platform/text.ts";
import { guessToolFromAlias } from "../aliases.ts";
import { renameKeys } from "../schemas/adapt.ts";
import { describeValidationError, findValidationErrors } from "../schemas/validate.ts";
import type { ModelTool } from "./tool-definitions.ts";

const MAX_REPORTED_ERRORS = 8;

/** A tool call as the model wrote it, before its name is resolved and its arguments are parsed. */
interface RawToolCall {
  name: string;
  input: string;
  /** The answer reached the token limit inside this call. */
  cutOff: boolean;
}

/**
 * Turns a model's tool call into record content with an id of Madang's own. If the call must not run, `refusal` is the
 * reason to give the model.
 */
export function resolveToolCall(
  raw: RawToolCall,
  tools: Map<string, ModelTool>,
): { call: ToolCallContent; refusal: string | null } {
  const name = truncate(raw.name.toWellFormed(), 200);
  const target = tools.get(name);
  const parsed = parseArguments(raw);
  const call: ToolCallContent = {
    type: "tool_call",
    callId: `call_${crypto.randomUUID().replaceAll("-", "")}`,
    ...(target ? { server: target.server, tool: target.tool.name } : guessToolFromAlias(name)),
    arguments: typeof parsed === "string" ? {} : renameKeys(parsed, target?.renamed ?? new Map()),
  };
  if (!target) return { call, refusal: `There is no tool named "${name}". Use a name exactly as it is offered.` };
  if (typeof parsed === "string") return { call, refusal: `${parsed} The tool was not run.` };

  const errors = findValidationErrors(target.tool.inputSchema, call.arguments);
  if (errors.length === 0) return { call, refusal: null };
  const list = errors
    .slice(0, MAX_REPORTED_ERRORS)
    .map((error) => `- ${truncate(describeValidationError(error), 1000).toWellFormed()}`);
  return { call, refusal: `The arguments do not fit the tool's input schema, so it was not run:\n${list.join("\n")}` };
}

/** Returns the parsed arguments, or a message that says what is wrong with them. */
function parseArguments({ input, cutOff }: RawToolCall): JsonObject | string {
  const cutOffReason = "The arguments were cut off by the output token limit. Try again with shorter ones.";
  if (input.trim() === "") return cutOff ? cutOffReason : {};
  if (nestsTooDeep(input)) return `The arguments nest deeper than ${LIMITS.jsonDepth} levels.`;
  try {
    const value = parseWellFormedJson(input) ?? {};
    // Small models sometimes encode the object twice.
    if (typeof value === "string" && value.startsWith("{")) return parseArguments({ name: "", input: value, cutOff });
    return isJsonObject(value) ? value : "The arguments must be a JSON object.";
  } catch {
    return cutOff ? cutOffReason : `The arguments are not valid JSON: ${truncate(input, 500).toWellFormed()}`;
  }
}
