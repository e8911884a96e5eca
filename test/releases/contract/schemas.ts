import { isDeepStrictEqual } from "node:util";

/** A JSON Schema with the document that its `$ref`s point into. */
export interface Located {
  schema: Schema;
  document: object;
}
type Schema = ReturnType<typeof JSON.parse>;

/** In a `request` Madang must accept all that it did. In a `response` it must give all that it did, in the same types. */
export type Direction = "request" | "response";

const ALL_TYPES = ["object", "array", "string", "number", "boolean", "null"];
const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/** Whether a change of one of these accepts less cannot be worked out, so every change counts, except a removal. */
const OPAQUE_RULES = ["pattern", "format", "multipleOf", "uniqueItems", "not"];

/**
 * Describes each way in which today's schema breaks a client of the released one. `closedAt` is the path of an enum
 * in a response that may not gain values.
 */
export function schemaBreaks(released: Located, today: Located, direction: Direction, closedAt?: string): string[] {
  const isRequest = direction === "request";
  /** The pairs of references that are being compared, so that a schema which contains itself comes to an end. */
  const entered = new Set<string>();

  function compare(before: Schema, after: Schema, path: string): string[] {
    const pair = before?.$ref && `${before.$ref} ${after?.$ref}`;
    if (entered.has(pair)) return [];
    if (pair) entered.add(pair);
    const breaks = compareChoices(choicesOf(before, released.document), choicesOf(after, today.document), path);
    entered.delete(pair);
    return [...new Set(breaks)];
  }

  function compareChoices(before: Schema[], after: Schema[], path: string) {
    const mayBeAnything = (isRequest ? after : before).some(({ isAnything }) => isAnything);
    if (mayBeAnything) return [];
    const fits = (old: Schema, now: Schema) =>
      isRequest ? isWithin(old.type, now.type) : isWithin(now.type, old.type);
    const newTypes = isRequest ? [] : after.filter((now) => !before.some((old) => fits(old, now)));
    if (newTypes.length > 0) return newTypes.map(({ type }) => say(path, `may now be ${type}`));

    return before.flatMap((old) => {
      const tag = before.filter(({ type }) => type === "object").length > 1 ? tagOf(old) : undefined;
      const matches = after.filter((now) => fits(old, now) && (!tag || hasTag(now, tag)));
      const at = tag ? `${path}<${tag.value}>` : path;
      if (matches.length > 0) {
        const outcomes = matches.map((now) => compareOneType(old, now, at));
        return outcomes.sort((a, b) => a.length - b.length)[0];
      }
      if (tag) return say(at, "is gone");
      return !isRequest && old.type === "null" ? [] : say(path, `can no longer be ${old.type}`);
    });
  }

  function compareOneType(old: Schema, now: Schema, path: string): string[] {
    const own = [...enumBreaks(old, now, path), ...(isRequest ? ruleBreaks(old, now) : formatBreaks(old, now))];
    const inner = old.type === "object" ? compareFields(old, now, path) : [];
    const items = old.type === "array" ? compareItems(old, now, path) : [];
    return [...own.map((what) => say(path, what)), ...inner, ...items];
  }

  function enumBreaks(old: Schema, now: Schema, path: string) {
    if (!old.enum) return isRequest && now.enum ? ["now takes only listed values"] : [];
    if (!now.enum) return isRequest ? [] : ["no longer lists its values"];
    const lost = old.enum.filter((value) => !now.enum.includes(value));
    const gained = path === closedAt ? now.enum.filter((value) => !old.enum.includes(value)) : [];
    return [
      ...lost.map((value) => `has lost the value ${value}`),
      ...gained.map((value) => `has the new value ${value}`),
    ];
  }

  function compareItems(old: Schema, now: Schema, path: string) {
    const fixed = (old.prefixItems ?? []).flatMap((item, index) =>
      compare(item, now.prefixItems?.[index] ?? now.items, `${path}[${index}]`),
    );
    return [...fixed, ...compare(old.items, now.items, `${path}[]`)];
  }

  function compareFields(old: Schema, now: Schema, path: string) {
    const at = (name: string) => (path ? `${path}.${name}` : name);
    const [more, fewer] = isRequest ? [now, old] : [old, now];
    const required = (more.required ?? []).filter((name) => !fewer.required?.includes(name));
    return [
      ...Object.entries(old.properties ?? {}).flatMap(([name, field]) =>
        now.properties?.[name] ? compare(field, now.properties[name], at(name)) : say(at(name), "is gone"),
      ),
      ...required
        .filter((name) => isRequest || now.properties?.[name])
        .map((name) => say(at(name), isRequest ? "is now required" : "is now optional")),
      ...(isRequest && old.additionalProperties !== false && now.additionalProperties === false
        ? [say(path, "now refuses unknown fields")]
        : compare(old.additionalProperties, now.additionalProperties, at("*"))),
      ...(isRequest ? compare(old.propertyNames ?? { type: "string" }, now.propertyNames, at("(names)")) : []),
    ];
  }

  return compare(released.schema, today.schema, "");
}

