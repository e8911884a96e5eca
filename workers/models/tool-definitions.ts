import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import type { JsonObject } from "../contract/common.ts";
import { truncate } from "../platform/text.ts";
import { aliasTools } from "./aliases.ts";
import { type AdaptedSchema, adaptSchema } from "./schemas/adapt.ts";
import type { Dialect } from "./schemas/dialects.ts";
import { explainUnusableSchema } from "./schemas/incompatibilities.ts";
import { estimateTextTokens } from "./tokens.ts";
import type { OfferedTool } from "./types.ts";

const MAX_DESCRIPTION_CHARACTERS = 10_000;
const MAX_NAMES_IN_NOTICE = 10;

/** A tool with the definition that a model gets. `renamed` maps renamed properties back to their original names. */
export interface ModelTool extends OfferedTool {
  definition: LanguageModelV4FunctionTool;
  renamed: Map<string, string>;
}

export interface ModelToolSet {
  /** The tools, keyed by alias. */
  tools: Map<string, ModelTool>;
  tokens: number;
  /** Notices for the user that say which tools were left out, and why. */
  notices: string[];
}

interface ModelToolLimits {
  dialect: Dialect;
  maxTools: number;
  tokens: number;
}

interface CachedSchema extends AdaptedSchema {
  dialect: Dialect;
  unusable: string | null;
}

/** Adapted schemas are cached by their original, because a turn offers the same tools at every step. */
const schemaCache = new WeakMap<JsonObject, CachedSchema>();

/**
 * Builds the tool definitions for a model, leaving out tools that are unusable or over the limits. The order is kept,
 * so that the provider's prompt cache stays valid.
 */
export function buildModelTools(offered: OfferedTool[], limits: ModelToolLimits): ModelToolSet {
  const toolSet: ModelToolSet = { tools: new Map(), tokens: 0, notices: [] };
  const leftOut: { label: string; reason: string }[] = [];

  for (const [name, { server, tool }] of aliasTools(offered)) {
    const leaveOut = (reason: string) => leftOut.push({ label: `${server}/${truncate(tool.name, 100)}`, reason });
    if (toolSet.tools.size >= limits.maxTools) {
      const tooMany = `This model takes at most ${limits.maxTools} tools. Switch off the ones that you do not need.`;
      leaveOut(limits.maxTools === 0 ? "This model cannot call tools." : tooMany);
      continue;
    }
    const { schema, renamed, unusable } = adaptSchemaCached(tool.inputSchema, limits.dialect);
    const description = truncate(tool.description || tool.title || tool.name, MAX_DESCRIPTION_CHARACTERS);
    const definition: LanguageModelV4FunctionTool = { type: "function", name, description, inputSchema: schema };
    const tokens = estimateTextTokens(JSON.stringify(definition));
    if (unusable) leaveOut(unusable);
    else if (toolSet.tokens + tokens > limits.tokens) {
      leaveOut("The model's context window has no room for more tools. Switch off the ones that you do not need.");
    } else {
      toolSet.tools.set(name, { server, tool, definition, renamed });
      toolSet.tokens += tokens;
    }
  }

  for (const [reason, group] of Map.groupBy(leftOut, (entry) => entry.reason)) {
    const labels = group.slice(0, MAX_NAMES_IN_NOTICE).map(({ label }) => label);
    const more = group.length > labels.length ? ` and ${group.length - labels.length} more` : "";
    toolSet.notices.push(`Left out ${labels.join(", ")}${more}. ${reason}`);
  }
  return toolSet;
}

function adaptSchemaCached(original: JsonObject, dialect: Dialect): CachedSchema {
  const known = schemaCache.get(original);
  if (known?.dialect === dialect) return known;
  const adapted = adaptSchema(original, dialect);
  const copy = { ...adapted, dialect, unusable: explainUnusableSchema(original, adapted.schema) };
  schemaCache.set(original, copy);
  return copy;
}
