import type { JsonObject } from "../../workers/contract/common.ts";
import { isObject } from "../json.ts";

export interface Property {
  name: string;
  required: boolean;
  shape: Shape;
}

export interface Choice {
  value: unknown;
  label: string;
}

type Kind =
  | { kind: "string"; format: string | undefined }
  | { kind: "number" | "integer"; minimum: number | undefined; maximum: number | undefined }
  | { kind: "boolean" }
  | { kind: "enum"; choices: Choice[] }
  | { kind: "array"; items: () => Shape }
  | { kind: "object"; properties: () => Property[] }
  | { kind: "json" };

/**
 * What a form needs to know of a JSON Schema. Whatever no control fits, such as a union, is `json`.
 * Children are read on demand, because a schema may refer to itself.
 */
export type Shape = Kind & { title: string | undefined; description: string | undefined; default: unknown };

/** A schema that nests deeper, or within itself, is edited as JSON from there. */
const MOST_DEPTH = 5;

/** Bounds the work on a schema whose references multiply. */
const MOST_PARTS = 50;

/** Required members are all shown at once, so they multiply down a schema. A level with more fields than this is JSON. */
const MOST_FIELDS = 5000;

export function shapeOf(root: unknown): Shape {
  /** `copies` is how many objects like this one its level may hold. */
  function read(schema: unknown, above: unknown[], copies: number): Shape {
    const flat = flatten(schema, root);
    const facts = { title: text(flat.title), description: text(flat.description), default: flat.default ?? undefined };
    const fields = copies * Object.keys(isObject(flat.properties) ? flat.properties : {}).length;
    if (above.length > MOST_DEPTH || above.includes(schema) || fields > MOST_FIELDS) return { ...facts, kind: "json" };
    const inner = copies * Math.max(1, list(flat.required).length);
    return { ...facts, ...kindOf(flat, (child) => read(child, [...above, schema], inner)) };
  }
  return read(root, [], 1);
}

/** A schema without a form may still ask for something: a union or a map does. */
export function asksForNothing(schema: unknown): boolean {
  const { type = "object", ...flat } = flatten(schema, schema);
  const asking = ["properties", "required", "additionalProperties", "patternProperties", "anyOf", "oneOf"];
  return type === "object" && asking.every((keyword) => Object.keys(flat[keyword] ?? {}).length === 0);
}

function kindOf(schema: JsonObject, childShape: (schema: unknown) => Shape): Kind {
  const choices = choicesOf(schema);
  if (choices.length > 0) return { kind: "enum", choices };
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const { properties, items } = schema;

  if (type === "string") return { kind: type, format: text(schema.format) };
  if (type === "boolean") return { kind: type };
  if (type === "number" || type === "integer") {
    return { kind: type, minimum: number(schema.minimum), maximum: number(schema.maximum) };
  }
  if (type === "array" && isObject(items)) return { kind: type, items: () => childShape(items) };
  if (type === "object" && isObject(properties) && Object.keys(properties).length > 0) {
    const required = list(schema.required);
    const describe = ([name, property]: [string, unknown]): Property => ({
      name,
      required: required.includes(name),
      shape: childShape(property),
    });
    return { kind: type, properties: () => Object.entries(properties).map(describe) };
  }
  return { kind: "json" };
}

function choicesOf(schema: JsonObject): Choice[] {
  const choice = (value: unknown, label: unknown): Choice => ({
    value,
    label: text(label) ?? text(value) ?? JSON.stringify(value),
  });
  if (Array.isArray(schema.enum)) return schema.enum.map((value, at) => choice(value, list(schema.enumNames)[at]));
  if ("const" in schema) return [choice(schema.const, undefined)];
  const options = alternativesOf(schema);
  return options.every((option) => "const" in option)
    ? options.map((option) => choice(option.const, option.title))
    : [];
}

function alternativesOf(schema: JsonObject): JsonObject[] {
  const options = list(schema.anyOf ?? schema.oneOf).filter(isObject);
  return options.filter((option) => option.type !== "null");
}

/** Folds `$ref`, `allOf` and "this or null" into one schema. What the outer schema says wins. */
function flatten(schema: unknown, root: unknown): JsonObject {
  const parts = isObject(schema) ? [schema] : [];
  let flat: JsonObject = {};
  for (const part of parts) {
    const alternatives = alternativesOf(part);
    const inner = [resolve(part.$ref, root), ...list(part.allOf), ...(alternatives.length === 1 ? alternatives : [])];
    const unseen = inner.filter(isObject).filter((next) => !parts.includes(next));
    parts.push(...unseen.slice(0, MOST_PARTS - parts.length));
    const properties = [flat.properties, part.properties].filter(isObject).flatMap(Object.entries);
    flat = { ...part, ...flat, required: [...list(flat.required), ...list(part.required)] };
    if (properties.length > 0) flat.properties = Object.fromEntries(properties);
  }
  return flat;
}

function resolve(reference: unknown, root: unknown): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce((node, step) => own(node, step.replaceAll("~1", "/").replaceAll("~0", "~")), root);
}

/** A member by a name that came from outside, which may be `constructor`. */
export function own(node: unknown, name: string): unknown {
  return typeof node === "object" && node !== null ? Object.getOwnPropertyDescriptor(node, name)?.value : undefined;
}

export function propertiesOf(shape: Shape): Property[] {
  return shape.kind === "object" ? shape.properties() : [];
}

/** An object's defaults, and a start for each required member that has no empty state. */
export function startingValues(shape: Shape): JsonObject {
  const entries = propertiesOf(shape).map(({ name, required, shape: member }) => [
    name,
    required ? startingValue(member) : member.default,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function startingValue(shape: Shape): unknown {
  if (shape.default !== undefined) return shape.default;
  if (shape.kind === "object") return startingValues(shape);
  if (shape.kind === "array") return [];
  if (shape.kind === "boolean") return false;
  return shape.kind === "enum" && shape.choices.length === 1 ? shape.choices[0]?.value : undefined;
}

/** Such as `string[]`. */
export function typeName(shape: Shape): string {
  if (shape.kind === "array") return `${typeName(shape.items())}[]`;
  return shape.kind === "string" ? (shape.format ?? shape.kind) : shape.kind;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function number(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