function ruleBreaks(old: Schema, now: Schema) {
  const tighter = [
    ...LOWER_BOUNDS.filter((bound) => now[bound] > (old[bound] ?? Number.NEGATIVE_INFINITY)),
    ...UPPER_BOUNDS.filter((bound) => now[bound] < (old[bound] ?? Number.POSITIVE_INFINITY)),
    ...OPAQUE_RULES.filter((rule) => rule in now && !isDeepStrictEqual(old[rule], now[rule])),
    ...("default" in old && !isDeepStrictEqual(old.default, now.default) ? ["default"] : []),
  ];
  return tighter.map((keyword) => changeOf(keyword, old, now));
}

function formatBreaks(old: Schema, now: Schema) {
  return old.type === "string" && old.format && old.format !== now.format ? [changeOf("format", old, now)] : [];
}

function changeOf(keyword: string, old: Schema, now: Schema) {
  const show = (value: unknown) => JSON.stringify(value) ?? "none";
  return `has ${keyword} ${show(now[keyword])}, and had ${show(old[keyword])}`;
}

/** The alternatives that a schema allows, each with exactly one `type`, and with references followed. */
function choicesOf(given: Schema, document: object): Schema[] {
  const { $ref, oneOf, anyOf = oneOf, allOf, ...own } = given ?? {};
  const withOwn = (inner: Schema) => choicesOf({ ...inner, ...own }, document);
  if ($ref)
    return withOwn(
      $ref
        .split("/")
        .slice(1)
        .reduce((parent, key) => parent[key], document),
    );
  if (anyOf) return anyOf.flatMap(withOwn);
  if (allOf) return withOwn(allOf.map((part) => choicesOf(part, document)[0]).reduce(merge, typesNamedIn(allOf)));

  const values = "const" in own ? [own.const] : own.enum;
  const typeOf = (value: unknown) => (value === null ? "null" : typeof value);
  const types = own.type ?? (values ? [...new Set(values.map(typeOf))] : undefined);
  return [types ?? ALL_TYPES].flat().map((type) => ({
    ...own,
    type,
    isAnything: !types,
    enum: type === "null" ? undefined : values?.filter((value) => isWithin(type, typeOf(value))),
  }));
}

/** The OpenAPI generator writes a nullable reference as `allOf` of the reference and `{type: ["object", "null"]}`. */
function typesNamedIn(parts: Schema[]) {
  return { type: parts.findLast(({ type }) => type)?.type };
}

function merge(whole: Schema, part: Schema) {
  const properties = { ...whole.properties, ...part.properties };
  const required = [...(whole.required ?? []), ...(part.required ?? [])];
  return { ...whole, ...part, type: whole.type ?? part.type, enum: whole.enum ?? part.enum, properties, required };
}

/** The field whose one value tells an object from the others of its union, such as `type: "delta"`. */
function tagOf({ properties = {} }: Schema) {
  const name = Object.keys(properties).find((name) => valuesOf(properties[name])?.length === 1);
  return name && { name, value: valuesOf(properties[name])[0] };
}

const hasTag = ({ properties }: Schema, { name, value }) => valuesOf(properties?.[name] ?? {})?.includes(value);

const valuesOf = (schema: Schema) => ("const" in schema ? [schema.const] : schema.enum);

const isWithin = (type: string, wider: string) => type === wider || (type === "integer" && wider === "number");

const say = (path: string, what: string) => (path ? `${path} ${what}` : what);
