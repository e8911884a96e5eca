import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { PROVIDER_NAMES, PROVIDERS } from "../../../test/fixtures/providers.ts";
import { adaptSchema, DIALECTS } from "./adapt.ts";
import { findProviderIncompatibilities } from "./incompatibilities.ts";

const adapt = (schema, dialect = {}) => adaptSchema(schema, dialect).schema;
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const text = { type: "string" };

test("a plain schema is sent as it is", () => {
  const size = { type: "integer", description: "How many", minimum: 1, default: 10 };
  const schema = object(
    { size, sort: { type: "string", enum: ["new", "old"] }, labels: object({}, { additionalProperties: text }) },
    { required: ["size"], additionalProperties: false },
  );
  for (const dialect of Object.values(DIALECTS)) expect(adapt(schema, dialect)).toEqual(schema);
});

test("missing properties, items and types are completed", () => {
  expect(adapt({})).toEqual(object({}));
  expect(adapt({ properties: { a: { type: "object" }, b: { type: "array" }, c: "str" } })).toEqual(
    object({ a: object({}), b: { type: "array", items: {} }, c: text }),
  );
});

test("a union at the root is merged, requiring only what every branch requires", () => {
  const branch = (kind, key) =>
    object({ kind: { const: kind }, [key]: text }, { required: ["kind", key], additionalProperties: false });
  const kinds = { anyOf: ["page", "block"].map((kind) => ({ type: "string", enum: [kind] })) };
  expect(adapt({ oneOf: [branch("page", "url"), branch("block", "id")] })).toEqual(
    object({ kind: kinds, url: text, id: text }, { required: ["kind"] }),
  );
});

test("references are inlined: into definitions, to a sibling, and once when recursive; remote ones are left open", () => {
  const $defs = { Node: object({ next: { $ref: "#/$defs/Node" } }) };
  const schema = object(
    {
      a: text,
      b: { $ref: "#/properties/a", description: "Also" },
      c: { $ref: "#/$defs/Node" },
      d: { $ref: "https://schemas.example/d" },
    },
    { $defs },
  );
  expect(adapt(schema)).toEqual(
    object({ a: text, b: { ...text, description: "Also" }, c: object({ next: object({}) }), d: {} }),
  );
});

test("a constraint that a grammar cannot express moves to the description", () => {
  const schema = object({ a: { ...text, description: "Body", maxLength: 65_536, pattern: "\\S" } });
  expect(adapt(schema, DIALECTS.compatible)).toEqual(
    object({ a: { ...text, description: "Body (maxLength: 65536, pattern: \\S)" } }),
  );
});

test.for([
  [
    { ...text, pattern: "^[a-z\\-]+$" },
    { ...text, description: "(pattern: ^[a-z\\-]+$)" },
  ],
  [
    { ...text, pattern: "^a}$" },
    { ...text, description: "(pattern: ^a}$)" },
  ],
  [
    { ...text, minLength: 5, maxLength: 2 },
    { ...text, minLength: 5, description: "(maxLength: 2)" },
  ],
  [
    { type: "array", items: text, minItems: 5, maxItems: 2 },
    { type: "array", items: text, minItems: 5, description: "(maxItems: 2)" },
  ],
  [
    { type: "integer", minimum: -1e19, maximum: 9 },
    { type: "integer", maximum: 9, description: "(minimum: -10000000000000000000)" },
  ],
  [
    { type: "integer", maximum: JSON.rawJSON("9223372036854775807") },
    { type: "integer", description: "(maximum: 9223372036854775807)" },
  ],
])("%j, on which llama.cpp fails or hangs, is kept from a grammar only", ([value, expected]) => {
  expect(adapt(object({ value }), DIALECTS.compatible)).toEqual(object({ value: expected }));
  expect(adapt(object({ value }), DIALECTS.openai)).toEqual(object({ value }));
});

test("a property named $ref is renamed for a grammar", () => {
  const { schema, renamed } = adaptSchema(object({ $ref: text }), DIALECTS.compatible);
  expect(Object.keys(schema.properties).map((name) => [name === "$ref", renamed.get(name)])).toEqual([[false, "$ref"]]);
});

test("references that multiply give a bounded schema", () => {
  const level = (n) => object(Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])));
  const $defs = Array.from({ length: 40 }, (_, n) => level(n));
  expect(JSON.stringify(adapt({ $ref: "#/$defs/0", $defs })).length).toBeLessThan(100_000);
});

test("a large target is read once, however many references name it", () => {
  let reads = 0;
  const target = new Proxy({ enum: ["a"] }, { get: (schema, keyword) => ++reads && schema[keyword] });
  const readsFor = (length) => {
    reads = 0;
    const properties = Object.fromEntries(Array.from({ length }, (_, n) => [n, { $ref: "#/$defs/a" }]));
    adapt(object(properties, { $defs: { a: target } }));
    return reads;
  };
  expect(readsFor(4000)).toBe(readsFor(3000));
});

