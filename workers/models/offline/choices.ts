import type { JsonObject } from "../../contract/common.ts";
import { isObject } from "../../platform/json.ts";
import { listOf } from "../schemas/flatten.ts";
import type { Clues } from "./clues.ts";
import { mentions, spellSign, wordsOf } from "./words.ts";

/** The rules compare each choice with each word, and a server writes both. */
const MAX_CHOICES = 500;
const READ_CHARACTERS = 2000;

export function wordingOf(schema: JsonObject): string {
  return [schema.title, schema.description].filter((text) => typeof text === "string").join(". ");
}

/** The values that a parameter is limited to, each with what its schema says about it alone. */
export function choicesOf(schema: JsonObject): { value: unknown; gloss: string }[] {
  const branches = listOf(schema.anyOf).filter(isObject);
  return [
    ...listOf(schema.enum).map((value) => ({ value, gloss: "" })),
    ...branches.flatMap((branch) => {
      const values = listOf(branch.enum);
      return values.map((value) => ({ value, gloss: values.length === 1 ? wordingOf(branch) : "" }));
    }),
  ]
    .filter(({ value }) => value !== null)
    .slice(0, MAX_CHOICES);
}

/** The choices that the message names, by their own words or by those that `description` puts beside them. Best first. */
export function namedChoices(schema: JsonObject, description: string, clues: Clues): unknown[] {
  const clauses = clausesOf(description);
  const choices = choicesOf(schema).map(({ value, gloss }) => {
    const own = wordsOf(spellSign(String(value)));
    return { value, own, beside: [...wordsOf(gloss), ...wordsBeside(own, clauses)] };
  });
  const uses = Map.groupBy(
    choices.flatMap(({ beside }) => [...new Set(beside)]),
    (word) => word,
  );
  const scored = choices.map(({ value, own, beside }) => {
    if (clues.quoted.includes(String(value)) || (typeof value === "number" && clues.numbers.includes(value))) {
      return { value, score: 10 };
    }
    const distinct = beside.filter((word) => uses.get(word)?.length === 1);
    const share = (words: string[]) =>
      words.filter((word) => clues.terms.some((term) => mentions(term, [word]))).length / (words.length || 1);
    return { value, score: (share(own) >= 0.5 ? 2 * share(own) : 0) + share(distinct) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ value }) => value);
}

interface Clause {
  text: string;
  words: string[];
}

/** The parts of a description that may explain a value. */
function clausesOf(description: string): Clause[] {
  return description
    .slice(0, READ_CHARACTERS)
    .split(/[,;.|\n](?![^(]*\))|\sor\s/)
    .filter((text) => /[(:=]/.test(text))
    .map((text) => ({ text, words: wordsOf(text) }));
}

/** In "Size: s (small), l (large)" or "small (s), large (l)", the words that explain one value. */
function wordsBeside(own: string[], clauses: Clause[]): string[] {
  return clauses.flatMap(({ text, words }) => {
    const at = words.findIndex(
      (_, index) => own.length > 0 && own.every((word, offset) => words[index + offset] === word),
    );
    if (at < 0) return [];
    const after = words.slice(at + own.length);
    return after.length > 0 ? after.slice(0, 4) : text.includes("(") ? words.slice(Math.max(0, at - 1), at) : [];
  });
}
