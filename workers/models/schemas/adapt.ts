import type { JsonObject } from "../../contract/common.ts";
import { isObject } from "../../platform/json.ts";
import { legalize } from "../aliases.ts";
import type { Dialect } from "./dialects.ts";
import { listOf, mergeAll, mergeAny, propertiesOf, resolveReference } from "./flatten.ts";
import { plainKeywords, typesOf } from "./keywords.ts";

/** What had to be changed because some provider refuses it. */
export type Repair = "rootType" | "rootUnion" | "properties" | "items" | "reference" | "propertyName";

export interface AdaptedSchema {
  schema: JsonObject;
  /** The original of each renamed property, by its new name. */
  renamed: Map<string, string>;
  repairs: Set<Repair>;
}

/** Inlining can grow a schema exponentially. Past these, a value is described but its inside left open. */
const BOUNDS = { depth: 12, nodes: 2000, inlinedCharacters: 100_000 };

interface Walk extends Omit<AdaptedSchema, "schema"> {
  root: JsonObject;
  dialect: Dialect;
  nodes: number;
  inlinedCharacters: number;
  /** What stands for each target that is not inlined. A large one may be named by thousands of references. */
  opened: Map<JsonObject, JsonObject>;
}

/** Where a node stands: its depth, and the targets of the references that led to it. */
interface Place {
  depth: number;
  inside: unknown[];
}

/**
 * The model's copy of an input schema: an object at the root, no references, every object with `properties` and
 * every array with `items`. It may allow more than the original, against which the arguments are checked.
 */
export function adaptSchema(root: JsonObject, dialect: Dialect): AdaptedSchema {
  const walk: Walk = {
    root,
    dialect,
    nodes: 0,
    inlinedCharacters: 0,
    opened: new Map(),
    renamed: new Map(),
    repairs: new Set(),
  };
  if (root.type !== "object") walk.repairs.add("rootType");
  if (root.anyOf || root.oneOf || root.allOf) walk.repairs.add("rootUnion");
  const place: Place = { depth: 0, inside: [root] };
  const { enum: _enum, const: _const, ...flat } = flattenRoot(root, place, walk);
  const schema = adapt({ ...flat, type: "object" }, { depth: 0, inside: [root] }, walk);
  return { schema, renamed: walk.renamed, repairs: walk.repairs };
}

function flattenRoot(node: unknown, place: Place, walk: Walk): JsonObject {
  const { anyOf, oneOf, ...flat } = flatten(node, place, walk);
  const unions = [anyOf, oneOf].map(listOf).filter((branches) => branches.length > 0 && hasRoom(place, walk));
  if (unions.length === 0) return flat;
  const merged = unions.map((branches) => mergeAny(branches.map((branch) => flattenRoot(branch, below(place), walk))));
  // Each branch may forbid what the others add.
  return { ...mergeAll([...merged, flat]), additionalProperties: undefined };
}

/** `node` with its `$ref` and `allOf` merged in. The references that it follows are added to `place`. */
function flatten(node: unknown, place: Place, walk: Walk, hops = 0): JsonObject {
  walk.nodes++;
  if (typeof node === "string") return { type: node };
  if (!isObject(node)) return {};
  if (node.$ref === undefined && node.allOf === undefined) return node;

  const { $ref, allOf, ...own } = node;
  const room = hops < BOUNDS.depth && hasRoom(place, walk);
  const parts = room ? [...listOf(allOf)] : [];
  if (typeof $ref === "string") {
    walk.repairs.add("reference");
    const target = resolveReference(walk.root, $ref);
    if (isObject(target)) parts.unshift(room ? inline(target, place, walk) : leftOpen(target, walk));
  }
  return mergeAll([...parts.map((part) => flatten(part, place, walk, hops + 1)), own]);
}

function inline(target: JsonObject, place: Place, walk: Walk): JsonObject {
  const recursive = place.inside.includes(target);
  if (recursive || walk.inlinedCharacters > BOUNDS.inlinedCharacters) return leftOpen(target, walk);
  walk.inlinedCharacters += JSON.stringify(target).length;
  place.inside.push(target);
  return target;
}

function leftOpen(target: JsonObject, { opened }: Walk): JsonObject {
  const known = opened.get(target);
  if (known) return known;
  const type = typesOf(target);
  const open = {
    type,
    ...(type.includes("object") && { properties: {} }),
    ...(type.includes("array") && { items: {} }),
  };
  opened.set(target, open);
  return open;
}

function adapt(node: unknown, place: Place, walk: Walk): JsonObject {
  const flat = flatten(node, place, walk);
  const room = hasRoom(place, walk);
  const child = (schema: unknown) => adapt(schema, below(place), walk);
  const types = typesOf(flat);
  const adapted: JsonObject = {
    ...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
    ...plainKeywords(flat, walk.dialect.grammar ?? false),
  };

  const branches = room ? listOf(flat.anyOf ?? flat.oneOf).map(child) : [];
  // A branch that is left empty allows anything, and so does its union.
  if (branches.length > 0 && branches.every((branch) => Object.keys(branch).length > 0)) adapted.anyOf = branches;

  if (types.includes("object")) {
    if (!isObject(flat.properties)) walk.repairs.add("properties");
    Object.assign(adapted, room || place.depth === 0 ? adaptMembers(flat, child, walk) : { properties: {} });
  }
  if (types.includes("array")) {
    if (flat.items === undefined) walk.repairs.add("items");
    const tuple = listOf(flat.prefixItems ?? flat.items);
    const rest = [flat.prefixItems ? flat.items : flat.additionalItems].filter(isObject);
    adapted.items = room ? child(tuple.length > 0 ? { anyOf: [...tuple, ...rest] } : flat.items) : {};
  }
  return adapted;
}

function adaptMembers(flat: JsonObject, child: (schema: unknown) => JsonObject, walk: Walk): JsonObject {
  const properties = new Map(propertiesOf(flat).filter(([, schema]) => schema !== false));
  const required = new Set(listOf(flat.required).filter((name) => typeof name === "string"));
  for (const name of required) if (!properties.has(name)) properties.set(name, {});
  for (const [name, schema] of properties) if (isObject(schema) && schema.required === true) required.add(name);

  const others = flat.additionalProperties;
  return {
    properties: Object.fromEntries([...properties].map(([name, schema]) => [rename(name, walk), child(schema)])),
    ...(required.size > 0 && { required: [...required].map((name) => rename(name, walk)) }),
    ...(isObject(others) && { additionalProperties: child(others) }),
    ...(typeof others === "boolean" && !flat.patternProperties && { additionalProperties: others }),
  };
}

function rename(name: string, walk: Walk): string {
  if (walk.dialect.propertyName?.test(name) ?? true) return name;
  const legal = legalize(name);
  walk.renamed.set(legal, name);
  walk.repairs.add("propertyName");
  return legal;
}

function hasRoom({ depth }: Place, { nodes }: Walk): boolean {
  return depth < BOUNDS.depth && nodes < BOUNDS.nodes;
}

function below({ depth, inside }: Place): Place {
  return { depth: depth + 1, inside: [...inside] };
}

/** `value` with every key that `names` knows replaced, at any depth. */
export function renameKeys(value: JsonObject, names: Map<string, string>): JsonObject {
  if (names.size === 0) return value;
  const visit = (entry: unknown): unknown => {
    if (Array.isArray(entry)) return entry.map(visit);
    return isObject(entry) ? renameKeys(entry, names) : entry;
  };
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [names.get(key) ?? key, visit(entry)]));
}
