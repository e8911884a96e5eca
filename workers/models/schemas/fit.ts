import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject, jsonTypeOf } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isInteger } from "../../contract/numbers.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { truncate } from "../../platform/text.ts";
import { toLooseName } from "../aliases.ts";
import { arrayOrEmpty, mergeAllOf, propertyEntries, resolveReference } from "./flatten.ts";
import { choicesOf, inferSchemaTypes } from "./keywords.ts";

/** The most schemas, properties and choices that one fitting reads. An untrusted server writes the schema. */
const MAX_STEPS = 200_000;
const MAX_REFERENCE_DEPTH = 32;
const MAX_PATH_CHARACTERS = 200;

/**
 * Rewrites the values that `schema` cannot take as they are, wherever it leaves one reading of them. Text is never made
 * from another type, and no value is made up. The result may still be invalid, so the caller validates it.
 */
export function fitArguments(schema: JsonObject, given: JsonObject): { fitted: JsonObject; repairs: Explanation[] } {
  const repairs: Explanation[] = [];
  let stepsLeft = MAX_STEPS;

  function spend(steps: number): void {
    stepsLeft -= steps;
    if (stepsLeft < 0) throw new RangeError("The fitting costs too much");
  }

  function note(reason: "repair_type" | "repair_null" | "repair_choice" | "repair_key", path: string[]): void {
    repairs.push(explain(reason, { path: truncate(path.join("/"), MAX_PATH_CHARACTERS) }));
  }

  /** Lists the schemas of which a value must fit one, with references followed and `allOf` merged. */
  function listBranches(node: unknown, depth = 0): JsonObject[] {
    spend(depth > MAX_REFERENCE_DEPTH ? MAX_STEPS : 1);
    if (!isJsonObject(node)) return node === false ? [] : [{}];
    const { $ref, allOf, anyOf = node.oneOf, oneOf: _oneOf, ...own } = node;
    const expand = (inner: unknown) => listBranches(inner, depth + 1);
    const factors = [
      ...(typeof $ref === "string" ? [expand(resolveReference(schema, $ref))] : []),
      ...arrayOrEmpty(allOf).map(expand),
      ...(arrayOrEmpty(anyOf).length > 0 ? [arrayOrEmpty(anyOf).flatMap(expand)] : []),
    ];
    const merge = (a: JsonObject, b: JsonObject) => weigh(mergeAllOf([a, b]));
    return factors.reduce((merged, factor) => merged.flatMap((a) => factor.map((b) => merge(a, b))), [weigh(own)]);
  }

  function weigh(branch: JsonObject): JsonObject {
    const lists = [Object.keys(branch), propertyEntries(branch), branch.enum, branch.required, branch.type];
    for (const list of lists) spend(arrayOrEmpty(list).length);
    return branch;
  }

  function fitValue(written: unknown, branches: JsonObject[], path: string[]): unknown {
    let value = written;
    if (typeof written === "string" && !branches.some((branch) => admits(branch, written))) {
      const choices = new Set(
        branches
          .flatMap(choicesOf)
          .filter((choice) => typeof choice === "string" && choice.toLowerCase() === written.toLowerCase()),
      );
      const decoded = decodeText(written, path.length);
      const isEncoded = decoded !== undefined && branches.some((branch) => admits(branch, decoded));
      if (choices.size + Number(isEncoded) !== 1) return written;
      note(isEncoded ? "repair_type" : "repair_choice", path);
      value = isEncoded ? decoded : [...choices][0];
    }
    const fitting = branches.filter((branch) => admits(branch, value));
    if (fitting.length === 0) return value;
    if (isJsonObject(value)) return fitObject(value, fitting, path);
    if (!Array.isArray(value)) return value;
    return value.map((item, at) =>
      fitValue(
        item,
        fitting.flatMap((branch) => listBranches(itemSchema(branch, at))),
        [...path, `${at}`],
      ),
    );
  }

  function fitObject(value: JsonObject, all: JsonObject[], path: string[]): JsonObject {
    const meant = all.filter((branch) => couldBeMeant(weigh(branch), value));
    const branches = meant.length > 0 ? meant : all;
    const required = new Set(branches.flatMap((branch) => arrayOrEmpty(branch.required)));
    const declared = new Set(branches.flatMap(propertyEntries).map(([name]) => name));
    const isClosed = branches.every((branch) => branch.additionalProperties === false && !branch.patternProperties);
    const missing = Map.groupBy(
      [...declared].filter((name) => !Object.hasOwn(value, name) && (isClosed || required.has(name))),
      toLooseName,
    );
    const unknown = Map.groupBy(
      Object.keys(value).filter((key) => !declared.has(key)),
      toLooseName,
    );

    function fitKey(key: string): string {
      const loose = toLooseName(key);
      const [name, ...others] = missing.get(loose) ?? [];
      if (!loose || !name || others.length > 0 || declared.has(key) || unknown.get(loose)?.length !== 1) return key;
      note("repair_key", [...path, name]);
      return name;
    }

    const entries = Object.entries(value).flatMap(([key, entry]) => {
      const name = fitKey(key);
      const inner = branches.flatMap((branch) => listBranches(propertySchema(branch, name)));
      if (entry !== null || required.has(name) || inner.some((branch) => admits(branch, null))) {
        return [[name, fitValue(entry, inner, [...path, name])]];
      }
      note("repair_null", [...path, name]);
      return [];
    });
    return Object.fromEntries(entries);
  }

  try {
    return { fitted: fitObject(given, listBranches(schema), []), repairs };
  } catch (error) {
    if (error instanceof RangeError) return { fitted: given, repairs: [] };
    throw error;
  }
}

/** Whether a branch takes a value's type, and for text and null, whether it is among the branch's choices. */
function admits(branch: JsonObject, value: unknown): boolean {
  const choices = choicesOf(branch);
  const type = jsonTypeOf(value);
  if (choices.length > 0) {
    return type === "string" || type === "null"
      ? choices.includes(value)
      : choices.some((one) => jsonTypeOf(one) === type);
  }
  if (branch.type === undefined || (value === null && branch.nullable === true)) return true;
  const types = inferSchemaTypes(branch);
  return types.length === 0 || types.includes(type) || (types.includes("integer") && isInteger(value));
}

/** Whether an object has what a branch of a union requires, and the text that tells that branch from the others. */
function couldBeMeant(branch: JsonObject, value: JsonObject): boolean {
  return (
    arrayOrEmpty(branch.required).every((name) => typeof name !== "string" || Object.hasOwn(value, name)) &&
    propertyEntries(branch).every(([name, property]) => {
      const [tag, ...others] = isJsonObject(property) ? choicesOf(property).slice(0, 2) : [];
      return typeof tag !== "string" || others.length > 0 || !Object.hasOwn(value, name) || value[name] === tag;
    })
  );
}

function propertySchema({ properties, patternProperties, additionalProperties }: JsonObject, name: string): unknown {
  if (isJsonObject(properties) && Object.hasOwn(properties, name)) return properties[name];
  return patternProperties === undefined ? additionalProperties : true;
}

function itemSchema({ prefixItems, items, additionalItems }: JsonObject, at: number): unknown {
  return Array.isArray(items) ? (items[at] ?? additionalItems) : (arrayOrEmpty(prefixItems)[at] ?? items);
}

/** Reads text as the JSON value that it spells, or gives undefined. `True` and `False` count too. */
function decodeText(text: string, depth: number): unknown {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (depth >= LIMITS.jsonDepth || nestsTooDeep("[".repeat(depth) + text)) return undefined;
  try {
    return parseWellFormedJson(text);
  } catch {
    return undefined;
  }
}
