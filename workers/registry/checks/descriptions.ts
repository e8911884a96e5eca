import type { Tool } from "../../contract/mcp.ts";
import { byteLength } from "../../platform/bytes.ts";
import { formatList, groupNamesBy, perToolRule, quote, type Rule, toComparableText } from "./rule.ts";

/** The minimum is in UTF-8 bytes, because a Korean syllable says about as much as three Latin letters. */
const MIN_DESCRIPTION_BYTES = 16;
const MAX_DESCRIPTION_LENGTH = 2048;

const DESCRIPTION_HINT =
  "Say what the tool does, what it returns and when to choose it. A model has nothing else to go by.";

function descriptionOf(tool: Tool): string {
  return tool.description?.trim() ?? "";
}

export const missingDescription = perToolRule((tool) => {
  if (!descriptionOf(tool)) return { message: "The tool has no description.", hint: DESCRIPTION_HINT };
});

export const thinDescription = perToolRule((tool) => {
  const description = descriptionOf(tool);
  if (!description) return;
  if (toComparableText(description) === toComparableText(tool.name)) {
    return { message: `The description ${quote(description)} only repeats the name.`, hint: DESCRIPTION_HINT };
  }
  if (byteLength(description) < MIN_DESCRIPTION_BYTES) {
    return { message: `The description ${quote(description)} is too short to choose by.`, hint: DESCRIPTION_HINT };
  }
});

export const longDescription = perToolRule((tool) => {
  const { length } = descriptionOf(tool);
  if (length <= MAX_DESCRIPTION_LENGTH) return;
  return {
    message: `The description has ${length} characters, and is sent with every request to a model.`,
    hint: `Keep it under ${MAX_DESCRIPTION_LENGTH}. Move reference material into a resource or the tool's result.`,
  };
});

export const duplicateDescription: Rule = ({ tools }) =>
  groupNamesBy(tools, descriptionOf).map(([tool, ...others]) => ({
    tool,
    message: `The description is the same as that of ${formatList(others)}.`,
    hint: "Say what sets each tool apart, or a model will mix them up.",
  }));