test("an author is told what providers would refuse", () => {
  const kinds = (name, inputSchema) => findProviderIncompatibilities({ name, inputSchema }).map(({ kind }) => kind);
  expect(kinds("fine", object({ a: text }))).toEqual([]);
  expect(kinds("a.b", object({ "a b": { type: "array" } }))).toEqual(["name", "propertyName", "items"]);
  expect(kinds("list", { type: "array" })).toEqual(["unusable"]);
});

const key = fc.constantFrom("a", "b", "type", "items", "$ref", "__proto__", "a b", "이름");
const reference = fc.constantFrom("#", "#/$defs/a", "#/$defs/b", "#/properties/a", "#/%", "https://schemas.example/a");
const { messy, wellFormed } = fc.letrec((tie) => {
  const some = (fields, self) =>
    fc.oneof({ maxDepth: 3, depthIdentifier: self }, fc.constant({}), fc.record(fields, { requiredKeys: [] }));
  const map = (self) => fc.dictionary(key, tie(self), { maxKeys: 3, noNullPrototype: true });
  const list = (self) => fc.array(tie(self), { minLength: 1, maxLength: 2 });
  const junk = (value) =>
    fc.oneof({ weight: 5, arbitrary: value }, { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) });
  const closedOr = (schema) => fc.oneof(fc.constant(false), schema);
  const type = fc.constantFrom("object", "array", "string", "integer", ["object", "null"]);
  return {
    messy: some(
      {
        type: junk(type),
        properties: junk(map("messy")),
        $defs: map("messy"),
        $ref: junk(reference),
        items: junk(fc.oneof(tie("messy"), list("messy"))),
        oneOf: junk(list("messy")),
        allOf: junk(list("messy")),
        required: junk(fc.array(key)),
        default: map("messy"),
        pattern: fc.string(),
        maxLength: junk(fc.nat()),
      },
      "messy",
    ),
    wellFormed: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(text, { type: "integer" }, { const: "a" }, {}, { $ref: "#/$defs/a" }, { $ref: "#" }),
      fc.record({ type: fc.constant("array"), items: tie("wellFormed") }),
      fc.record({ type: fc.constant("array"), prefixItems: list("wellFormed"), items: closedOr(tie("wellFormed")) }),
      fc.record(
        {
          type: fc.constant("object"),
          properties: fc.dictionary(fc.constantFrom("a", "b"), tie("wellFormed")),
          required: fc.subarray(["a", "b"]),
          additionalProperties: closedOr(tie("wellFormed")),
        },
        { requiredKeys: ["type", "properties"] },
      ),
      fc.record({ anyOf: list("wellFormed") }),
      fc.record({ oneOf: list("wellFormed") }),
      fc.record({ allOf: list("wellFormed") }),
    ),
  };
});

const BODIES = {
  openai: (parameters) => ({ input: [], tools: [{ name: "t", parameters, strict: false }] }),
  anthropic: (input_schema) => ({
    max_tokens: 1,
    messages: [{ role: "user", content: "Hi" }],
    tools: [{ name: "t", input_schema }],
  }),
  google: (parametersJsonSchema) => ({
    contents: [],
    tools: [{ functionDeclarations: [{ name: "t", parametersJsonSchema }] }],
  }),
  chat: (parameters) => ({ messages: [], tools: [{ function: { name: "t", parameters } }] }),
};

test.each(PROVIDER_NAMES)("%s accepts any schema once it is adapted, and the original is untouched", (provider) => {
  const property = fc.property(messy, (schema) => {
    const before = JSON.stringify(schema);
    const body = (BODIES[provider] ?? BODIES.chat)(adapt(schema, DIALECTS[provider]));
    expect(PROVIDERS[provider].wire.validate(JSON.parse(JSON.stringify(body)))).toBeNull();
    expect(JSON.stringify(schema)).toBe(before);
  });
  return fc.assert(property, { seed: 1, numRuns: 100 });
});

test("the adapted schema allows whatever the original allows", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("a", "b", 1),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b"), tie("value")),
    ),
  }));
  const fits = (schema) => {
    const validator = new Validator(JSON.parse(JSON.stringify(schema)), "2020-12");
    return (a) => validator.validate({ a }).valid;
  };
  const property = fc.property(wellFormed, fc.array(value, { minLength: 20 }), (inner, values) => {
    const schema = object(
      { a: inner },
      { $defs: { a: { type: "array", items: { anyOf: [text, { $ref: "#/$defs/a" }] } } } },
    );
    const allowed = values.filter(fits(schema));
    expect(allowed.filter(fits(adapt(schema)))).toEqual(allowed);
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});
