import type { Snapshot } from "../../contract/market/servers.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { foldText, truncate } from "../../platform/text.ts";

/** What the rules check: a snapshot, or as much of one as an inspection knows. */
export type CheckInput = Pick<Snapshot, "tools"> & Partial<Snapshot> & { slug?: string };

/** What a rule cannot learn from the snapshot. */
export interface CheckContext {
  /** The slug of another published server with the same endpoint. */
  listedAs?: string | null;
  /** Whether the server is known to have no tools, prompts or resources. */
  isEmpty?: boolean;
}

/** What a rule reports. `checkSnapshot` makes it a finding by adding the rule's name and severity. */
export interface Violation extends Explanation {
  tool?: string;
  hint: string;
}

/** A rule lists its violations. Only the first few are read, so a rule that yields lazily does no work for the rest. */
export type Rule = (input: CheckInput, context: CheckContext) => Iterable<Violation>;

/** Makes a rule that runs `check` on each tool. */
export function perToolRule(check: (tool: Tool) => Violation | undefined): Rule {
  return ({ tools }) =>
    tools.values().flatMap((tool) => {
      const violation = check(tool);
      return violation ? [{ tool: tool.name, ...violation }] : [];
    });
}

/** Quotes a server's text for a finding's message. The text is shortened, and invisible characters are spelled out. */
export function quote(text: string): string {
  const short = text.length > 80 ? `${truncate(text, 80)}…` : text;
  const visible = short.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, (char) => {
    return `<${formatCodePoint(char)}>`;
  });
  return `"${visible}"`;
}

export function formatCodePoint(char: string): string {
  return `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Lists the first three of `items`, and says how many more there are. */
export function formatList(items: string[], format: (item: string) => string = quote): string | Explanation {
  const shown = items.slice(0, 3).map(format).join(", ");
  return items.length > 3 ? explain("more_names", { shown, count: items.length - 3 }) : shown;
}

/** Reduces the start of a text to its case-folded letters and digits, to tell whether two short texts say the same. */
export function toComparableText(text: string): string {
  return foldText(truncate(text, 256)).replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Finds the groups of two or more distinct tool names that share a key. Tools with an empty key are left out. */
export function groupNamesBy(tools: Tool[], keyOf: (tool: Tool) => string): string[][] {
  return [...Map.groupBy(tools, keyOf)]
    .map(([key, group]) => (key ? [...new Set(group.map(({ name }) => name))] : []))
    .filter((names) => names.length > 1);
}
