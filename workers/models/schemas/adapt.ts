import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Provider } from "../../contract/settings.ts";
import { toLegalName } from "../aliases.ts";
import { arrayOrEmpty, mergeAllOf, mergeAnyOf, propertyEntries, resolveReference } from "./flatten.ts";
import { rewriteForGemma } from "./gemma.ts";
import { inferSchemaTypes, pickLeafKeywords } from "./keywords.ts";

/** A dialect holds one provider's own rules for schemas. Everything else is adapted the same way for all providers. */
export interface Dialect {
  /** Property names that do not match are renamed. */
  propertyName?: RegExp;
  /** The schema is compiled to a grammar, as llama.cpp and Ollama do. */
  grammar?: boolean;
  /** The schema reaches the model through Gemma 4's chat template, which leaves most keywords out. */
  gemma?: boolean;
}

/** Gemini and llama.cpp take a property named `$ref` for a reference. */
const NOT_REF = /^(?!\$ref$)/;

const GRAMMAR_DIALECT: Dialect = { grammar: true, propertyName: NOT_REF };

export const DIALECTS: Record<Provider, Dialect> = {
  openai: {},
  anthropic: { propertyName: /^[A-Za-z0-9_.-]{1,64}$/ },
  google: { propertyName: NOT_REF },
  "workers-ai": GRAMMAR_DIALECT,
  compatible: GRAMMAR_DIALECT,
  offline: {},
};

const GEMMA_DIALECT: Dialect = { ...GRAMMAR_DIALECT, gemma: true };

export function dialectOf(provider: Provider, model: string): Dialect {
  return DIALECTS[provider].grammar && /gemma-?4/i.test(model) ? GEMMA_DIALECT : DIALECTS[provider];
}

/** A kind of change that was made to a schema because some provider rejects the original. */
export type SchemaRepair = "rootType" | "rootUnion" | "properties" | "items" | "reference" | "propertyName";

export interface AdaptedSchema {
  schema: JsonObject;
  /** Maps the new name of each renamed property to its original name. */
  renamed: Map<string, string>;
  repairs: Set<SchemaRepair>;
}

/**
 * Inlining references can grow a schema exponentially. Past these limits, a value keeps its type but its contents are
 * left unconstrained.
 */
const BOUNDS = { depth: 12, nodes: 2000, inlinedCharacters: 100_000 };

interface AdaptContext extends Omit<AdaptedSchema, "schema"> {
  root: JsonObject;
  dialect: Dialect;
  nodes: number;
  inlinedCharacters: number;
  /** Caches the stub of each reference target that is not inlined. A large target may have thousands of references. */
  stubs: Map<JsonObject, JsonObject>;
}

/** A node's position in the schema: its depth, and the targets of the references that led to it. */
interface SchemaPosition {
  depth: number;
  ancestors: unknown[];
}

/**
 * Rewrites an input schema for a model: the root is an object, there are no references, every object has `properties`
 * and every array has `items`. The result may allow more than the original, so arguments are validated against the
 * original.
 */
export function adaptSchema(root: JsonObject, dialect: Dialect): AdaptedSchema {
  const context: AdaptContext = {
    root,
    dialect,
    nodes: 0,
    inlinedCharacters: 0,
    stubs: new Map(),
    renamed: new Map(),
    repairs: new Set(),
  };
  if (root.type !== "object") context.repairs.add("rootType");
  if (root.anyOf || root.oneOf || root.allOf) context.repairs.add("rootUnion");
  const position: SchemaPosition = { depth: 0, ancestors: [root] };
  const { enum: _enum, const: _const, ...flat } = flattenRoot(root, position, context);
  const schema = adaptNode({ ...flat, type: "object" }, { depth: 0, ancestors: [root] }, context);
  return {
    schema: dialect.gemma ? rewriteForGemma(schema) : schema,
    renamed: context.renamed,
    repairs: context.repairs,
  };
}

function flattenRoot(node: unknown, position: SchemaPosition, context: AdaptContext): JsonObject {
  const { anyOf, oneOf, ...flat } = flatten(node, position, context);
  const unions = [anyOf, oneOf]
    .map(arrayOrEmpty)
    .filter((branches) => branches.length > 0 && isWithinBounds(position, context));
  if (unions.length === 0) return flat;
  const merged = unions.map((branches) =>
    mergeAnyOf(branches.map((branch) => flattenRoot(branch, childPosition(position), context))),
  );
  // `additionalProperties` is dropped, because each branch may forbid the properties that the others add.
  return { ...mergeAllOf([...merged, flat]), additionalProperties: undefined };
}

