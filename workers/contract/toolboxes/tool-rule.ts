// The web app imports this file at run time, so it must not load zod.
import type { Tool } from "../protocol/mcp.ts";
import type { ApprovalMode, ToolRule, ToolRules } from "./toolbox.ts";

/** What decides whether the tools of one toolbox item may be called. */
interface ToolPolicy {
  approval: ApprovalMode;
  rules: ToolRules;
  /** Whether the caller is an MCP client that asks its own user before a write, as the gateway's clients do. */
  clientApproves?: boolean;
}

/**
 * Decides whether a tool of a server that the caller may use runs at once (`allow`), waits for a person (`ask`), or is
 * hidden and refused (`off`). A rule for the tool itself wins over the item's approval mode.
 */
export function toolRuleFor(tool: Tool, { approval, rules, clientApproves }: ToolPolicy): ToolRule {
  const rule = Object.hasOwn(rules, tool.name) ? rules[tool.name] : undefined;
  if (rule) return rule;
  if (approval === "always") return "ask";
  const writes = tool.annotations?.readOnlyHint !== true;
  return approval === "writes" && writes && !clientApproves ? "ask" : "allow";
}
