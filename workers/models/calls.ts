import type { JsonObject } from "../contract/common.ts";
import { LIMITS } from "../contract/limits.ts";
import type { ToolCallContent } from "../contract/records.ts";
import { isObject, nestsTooDeep, parseJson } from "../platform/json.ts";
import { cut } from "../platform/text.ts";
import { guessOrigin } from "./aliases.ts";
import type { ModelTool } from "./offer.ts";
import { renameKeys } from "./schemas/adapt.ts";
import { describeFault, faultsOf } from "./schemas/validate.ts";

const FAULTS_TOLD = 8;

/** A call as the model wrote it. */
interface WrittenCall {
  name: string;
  input: string;
  /** The answer reached the token limit inside this call. */
  cutOff: boolean;
}

/** The call for the record, under an id of our own, and why it must not run if so. */
export function resolveCall(
  written: WrittenCall,
  tools: Map<string, ModelTool>,
): { call: ToolCallContent; refusal: string | null } {
  const name = cut(written.name.toWellFormed(), 200);
  const target = tools.get(name);
  const parsed = parseArguments(written);
  const call: ToolCallContent = {
    type: "tool_call",
    callId: `call_${crypto.randomUUID().replaceAll("-", "")}`,
    ...(target ? { server: target.server, tool: target.tool.name } : guessOrigin(name)),
    arguments: typeof parsed === "string" ? {} : renameKeys(parsed, target?.renamed ?? new Map()),
  };
  if (!target) return { call, refusal: `There is no tool named "${name}". Use a name exactly as it is offered.` };
  if (typeof parsed === "string") return { call, refusal: `${parsed} The tool was not run.` };

  const faults = faultsOf(target.tool.inputSchema, call.arguments);
  if (faults.length === 0) return { call, refusal: null };
  const list = faults.slice(0, FAULTS_TOLD).map((fault) => `- ${cut(describeFault(fault), 1000).toWellFormed()}`);
  return { call, refusal: `The arguments do not fit the tool's input schema, so it was not run:\n${list.join("\n")}` };
}

/** The arguments, or what is wrong with them. */
function parseArguments({ input, cutOff }: WrittenCall): JsonObject | string {
  const cutOffReason = "The arguments were cut off by the output token limit. Try again with shorter ones.";
  if (input.trim() === "") return cutOff ? cutOffReason : {};
  if (nestsTooDeep(input)) return `The arguments nest deeper than ${LIMITS.jsonDepth} levels.`;
  try {
    const value = parseJson(input) ?? {};
    // Small models sometimes encode the object twice.
    if (typeof value === "string" && value.startsWith("{")) return parseArguments({ name: "", input: value, cutOff });
    return isObject(value) ? value : "The arguments must be a JSON object.";
  } catch {
    return cutOff ? cutOffReason : `The arguments are not valid JSON: ${cut(input, 500).toWellFormed()}`;
  }
}