/** Returns `node` with its `$ref` and `allOf` merged in. The references that it follows are added to `position`. */
function flatten(node: unknown, position: SchemaPosition, context: AdaptContext, hops = 0): JsonObject {
  context.nodes++;
  if (typeof node === "string") return { type: node };
  if (!isJsonObject(node)) return {};
  if (node.$ref === undefined && node.allOf === undefined) return node;

  const { $ref, allOf, ...own } = node;
  const withinBounds = hops < BOUNDS.depth && isWithinBounds(position, context);
  const parts = withinBounds ? [...arrayOrEmpty(allOf)] : [];
  if (typeof $ref === "string") {
    context.repairs.add("reference");
    const target = resolveReference(context.root, $ref);
    if (isJsonObject(target))
      parts.unshift(withinBounds ? inline(target, position, context) : stubFor(target, context));
  }
  return mergeAllOf([...parts.map((part) => flatten(part, position, context, hops + 1)), own]);
}

function inline(target: JsonObject, position: SchemaPosition, context: AdaptContext): JsonObject {
  const recursive = position.ancestors.includes(target);
  if (recursive || context.inlinedCharacters > BOUNDS.inlinedCharacters) return stubFor(target, context);
  context.inlinedCharacters += JSON.stringify(target).length;
  position.ancestors.push(target);
  return target;
}

function stubFor(target: JsonObject, { stubs }: AdaptContext): JsonObject {
  const known = stubs.get(target);
  if (known) return known;
  const type = inferSchemaTypes(target);
  const stub = {
    type,
    ...(type.includes("object") && { properties: {} }),
    ...(type.includes("array") && { items: {} }),
  };
  stubs.set(target, stub);
  return stub;
}

function adaptNode(node: unknown, position: SchemaPosition, context: AdaptContext): JsonObject {
  const flat = flatten(node, position, context);
  const withinBounds = isWithinBounds(position, context);
  const child = (schema: unknown) => adaptNode(schema, childPosition(position), context);
  const types = inferSchemaTypes(flat);
  const adapted: JsonObject = {
    ...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
    ...pickLeafKeywords(flat, context.dialect.grammar ?? false),
  };

  const branches = withinBounds ? arrayOrEmpty(flat.anyOf ?? flat.oneOf).map(child) : [];
  // A branch that is left empty allows anything, and so does its union.
  if (branches.length > 0 && branches.every((branch) => Object.keys(branch).length > 0)) adapted.anyOf = branches;

  if (types.includes("object")) {
    if (!isJsonObject(flat.properties)) context.repairs.add("properties");
    Object.assign(
      adapted,
      withinBounds || position.depth === 0 ? adaptMembers(flat, child, context) : { properties: {} },
    );
  }
  if (types.includes("array")) {
    if (flat.items === undefined) context.repairs.add("items");
    const tuple = arrayOrEmpty(flat.prefixItems ?? flat.items);
    const rest = [flat.prefixItems ? flat.items : flat.additionalItems].filter(isJsonObject);
    adapted.items = withinBounds ? child(tuple.length > 0 ? { anyOf: [...tuple, ...rest] } : flat.items) : {};
  }
  return adapted;
}

function adaptMembers(flat: JsonObject, child: (schema: unknown) => JsonObject, context: AdaptContext): JsonObject {
  const properties = new Map(propertyEntries(flat).filter(([, schema]) => schema !== false));
  const required = new Set(arrayOrEmpty(flat.required).filter((name) => typeof name === "string"));
  for (const name of required) if (!properties.has(name)) properties.set(name, {});
  for (const [name, schema] of properties) if (isJsonObject(schema) && schema.required === true) required.add(name);

  const others = flat.additionalProperties;
  return {
    properties: Object.fromEntries(
      [...properties].map(([name, schema]) => [legalPropertyName(name, context), child(schema)]),
    ),
    ...(required.size > 0 && { required: [...required].map((name) => legalPropertyName(name, context)) }),
    ...(isJsonObject(others) && { additionalProperties: child(others) }),
    ...(typeof others === "boolean" && !flat.patternProperties && { additionalProperties: others }),
  };
}

function legalPropertyName(name: string, context: AdaptContext): string {
  if (context.dialect.propertyName?.test(name) ?? true) return name;
  const legal = toLegalName(name);
  context.renamed.set(legal, name);
  context.repairs.add("propertyName");
  return legal;
}

function isWithinBounds({ depth }: SchemaPosition, { nodes }: AdaptContext): boolean {
  return depth < BOUNDS.depth && nodes < BOUNDS.nodes;
}

function childPosition({ depth, ancestors }: SchemaPosition): SchemaPosition {
  return { depth: depth + 1, ancestors: [...ancestors] };
}

/** Returns a copy of `value` in which every key that is in `names` is replaced, at any depth. */
export function renameKeys(value: JsonObject, names: Map<string, string>): JsonObject {
  if (names.size === 0) return value;
  const visit = (entry: unknown): unknown => {
    if (Array.isArray(entry)) return entry.map(visit);
    return isJsonObject(entry) ? renameKeys(entry, names) : entry;
  };
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [names.get(key) ?? key, visit(entry)]));
}
