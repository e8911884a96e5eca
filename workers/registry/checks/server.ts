import type { Tool } from "../../contract/mcp.ts";
import { findUrlKeys, movableKeys } from "../../contract/url-keys.ts";
import { byteLength } from "../../platform/bytes.ts";
import { formatList, quote, type Rule } from "./rule.ts";

const MAX_TOOLS = 40;
const MAX_PROMPT_TOKENS = 10_000;

export const noTools: Rule = ({ tools }) => {
  if (tools.length > 0) return [];
  return [
    {
      message: "The server lists no tools, so a model can do nothing with it.",
      hint: "If it wants a sign-in first, connect it and refresh the listing.",
    },
  ];
};

export const tooManyTools: Rule = ({ tools }) => {
  if (tools.length <= MAX_TOOLS) return [];
  return [
    {
      message: `The server has ${tools.length} tools. They share a model's limit, often 128, with a user's other servers.`,
      hint: `Stay within ${MAX_TOOLS}: merge tools that do nearly the same, or split the server by topic.`,
    },
  ];
};

export const promptCost: Rule = ({ tools, instructions }) => {
  const costs = tools.map((tool) => ({ name: tool.name, tokens: estimateToolTokens(tool) }));
  const total = costs.reduce((sum, { tokens }) => sum + tokens, estimateTypicalTokens(instructions ?? ""));
  if (total <= MAX_PROMPT_TOKENS) return [];
  const largestFirst = costs.toSorted((a, b) => b.tokens - a.tokens).map(({ name }) => name);
  return [
    {
      message: `The tools and instructions add about ${total} tokens to every request to a model.`,
      hint: `Stay within ${MAX_PROMPT_TOKENS}. The largest tools are ${formatList(largestFirst.slice(0, 3)) || "none"}.`,
    },
  ];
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
  const effect = "It is masked for everyone but the owner, yet every user's calls are made with it.";
  return [
    names.length > 0
      ? {
          message: `The URL has a key in ${formatList(names)}. ${effect}`,
          hint: "Others may have read it: revoke it, and save the URL with a new key, which becomes your own credential.",
        }
      : {
          message: `A part of the URL looks like a key, and cannot be taken out of it. ${effect}`,
          hint: "If it is one, use an address that takes the key in a header or a query parameter, or do not publish.",
        },
  ];
};

export const duplicateEndpoint: Rule = (_input, { listedAs }) => {
  if (!listedAs) return [];
  return [
    {
      message: `The market already lists this endpoint as ${quote(listedAs)}.`,
      hint: "Use that listing, or say in the description how this one differs.",
    },
  ];
};
