import { findUrlKeys, movableKeys } from "../../contract/credentials/url-keys.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { byteLength } from "../../platform/bytes.ts";
import { formatList, quote, type Rule } from "./rule.ts";

const MAX_TOOLS = 40;
const MAX_PROMPT_TOKENS = 10_000;

export const emptyServer: Rule = (_input, { isEmpty }) => (isEmpty ? [explain("server_empty")] : []);

export const noTools: Rule = ({ tools }) => {
  if (tools.length > 0) return [];
  return [explain("tools_missing")];
};

export const tooManyTools: Rule = ({ tools }) => {
  if (tools.length <= MAX_TOOLS) return [];
  return [explain("tools_too_many", { count: tools.length, limit: MAX_TOOLS })];
};

export const promptCost: Rule = ({ tools, instructions }) => {
  const costs = tools.map((tool) => ({ name: tool.name, tokens: estimateToolTokens(tool) }));
  const total = costs.reduce((sum, { tokens }) => sum + tokens, estimateTypicalTokens(instructions ?? ""));
  if (total <= MAX_PROMPT_TOKENS) return [];
  const largestFirst = costs.toSorted((a, b) => b.tokens - a.tokens).map(({ name }) => name);
  const largest = formatList(largestFirst.slice(0, 3));
  return [explain("prompt_too_costly", { tokens: total, limit: MAX_PROMPT_TOKENS, largest })];
};

function estimateToolTokens({ name, description, inputSchema }: Tool): number {
  return estimateTypicalTokens(JSON.stringify({ name, description, inputSchema }));
}

/**
 * Estimates the typical token count of a text. This is lower than the estimate that fits and caps prompts, because that
 * one must never be too low.
 */
function estimateTypicalTokens(text: string): number {
  return Math.ceil(byteLength(text) / 4);
}

export const keyInUrl: Rule = ({ url = "", auth }) => {
  if (findUrlKeys({ url, auth }).length === 0) return [];
  const names = movableKeys(url).map(({ name }) => name);
  return [
    names.length > 0 ? explain("listed_url_has_key", { names: formatList(names) }) : explain("listed_url_may_hold_key"),
  ];
};

export const duplicateEndpoint: Rule = (_input, { listedAs }) => {
  if (!listedAs) return [];
  return [explain("endpoint_already_listed", { slug: quote(listedAs) })];
};
