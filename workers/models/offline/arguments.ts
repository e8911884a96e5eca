import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { isSameJson, parseNumber, toText } from "../../contract/numbers.ts";
import { arrayOrEmpty, propertyEntries } from "../schemas/flatten.ts";
import { explainedChoicesOf, findMentionedChoices, schemaText } from "./enum-choices.ts";
import type { ParsedMessage } from "./parse-message.ts";
import { extractMessageTerms, extractStems, matchesAnyStem, stripSpokenEnding } from "./words.ts";

/** The most parameters that are filled in. Each one costs a search of the whole message and the tool's description. */
const MAX_PARAMETERS = 50;

export interface ToolParameter {
  name: string;
  schema: JsonObject;
  required: boolean;
}

export interface FilledArguments {
  arguments: JsonObject;
  missing: ToolParameter[];
  /**
   * The numbers left over when a tool takes several operands. A call without them would answer a different question.
   */
  unusedNumbers: JsonNumber[];
  /** A score for how strongly the values that were found suggest this tool. */
  confidence: number;
}

/** The parts of a tool that are needed to fill in its arguments. */
interface ToolSignature {
  schema: JsonObject;
  description: string;
  /** The words that name the tool, and so are not part of a value. */
  words: string[];
}

/** The values of the message that no parameter has taken yet. */
interface UnusedValues extends ParsedMessage {
  freeText: string[];
}

type FoundValue = { value: unknown; confidence: number } | null;

export function fillArguments({ schema, description, words }: ToolSignature, parsed: ParsedMessage): FilledArguments {
  const required = new Set(arrayOrEmpty(schema.required));
  const parameters = propertyEntries(schema)
    .map(([name, entry]) => ({ name, schema: isJsonObject(entry) ? entry : {}, required: required.has(name) }))
    .sort((a, b) => Number(b.required) - Number(a.required))
    .slice(0, MAX_PARAMETERS);
  const reservedWords = parameters.flatMap(({ name, schema }) => [
    name,
    ...explainedChoicesOf(schema).map(({ value }) => toText(value)),
  ]);
  if (parameters.some(({ name }) => Object.hasOwn(parsed.jsonArguments, name))) {
    const missing = parameters.filter(({ name, required }) => required && !Object.hasOwn(parsed.jsonArguments, name));
    return { arguments: parsed.jsonArguments, missing, unusedNumbers: [], confidence: 1 };
  }
  const unused: UnusedValues = {
    ...parsed,
    quoted: [...parsed.quoted],
    addresses: [...parsed.addresses],
    dates: [...parsed.dates],
    numbers: [...parsed.numbers],
    freeText: extractFreeText(parsed.prose, [...words, ...reservedWords.flatMap(extractStems)]),
  };

  // Values given by name are taken first, so that they are not also handed out by position.
  const byName = parameters.map((parameter) => findByName(parameter, unused));
  const found = parameters.map((parameter, at) => ({
    parameter,
    found: byName[at] ?? inferValue(parameter, description, unused),
  }));
  const operands = found.filter(({ parameter, found }) => parameter.required && isJsonNumber(found?.value));
  return {
    unusedNumbers: operands.length > 1 ? unused.numbers : [],
    arguments: Object.fromEntries(
      found.flatMap(({ parameter, found }) => (found ? [[parameter.name, found.value]] : [])),
    ),
    missing: found.flatMap(({ parameter, found }) => (parameter.required && !found ? parameter : [])),
    confidence: found.reduce((total, { found }) => total + (found?.confidence ?? 0), 0),
  };
}

export function primaryTypeOf(schema: JsonObject): string {
  const types = [schema, ...arrayOrEmpty(schema.anyOf).filter(isJsonObject)].flatMap(({ type }) => type);
  return types.filter((type) => typeof type === "string").find((type) => type !== "null") ?? "string";
}

export function takesDate({ name, schema }: ToolParameter): boolean {
  return (
    /^date/.test(String(schema.format)) ||
    /YYYY-MM-DD/i.test(schemaText(schema)) ||
    /(^|_)(date|day)$|Date$|날짜/.test(name)
  );
}

