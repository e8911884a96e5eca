import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { normalizeNumbers, toText } from "../../contract/numbers.ts";
import { arrayOrEmpty } from "../schemas/flatten.ts";
import type { ParsedMessage } from "./parse-message.ts";
import { extractStems, matchesAnyStem, spellSign } from "./words.ts";

/**
 * These limits bound the work: each choice is compared with each word of the description, and an untrusted server
 * writes both.
 */
const MAX_CHOICES = 500;
const MAX_DESCRIPTION_CHARACTERS = 2000;

export function schemaText(schema: JsonObject): string {
  return [schema.title, schema.description].filter((text) => typeof text === "string").join(". ");
}

/** Returns a parameter's enum values, each with the text that the schema has for that value alone. */
export function explainedChoicesOf(schema: JsonObject): { value: unknown; explanation: string }[] {
  const branches = arrayOrEmpty(schema.anyOf).filter(isJsonObject);
  return [
    ...arrayOrEmpty(schema.enum).map((value) => ({ value, explanation: "" })),
    ...branches.flatMap((branch) => {
      const values = arrayOrEmpty(branch.enum);
      return values.map((value) => ({ value, explanation: values.length === 1 ? schemaText(branch) : "" }));
    }),
  ]
    .filter(({ value }) => value !== null)
    .slice(0, MAX_CHOICES);
}

/**
 * Returns the enum values that the message mentions, best match first. A value is matched by its own words, or by the
 * words that explain it in `description`.
 */
export function findMentionedChoices(schema: JsonObject, description: string, parsed: ParsedMessage): unknown[] {
  const clauses = splitClauses(description);
  const choices = explainedChoicesOf(schema).map(({ value, explanation }) => {
    const own = extractStems(spellSign(toText(value)));
    return { value, own, explaining: [...extractStems(explanation), ...findExplainingWords(own, clauses)] };
  });
  const uses = Map.groupBy(
    choices.flatMap(({ explaining }) => [...new Set(explaining)]),
    (word) => word,
  );
  const numbers = new Set(normalizeNumbers(parsed.numbers).map(toText));
  const scored = choices.map(({ value, own, explaining }) => {
    if (
      parsed.quoted.includes(toText(value)) ||
      (isJsonNumber(value) && numbers.has(toText(normalizeNumbers(value))))
    ) {
      return { value, score: 10 };
    }
    const distinct = explaining.filter((word) => uses.get(word)?.length === 1);
    const share = (words: string[]) =>
      words.filter((word) => parsed.terms.some((term) => matchesAnyStem(term, [word]))).length / (words.length || 1);
    return { value, score: (share(own) >= 0.5 ? 2 * share(own) : 0) + share(distinct) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ value }) => value);
}

interface DescriptionClause {
  text: string;
  words: string[];
}

/** Splits a description into the clauses that may explain an enum value. */
function splitClauses(description: string): DescriptionClause[] {
  return description
    .slice(0, MAX_DESCRIPTION_CHARACTERS)
    .split(/[,;.|\n](?![^(]*\))|\sor\s/)
    .filter((text) => /[(:=]/.test(text))
    .map((text) => ({ text, words: extractStems(text) }));
}

/** Finds the words that explain one value in text such as "Size: s (small), l (large)" or "small (s), large (l)". */
function findExplainingWords(own: string[], clauses: DescriptionClause[]): string[] {
  return clauses.flatMap(({ text, words }) => {
    const at = words.findIndex(
      (_, index) => own.length > 0 && own.every((word, offset) => words[index + offset] === word),
    );
    if (at < 0) return [];
    const after = words.slice(at + own.length);
    return after.length > 0 ? after.slice(0, 4) : text.includes("(") ? words.slice(Math.max(0, at - 1), at) : [];
  });
}
