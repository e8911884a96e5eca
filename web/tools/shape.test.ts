import * as fc from "fast-check";
import { expect, test } from "vitest";
import { initialValues, shapeProperties, toFormShape, typeName } from "./shape.ts";

const typesOf = (schema: unknown) =>
  shapeProperties(toFormShape(schema)).map(({ name, shape }) => `${name}: ${typeName(shape)}`);

test("sees through references, allOf and nullable types, and leaves a true union to JSON", () => {
  const schema = {
    allOf: [{ properties: { day: { type: ["string", "null"], format: "date" } } }],
    properties: {
      ids: { anyOf: [{ type: "array", items: { $ref: "#/$defs/a~1b" } }, { type: "null" }] },
      size: { oneOf: [{ const: "s", title: "Small" }, { const: "l" }] },
      either: { anyOf: [{ type: "string" }, { type: "number" }] },
      remote: { $ref: "https://example.invalid/schema" },
    },
    $defs: { "a/b": { type: "integer" } },
  };
  expect(typesOf(schema)).toEqual(["ids: integer[]", "size: enum", "either: json", "remote: json", "day: date"]);
});

test("starts from defaults, and leaves out what is optional", () => {
  const properties = JSON.parse(`{
    "__proto__": {"type": "string", "default": "kept"},
    "flag": {"type": "boolean"},
    "inner": {"properties": {"count": {"type": "integer", "default": 0}}},
    "unasked": {"properties": {"count": {"type": "integer", "default": 1}}},
    "nothing": {"type": "string", "default": null}
  }`);
  const values = initialValues(toFormShape({ properties, required: ["flag", "inner"] }));
  expect(JSON.stringify(values)).toBe('{"__proto__":"kept","flag":false,"inner":{"count":0}}');
});

test("ends on a schema that requires itself", () => {
  const schema = { properties: { next: { $ref: "#" }, lists: { $ref: "#/$defs/list" } }, required: ["next"] };
  const whole = { ...schema, $defs: { list: { type: "array", items: { $ref: "#/$defs/list" } } } };
  expect(initialValues(toFormShape(whole))).toEqual({ next: {} });
  expect(typesOf(whole)).toEqual(["next: object", "lists: json[][]"]);
});

test("does not multiply out a small schema whose required members all require one another", () => {
  const names = [..."abcdefghijkl"];
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: "#" }]));
  const values = initialValues(toFormShape({ properties, required: names }));
  expect(JSON.stringify(values).split("{").length).toBeLessThan(5000);
  expect(values.a.b).toBeTypeOf("object");
});

test("folds in only so many parts of a schema", () => {
  const allOf = Array.from({ length: 200 }, (_, index) => ({ properties: { [index]: {} } }));
  expect(typesOf({ allOf }).length).toBeLessThanOrEqual(50);
});

test("takes any JSON for a schema", async () => {
  const key = fc.constantFrom("type", "properties", "items", "required", "enum", "anyOf", "allOf", "$ref", "default");
  const values = [fc.constantFrom("object", "array", "#", "items", null, 1)];
  const expectInitialValues = (schema: unknown) => {
    expect(initialValues(toFormShape(schema))).toBeTypeOf("object");
  };
  await fc.assert(fc.property(fc.anything({ key, values }), expectInitialValues), { seed: 1, numRuns: 500 });
});
