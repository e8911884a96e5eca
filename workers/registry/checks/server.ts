import type { Tool } from "../../contract/mcp.ts";
import { byteLength } from "../../platform/bytes.ts";
import { quote, type Rule, some } from "./rule.ts";

const MOST_TOOLS = 40;
const MOST_TOKENS = 10_000;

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
  if (tools.length <= MOST_TOOLS) return [];
  return [
    {
      message: `The server has ${tools.length} tools. They share a model's limit, often 128, with a user's other servers.`,
      hint: `Stay within ${MOST_TOOLS}: merge tools that do nearly the same, or split the server by topic.`,
    },
  ];
};

export const promptCost: Rule = ({ tools, instructions }) => {
  const costs = tools.map((tool) => ({ name: tool.name, tokens: costOf(tool) }));
  const total = costs.reduce((sum, { tokens }) => sum + tokens, likelyTokens(instructions ?? ""));
  if (total <= MOST_TOKENS) return [];
  const dearest = costs.toSorted((a, b) => b.tokens - a.tokens).map(({ name }) => name);
  return [
    {
      message: `The tools and instructions add about ${total} tokens to every request to a model.`,
      hint: `Stay within ${MOST_TOKENS}. The largest tools are ${some(dearest.slice(0, 3)) || "none"}.`,
    },
  ];
};

function costOf({ name, description, inputSchema }: Tool): number {
  return likelyTokens(JSON.stringify({ name, description, inputSchema }));
}

/** Lower than the estimate by which prompts are fitted and capped, which must never fall short. */
function likelyTokens(text: string): number {
  return Math.ceil(byteLength(text) / 4);
}

export const duplicateEndpoint: Rule = (_subject, { listedAs }) => {
  if (!listedAs) return [];
  return [
    {
      message: `The market already lists this endpoint as ${quote(listedAs)}.`,
      hint: "Use that listing, or say in the description how this one differs.",
    },
  ];
};
