import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { byteLength } from "../../platform/bytes.ts";
import { formatList, groupNamesBy, perToolRule, quote, type Rule, toComparableText } from "./rule.ts";

/** The minimum is in UTF-8 bytes, because a Korean syllable says about as much as three Latin letters. */
const MIN_DESCRIPTION_BYTES = 16;
const MAX_DESCRIPTION_LENGTH = 2048;

function descriptionOf(tool: Tool): string {
  return tool.description?.trim() ?? "";
}

export const missingDescription = perToolRule((tool) => {
  if (!descriptionOf(tool)) return explain("description_missing");
});

export const thinDescription = perToolRule((tool) => {
  const description = descriptionOf(tool);
  if (!description) return;
  if (toComparableText(description) === toComparableText(tool.name)) {
    return explain("description_repeats_name", { description: quote(description) });
  }
  if (byteLength(description) < MIN_DESCRIPTION_BYTES) {
    return explain("description_too_short", { description: quote(description) });
  }
});

export const longDescription = perToolRule((tool) => {
  const { length } = descriptionOf(tool);
  if (length <= MAX_DESCRIPTION_LENGTH) return;
  return explain("description_too_long", { length, limit: MAX_DESCRIPTION_LENGTH });
});

export const duplicateDescription: Rule = ({ tools }) =>
  groupNamesBy(tools, descriptionOf).map(([tool, ...others]) => ({
    tool,
    ...explain("description_repeated", { others: formatList(others) }),
  }));
