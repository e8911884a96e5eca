import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { aliasTools } from "../aliases.ts";
import { type AdaptedSchema, adaptSchema, type Dialect } from "../schemas/adapt.ts";
import { explainUnusableSchema } from "../schemas/incompatibilities.ts";
import { estimateTextTokens } from "../tokens.ts";
import type { OfferedTool } from "../types.ts";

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
  notices: Explanation[];
}

/** A tool's definition in one dialect, without its alias. */
interface AdaptedTool extends Pick<AdaptedSchema, "schema" | "renamed"> {
  dialect: Dialect;
  description: string;
  tokens: number;
  unusable: Explanation | null;
}

/** Adapted tools are cached by their original, because turns measure and offer the same tools at every step. */
const adaptedTools = new WeakMap<Tool, Pick<WeakRef<AdaptedTool>, "deref">>();
/**
 * Originals outlive a turn, up to a limit on their own size. So a schema whose inlined references have made it this many
 * times larger is cached only until memory is next collected.
 */
const MAX_KEPT_GROWTH = 3;

/** Estimates the tokens of a tool's definition. An unusable tool is never sent, so it has none. */
export function estimateToolTokens({ server, tool }: OfferedTool, dialect: Dialect): number {
  const { tokens, unusable } = adaptTool(tool, dialect);
  return unusable ? 0 : tokens + estimateTextTokens(`${server}__`);
}

/**
 * Builds the tool definitions for a model, leaving out those that it cannot use. The order is kept, so that the
 * provider's prompt cache stays valid.
 */
export function buildModelTools(offered: OfferedTool[], dialect: Dialect, callsTools: boolean): ModelToolSet {
  const toolSet: ModelToolSet = { tools: new Map(), tokens: 0, notices: [] };
  const leftOut: { label: string; cause: Explanation }[] = [];

  for (const [name, { server, tool }] of aliasTools(offered)) {
    const { description, schema, renamed, unusable } = adaptTool(tool, dialect);
    const cause = callsTools ? unusable : explain("model_calls_no_tools");
    if (cause) {
      leftOut.push({ label: `${server}/${truncate(tool.name, 100)}`, cause });
    } else {
      const definition: LanguageModelV4FunctionTool = { type: "function", name, description, inputSchema: schema };
      toolSet.tools.set(name, { server, tool, definition, renamed });
      toolSet.tokens += estimateToolTokens({ server, tool }, dialect);
    }
  }

  for (const { cause } of new Map(leftOut.map((entry) => [entry.cause.message, entry])).values()) {
    const labels = leftOut.filter((entry) => entry.cause.message === cause.message).map(({ label }) => label);
    const more = Math.max(0, labels.length - MAX_NAMES_IN_NOTICE);
    toolSet.notices.push(
      explain("tools_left_out", { tools: labels.slice(0, MAX_NAMES_IN_NOTICE).join(", "), more, cause }),
    );
  }
  return toolSet;
}

function adaptTool(tool: Tool, dialect: Dialect): AdaptedTool {
  const known = adaptedTools.get(tool)?.deref();
  if (known?.dialect === dialect) return known;
  const { schema, renamed } = adaptSchema(tool.inputSchema, dialect);
  const description = truncate(tool.description || tool.title || tool.name, MAX_DESCRIPTION_CHARACTERS);
  const tokens = estimateTextTokens(
    JSON.stringify({ type: "function", name: tool.name, description, inputSchema: schema }),
  );
  const adapted = {
    dialect,
    description,
    schema,
    renamed,
    tokens,
    unusable: explainUnusableSchema(tool.inputSchema, schema),
  };
  const isKept = tokens <= MAX_KEPT_GROWTH * estimateTextTokens(JSON.stringify(tool));
  adaptedTools.set(tool, isKept ? { deref: () => adapted } : new WeakRef(adapted));
  return adapted;
}