function findByName({ name, schema }: ToolParameter, unused: UnusedValues): FoundValue {
  const type = primaryTypeOf(schema);
  const given = unused.named.get(name.toLowerCase());
  if (type === "number" || type === "integer") {
    const label = name.length > 1 && /^\w+$/.test(name) ? name.replace(/s$/, "s?").replaceAll("_", ".") : null;
    const beside =
      label && new RegExp(`\\b${label}(?: of| is)? (-?[\\d.]*\\d)|(-?\\d[\\d.]*) ${label}\\b`, "i").exec(unused.prose);
    const value = parseNumber(given ?? (beside ? (beside[1] ?? beside[2] ?? "") : ""));
    if (value === undefined) return null;
    remove(unused.numbers, value);
    return { value, confidence: 1 };
  }
  if (given === undefined || explainedChoicesOf(schema).length > 0 || takesDate({ name, schema, required: false }))
    return null;
  if (type === "boolean") return { value: /^(true|yes|on|1)$/i.test(given), confidence: 1 };
  for (const list of [unused.quoted, unused.addresses, unused.freeText]) remove(list, given);
  return type === "string" ? { value: given, confidence: 1 } : null;
}

function inferValue(parameter: ToolParameter, description: string, unused: UnusedValues): FoundValue {
  const { name, schema, required } = parameter;
  const toFound = (value: unknown, confidence: number): FoundValue =>
    value === undefined ? null : { value, confidence };
  const choose = (from: JsonObject) => findMentionedChoices(from, `${schemaText(schema)}\n${description}`, unused);
  const choices = explainedChoicesOf(schema);
  const fallback = required
    ? toFound(schema.default ?? (choices.length === 1 ? choices[0]?.value : undefined), 0)
    : null;
  if (choices.length > 0) return toFound(choose(schema)[0], 2) ?? fallback;

  const type = primaryTypeOf(schema);
  if (type === "number" || type === "integer") {
    const isCount = /limit|count|max|top|size|^n$|^num/i.test(name);
    return (required || isCount ? toFound(unused.numbers.shift(), 0.5) : null) ?? fallback;
  }
  if (type === "boolean") {
    const words = extractStems(name);
    const isNamed =
      words.length > 0 && words.every((word) => unused.terms.some((term) => matchesAnyStem(term, [word])));
    return isNamed ? toFound(!/\b(no|not|without|don't)\b|없이|말고|빼고/i.test(unused.prose), 0.5) : fallback;
  }
  if (type === "array") {
    const items = isJsonObject(schema.items) ? schema.items : {};
    const list = /number|integer/.test(primaryTypeOf(items))
      ? unused.numbers
      : primaryTypeOf(items) === "string"
        ? unused.quoted
        : [];
    const values = explainedChoicesOf(items).length > 0 ? choose(items) : required ? list.splice(0) : [];
    return values.length > 0 ? toFound(values, 1) : fallback;
  }
  if (type !== "string") return fallback;

  if (takesDate(parameter)) {
    const date = unused.dates.shift();
    return toFound(date && schema.format === "date-time" ? `${date}T00:00:00Z` : date, 1) ?? fallback;
  }
  if (/ur[li]|link|mail|path|file/i.test(`${name} ${schema.format}`) && unused.addresses.length > 0) {
    return toFound(unused.addresses.shift(), 1);
  }
  if (unused.quoted.length > 0) return toFound(unused.quoted.shift(), 0.5);
  if (!required && !/^(q|query|keywords?|search)$/i.test(name)) return null;
  if (/(^|_)id$|Id$|number/.test(name) && unused.numbers.length > 0)
    return toFound(toText(unused.numbers.shift()), 0.5);
  return (
    toFound(unused.addresses.shift(), 0.5) ?? fallback ?? toFound(unused.freeText.splice(0).join(" ") || undefined, 0)
  );
}

/**
 * Returns the words of the message that may be a free-text value: those after a colon, or those between the words that
 * only ask for the tool. In "the time in Seoul?" that is "Seoul".
 */
function extractFreeText(prose: string, toolWords: string[]): string[] {
  const [, afterColon] = /:\s+(\S.*)/s.exec(prose) ?? [];
  if (afterColon) return afterColon.trim().split(/\s+/);
  const tokens = prose.split(/\s+/).map((token) => token.replace(/^[(:]+|[?!.,:)]+$/g, ""));
  const isValue = (token: string) => extractMessageTerms(token).some((term) => !matchesAnyStem(term, toolWords));
  const span = tokens.slice(tokens.findIndex(isValue), tokens.findLastIndex(isValue) + 1).filter(Boolean);
  return span.map((token, at) => (at === span.length - 1 ? stripSpokenEnding(token) : token));
}

function remove<Item>(list: Item[], item: Item): void {
  const at = list.findIndex((other) => isSameJson(other, item));
  if (at >= 0) list.splice(at, 1);
}
