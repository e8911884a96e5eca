import type { JsonObject } from "../../workers/contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../workers/contract/json.ts";
import { toDouble } from "../../workers/contract/numbers.ts";

export interface ShapeProperty {
  name: string;
  required: boolean;
  shape: FormShape;
}

export interface EnumChoice {
  value: unknown;
  label: string;
}

type ShapeKind =
  | { kind: "string"; format: string | undefined }
  | { kind: "number" | "integer"; minimum: number | undefined; maximum: number | undefined }
  | { kind: "boolean" }
  | { kind: "enum"; choices: EnumChoice[] }
  | { kind: "array"; items: () => FormShape }
  | { kind: "object"; properties: () => ShapeProperty[] }
  | { kind: "json" };

/**
 * A JSON Schema reduced to what a form needs. A schema that no control fits, such as a union, has the kind `json`.
 * Children are read on demand, because a schema may refer to itself.
 */
export type FormShape = ShapeKind & { title: string | undefined; description: string | undefined; default: unknown };

/** A schema that is nested deeper than this, or inside itself, is edited as JSON from that level on. */
const MAX_DEPTH = 5;

/** The most subschemas that `flatten` merges into one. It bounds the work on a schema whose references multiply. */
const MAX_SUBSCHEMAS = 50;

/**
 * The most fields on one nesting level. A level with more is edited as JSON. Required properties are all shown at once,
 * so their number multiplies with each level.
 */
const MAX_FIELDS_PER_LEVEL = 5000;

export function toFormShape(root: unknown): FormShape {
  /** `copies` is the most objects like this one that its nesting level can contain. */
  function read(schema: unknown, ancestors: unknown[], copies: number): FormShape {
    const flat = flatten(schema, root);
    const annotations = {
      title: asString(flat.title),
      description: asString(flat.description),
      default: flat.default ?? undefined,
    };
    const fields = copies * Object.keys(isJsonObject(flat.properties) ? flat.properties : {}).length;
    if (ancestors.length > MAX_DEPTH || ancestors.includes(schema) || fields > MAX_FIELDS_PER_LEVEL)
      return { ...annotations, kind: "json" };
    const inner = copies * Math.max(1, asArray(flat.required).length);
    return { ...annotations, ...kindOf(flat, (child) => read(child, [...ancestors, schema], inner)) };
  }
  return read(root, [], 1);
}

/** Whether a schema describes an object without arguments. A union or a map has no form either, but does take input. */
export function takesNoArguments(schema: unknown): boolean {
  const { type = "object", ...flat } = flatten(schema, schema);
  const inputKeywords = ["properties", "required", "additionalProperties", "patternProperties", "anyOf", "oneOf"];
  return type === "object" && inputKeywords.every((keyword) => Object.keys(flat[keyword] ?? {}).length === 0);
}

function kindOf(schema: JsonObject, childShape: (schema: unknown) => FormShape): ShapeKind {
  const choices = choicesOf(schema);
  if (choices.length > 0) return { kind: "enum", choices };
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const { properties, items } = schema;

  if (type === "string") return { kind: type, format: asString(schema.format) };
  if (type === "boolean") return { kind: type };
  if (type === "number" || type === "integer") {
    return { kind: type, minimum: asNumber(schema.minimum), maximum: asNumber(schema.maximum) };
  }
  if (type === "array" && isJsonObject(items)) return { kind: type, items: () => childShape(items) };
  if (type === "object" && isJsonObject(properties) && Object.keys(properties).length > 0) {
    const required = asArray(schema.required);
    const describe = ([name, property]: [string, unknown]): ShapeProperty => ({
      name,
      required: required.includes(name),
      shape: childShape(property),
    });
    return { kind: type, properties: () => Object.entries(properties).map(describe) };
  }
  return { kind: "json" };
}

function choicesOf(schema: JsonObject): EnumChoice[] {
  const choice = (value: unknown, label: unknown): EnumChoice => ({
    value,
    label: asString(label) ?? asString(value) ?? JSON.stringify(value),
  });
  if (Array.isArray(schema.enum))
    return schema.enum.map((value, index) => choice(value, asArray(schema.enumNames)[index]));
  if ("const" in schema) return [choice(schema.const, undefined)];
  const options = alternativesOf(schema);
  return options.every((option) => "const" in option)
    ? options.map((option) => choice(option.const, option.title))
    : [];
}

function alternativesOf(schema: JsonObject): JsonObject[] {
  const options = asArray(schema.anyOf ?? schema.oneOf).filter(isJsonObject);
  return options.filter((option) => option.type !== "null");
}

/** Merges `$ref`, `allOf` and a union with null into one schema. The outer schema's keywords take precedence. */
function flatten(schema: unknown, root: unknown): JsonObject {
  const parts = isJsonObject(schema) ? [schema] : [];
  let flat: JsonObject = {};
  for (const part of parts) {
    const alternatives = alternativesOf(part);
    const inner = [
      resolveRef(part.$ref, root),
      ...asArray(part.allOf),
      ...(alternatives.length === 1 ? alternatives : []),
    ];
    const unseen = inner.filter(isJsonObject).filter((next) => !parts.includes(next));
    parts.push(...unseen.slice(0, MAX_SUBSCHEMAS - parts.length));
    const properties = [flat.properties, part.properties].filter(isJsonObject).flatMap(Object.entries);
    flat = { ...part, ...flat, required: [...asArray(flat.required), ...asArray(part.required)] };
    if (properties.length > 0) flat.properties = Object.fromEntries(properties);
  }
  return flat;
}

function resolveRef(reference: unknown, root: unknown): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce((node, step) => getOwnProperty(node, step.replaceAll("~1", "/").replaceAll("~0", "~")), root);
}

/** Reads an own property only, because the name is untrusted and could be `constructor`. */
export function getOwnProperty(node: unknown, name: string): unknown {
  return typeof node === "object" && node !== null ? Object.getOwnPropertyDescriptor(node, name)?.value : undefined;
}

export function shapeProperties(shape: FormShape): ShapeProperty[] {
  return shape.kind === "object" ? shape.properties() : [];
}

/** Returns an object's defaults, plus an initial value for each required property whose control cannot be empty. */
export function initialValues(shape: FormShape): JsonObject {
  const entries = shapeProperties(shape).map(({ name, required, shape: member }) => [
    name,
    required ? initialValue(member) : member.default,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function initialValue(shape: FormShape): unknown {
  if (shape.default !== undefined) return shape.default;
  if (shape.kind === "object") return initialValues(shape);
  if (shape.kind === "array") return [];
  if (shape.kind === "boolean") return false;
  return shape.kind === "enum" && shape.choices.length === 1 ? shape.choices[0]?.value : undefined;
}

/** Returns a short name of the type for display, such as `string[]`. */
export function typeName(shape: FormShape): string {
  if (shape.kind === "array") return `${typeName(shape.items())}[]`;
  return shape.kind === "string" ? (shape.format ?? shape.kind) : shape.kind;
}

/** Whether a server's description of its input suggests that the input may hold a secret. */
export function mentionsSecret(description: string): boolean {
  return /passw|passphrase|secret|token|credential|authoriz|key(?!word)|writeOnly|비밀|암호/i.test(description);
}

function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function asNumber(value: unknown): number | undefined {
  return isJsonNumber(value) ? toDouble(value) : undefined;
}

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
