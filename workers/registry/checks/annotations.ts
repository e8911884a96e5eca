import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { formatList, perToolRule, quote, type Rule } from "./rule.ts";

const DESTRUCTIVE_VERBS = new Set([
  "delete",
  "remove",
  "drop",
  "destroy",
  "erase",
  "purge",
  "wipe",
  "truncate",
  "revoke",
]);
const WRITE_VERBS = new Set([
  ...DESTRUCTIVE_VERBS,
  "create",
  "update",
  "insert",
  "write",
  "send",
  "upload",
  "rename",
  "edit",
]);
const READ_VERBS = new Set([
  "get",
  "list",
  "read",
  "search",
  "find",
  "check",
  "preview",
  "describe",
  "validate",
  "can",
]);

/**
 * This rule gives one finding for the whole server, because most servers that omit annotations omit them on every tool.
 */
export const missingAnnotations: Rule = ({ tools }) => {
  const names = tools
    .filter(({ annotations }) => annotations?.readOnlyHint === undefined && annotations?.destructiveHint === undefined)
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [
    {
      tool: names.length === 1 ? names[0] : undefined,
      ...explain("annotations_missing", { names: formatList(names) }),
    },
  ];
};

export const contradictoryAnnotations = perToolRule((tool) => {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (readOnlyHint && destructiveHint) return explain("read_only_and_destructive");
  const verb = findVerb(tool);
  if (readOnlyHint && WRITE_VERBS.has(verb)) return explain("read_only_but_writes", { verb: quote(verb) });
  if (destructiveHint === false && DESTRUCTIVE_VERBS.has(verb)) {
    return explain("harmless_but_destroys", { verb: quote(verb) });
  }
});

/** Finds the first known verb in a tool's name: "get" in `get_update_history`, "delete" in `jira_delete_issue`. */
function findVerb({ name }: Tool): string {
  const words = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/, 8).map((word) => word.toLowerCase());
  return words.find((word) => READ_VERBS.has(word) || WRITE_VERBS.has(word)) ?? "";
}
