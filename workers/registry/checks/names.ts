import { explain } from "../../contract/reasons/explain.ts";
import { aliasOf } from "../../models/aliases.ts";
import { formatList, groupNamesBy, perToolRule, quote, type Rule, toComparableText } from "./rule.ts";

const MAX_NAME_LENGTH = 128;

export function isLegalName(name: string): boolean {
  return /^[\w.-]+$/.test(name) && name.length <= MAX_NAME_LENGTH;
}

export const illegalName = perToolRule(({ name }) => {
  if (isLegalName(name)) return;
  const illegal = name.match(/[^\w.-]/u)?.[0];
  return illegal
    ? explain("name_has_illegal_character", { character: quote(illegal), limit: MAX_NAME_LENGTH })
    : explain("name_has_illegal_length", { length: name.length, limit: MAX_NAME_LENGTH });
});

/** Cursor drops a tool whose name comes to 60 characters with its server's, which for the gateway is `madang`. */
const MAX_GATEWAY_NAME_LENGTH = 53;

/** A server that has no slug yet is given the benefit of the shortest one. */
export const longName: Rule = ({ tools, slug = "xx" }) =>
  tools.values().flatMap(({ name }) => {
    const { length } = aliasOf(slug, name);
    if (length <= MAX_GATEWAY_NAME_LENGTH || !isLegalName(name)) return [];
    return [{ tool: name, ...explain("name_long_for_cursor", { length, limit: MAX_GATEWAY_NAME_LENGTH }) }];
  });

export const duplicateName: Rule = ({ tools }) =>
  [...Map.groupBy(tools, ({ name }) => name)]
    .filter(([, group]) => group.length > 1)
    .map(([tool, group]) => ({ tool, ...explain("name_repeated", { count: group.length }) }));

export const confusableName: Rule = ({ tools }) =>
  groupNamesBy(tools, ({ name }) => normalizeLookAlikes(name)).map(([tool, ...others]) => ({
    tool,
    ...explain("name_confusable", { others: formatList(others) }),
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
