import type { JsonObject } from "../../contract/common.ts";
import { isObject } from "../../platform/json.ts";
import { listOf, propertiesOf } from "../schemas/flatten.ts";
import { choicesOf, namedChoices, wordingOf } from "./choices.ts";
import type { Clues } from "./clues.ts";
import { mentions, termsOf, withoutEnding, wordsOf } from "./words.ts";

/** Each is looked for in the whole message and description. */
const MAX_PARAMETERS = 50;

export interface Parameter {
  name: string;
  schema: JsonObject;
  required: boolean;
}

export interface Filled {
  arguments: JsonObject;
  missing: Parameter[];
  /** Numbers beyond those that a tool of several operands takes. Without them it would answer another question. */
  surplus: number[];
  /** How much the values found speak for this tool. */
  evidence: number;
}

/** A tool, as far as filling in its arguments goes. */
interface Signature {
  schema: JsonObject;
  description: string;
  /** The words that name the tool, and so are not part of a value. */
  words: string[];
}

/** The clues that no parameter has taken yet. */
interface Pool extends Clues {
  leftover: string[];
}

type Found = { value: unknown; evidence: number } | null;

export function fillArguments({ schema, description, words }: Signature, clues: Clues): Filled {
  const required = new Set(listOf(schema.required));
  const parameters = propertiesOf(schema)
    .map(([name, entry]) => ({ name, schema: isObject(entry) ? entry : {}, required: required.has(name) }))
    .sort((a, b) => Number(b.required) - Number(a.required))
    .slice(0, MAX_PARAMETERS);
  const taken = parameters.flatMap(({ name, schema }) => [
    name,
    ...choicesOf(schema).map(({ value }) => String(value)),
  ]);
  if (parameters.some(({ name }) => Object.hasOwn(clues.given, name))) {
    const missing = parameters.filter(({ name, required }) => required && !Object.hasOwn(clues.given, name));
    return { arguments: clues.given, missing, surplus: [], evidence: 1 };
  }
  const pool: Pool = {
    ...structuredClone(clues),
    leftover: leftoverOf(clues.prose, [...words, ...taken.flatMap(wordsOf)]),
  };

  // Values given by name are taken first, so that they are not also handed out by position.
  const byName = parameters.map((parameter) => findByName(parameter, pool));
  const found = parameters.map((parameter, at) => ({
    parameter,
    found: byName[at] ?? find(parameter, description, pool),
  }));
  const operands = found.filter(({ parameter, found }) => parameter.required && typeof found?.value === "number");
  return {
    surplus: operands.length > 1 ? pool.numbers : [],
    arguments: Object.fromEntries(
      found.flatMap(({ parameter, found }) => (found ? [[parameter.name, found.value]] : [])),
    ),
    missing: found.flatMap(({ parameter, found }) => (parameter.required && !found ? parameter : [])),
    evidence: found.reduce((total, { found }) => total + (found?.evidence ?? 0), 0),
  };
}

export function typeOf(schema: JsonObject): string {
  const types = [schema, ...listOf(schema.anyOf).filter(isObject)].flatMap(({ type }) => type);
  return types.filter((type) => typeof type === "string").find((type) => type !== "null") ?? "string";
}

export function takesDate({ name, schema }: Parameter): boolean {
  return (
    /^date/.test(String(schema.format)) ||
    /YYYY-MM-DD/i.test(wordingOf(schema)) ||
    /(^|_)(date|day)$|Date$|날짜/.test(name)
  );
}

