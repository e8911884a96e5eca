import { formatList, groupNamesBy, perToolRule, quote, type Rule, toComparableText } from "./rule.ts";

const MAX_NAME_LENGTH = 128;

export function isLegalName(name: string): boolean {
  return /^[\w.-]+$/.test(name) && name.length <= MAX_NAME_LENGTH;
}

export const illegalName = perToolRule(({ name }) => {
  if (isLegalName(name)) return;
  const illegal = name.match(/[^\w.-]/u)?.[0];
  return {
    message: illegal ? `The name holds the character ${quote(illegal)}.` : `The name has ${name.length} characters.`,
    hint: `Name it with 1 to ${MAX_NAME_LENGTH} of A-Z, a-z, 0-9, _, - and . as MCP asks. Free text belongs in title.`,
  };
});

export const duplicateName: Rule = ({ tools }) =>
  [...Map.groupBy(tools, ({ name }) => name)]
    .filter(([, group]) => group.length > 1)
    .map(([tool, group]) => ({
      tool,
      message: `${group.length} tools have this name, so a call cannot say which one it means.`,
      hint: "Give each tool a name of its own.",
    }));

export const confusableName: Rule = ({ tools }) =>
  groupNamesBy(tools, ({ name }) => normalizeLookAlikes(name)).map(([tool, ...others]) => ({
    tool,
    message: `The name differs from ${formatList(others)} only in letter case, punctuation or look-alike characters.`,
    hint: "Put the difference between the tools into their names, in words.",
  }));

/** Maps digits and Cyrillic and Greek letters to the Latin letter that each resembles. */
const LOOK_ALIKES = new Map(
  Object.entries({
    a: "аα",
    c: "с",
    e: "е",
    i: "іι",
    l: "1",
    o: "0оο",
    p: "рρ",
    s: "ѕ",
    v: "ν",
    x: "х",
    y: "у",
  }).flatMap(([latin, others]) => [...others].map((other) => [other, latin])),
);

/** Reduces a name to a form in which names that look alike are equal. */
function normalizeLookAlikes(name: string): string {
  return toComparableText(name).replace(/[^a-z]/g, (char) => LOOK_ALIKES.get(char) ?? char);
}