function findByName({ name, schema }: Parameter, pool: Pool): Found {
  const type = typeOf(schema);
  const given = pool.named.get(name.toLowerCase());
  if (type === "number" || type === "integer") {
    const label = name.length > 1 && /^\w+$/.test(name) ? name.replace(/s$/, "s?").replaceAll("_", ".") : null;
    const beside =
      label && new RegExp(`\\b${label}(?: of| is)? (-?[\\d.]*\\d)|(-?\\d[\\d.]*) ${label}\\b`, "i").exec(pool.prose);
    const value = Number(given ?? (beside ? (beside[1] ?? beside[2]) : Number.NaN));
    if (Number.isNaN(value)) return null;
    remove(pool.numbers, value);
    return { value, evidence: 1 };
  }
  if (given === undefined || choicesOf(schema).length > 0 || takesDate({ name, schema, required: false })) return null;
  if (type === "boolean") return { value: /^(true|yes|on|1)$/i.test(given), evidence: 1 };
  for (const list of [pool.quoted, pool.addresses, pool.leftover]) remove(list, given);
  return type === "string" ? { value: given, evidence: 1 } : null;
}

function find(parameter: Parameter, description: string, pool: Pool): Found {
  const { name, schema, required } = parameter;
  const some = (value: unknown, evidence: number): Found => (value === undefined ? null : { value, evidence });
  const choose = (from: JsonObject) => namedChoices(from, `${wordingOf(schema)}\n${description}`, pool);
  const choices = choicesOf(schema);
  const fallback = required ? some(schema.default ?? (choices.length === 1 ? choices[0]?.value : undefined), 0) : null;
  if (choices.length > 0) return some(choose(schema)[0], 2) ?? fallback;

  const type = typeOf(schema);
  if (type === "number" || type === "integer") {
    const isCount = /limit|count|max|top|size|^n$|^num/i.test(name);
    return (required || isCount ? some(pool.numbers.shift(), 0.5) : null) ?? fallback;
  }
  if (type === "boolean") {
    const words = wordsOf(name);
    const isNamed = words.length > 0 && words.every((word) => pool.terms.some((term) => mentions(term, [word])));
    return isNamed ? some(!/\b(no|not|without|don't)\b|없이|말고|빼고/i.test(pool.prose), 0.5) : fallback;
  }
  if (type === "array") {
    const items = isObject(schema.items) ? schema.items : {};
    const list = /number|integer/.test(typeOf(items)) ? pool.numbers : typeOf(items) === "string" ? pool.quoted : [];
    const values = choicesOf(items).length > 0 ? choose(items) : required ? list.splice(0) : [];
    return values.length > 0 ? some(values, 1) : fallback;
  }
  if (type !== "string") return fallback;

  if (takesDate(parameter)) {
    const date = pool.dates.shift();
    return some(date && schema.format === "date-time" ? `${date}T00:00:00Z` : date, 1) ?? fallback;
  }
  if (/ur[li]|link|mail|path|file/i.test(`${name} ${schema.format}`) && pool.addresses.length > 0) {
    return some(pool.addresses.shift(), 1);
  }
  if (pool.quoted.length > 0) return some(pool.quoted.shift(), 0.5);
  if (!required && !/^(q|query|keywords?|search)$/i.test(name)) return null;
  if (/(^|_)id$|Id$|number/.test(name) && pool.numbers.length > 0) return some(String(pool.numbers.shift()), 0.5);
  return some(pool.addresses.shift(), 0.5) ?? fallback ?? some(pool.leftover.splice(0).join(" ") || undefined, 0);
}

/** What follows a colon, or lies between the words that only ask for the tool: "Seoul" in "the time in Seoul?". */
function leftoverOf(prose: string, toolWords: string[]): string[] {
  const [, afterColon] = /:\s+(\S.*)/s.exec(prose) ?? [];
  if (afterColon) return afterColon.trim().split(/\s+/);
  const tokens = prose.split(/\s+/).map((token) => token.replace(/^[(:]+|[?!.,:)]+$/g, ""));
  const isValue = (token: string) => termsOf(token).some((term) => !mentions(term, toolWords));
  const stretch = tokens.slice(tokens.findIndex(isValue), tokens.findLastIndex(isValue) + 1).filter(Boolean);
  return stretch.map((token, at) => (at === stretch.length - 1 ? withoutEnding(token) : token));
}

function remove<Item>(list: Item[], item: Item): void {
  if (list.includes(item)) list.splice(list.indexOf(item), 1);
}
