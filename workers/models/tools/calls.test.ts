import { expect, test } from "vitest";
import { ADD_TOOL, offeredTool } from "../../../test/support/model-requests.ts";
import { resolveToolCall } from "./calls.ts";
import { buildModelTools } from "./tool-definitions.ts";

function resolve(input, inputSchema = ADD_TOOL.tool.inputSchema, name = "math__add") {
  const { tools } = buildModelTools([offeredTool("math", { name: "add", inputSchema })], {}, true);
  return resolveToolCall({ name, input, cutOff: false }, tools);
}
const withValue = (schema) => ({ type: "object", properties: { value: schema } });

test.each([
  ["", {}],
  [" \n", {}],
  ["null", {}],
  ['"{\\"a\\":1}"', { a: 1 }],
  ['{"a":"\\ud83d"}', { a: "\ufffd" }],
])("the arguments %j are read as %j", (input, expected) => {
  const { call, refusal } = resolve(input, {});
  expect([call.arguments, refusal]).toEqual([expected, null]);
});

test.each([
  ['{"a": 1, "b": ', "not valid JSON"],
  ["[1, 2]", "must be a JSON object"],
  [`{"a":${"[".repeat(70)}${"]".repeat(70)}}`, "nest deeper"],
  ['{"a": 1}', 'required property "b"'],
  ['{"a": "one", "b": 2}', 'a: Instance type "string" is invalid. Expected "number"'],
])("the arguments %s are refused", (input, reason) => {
  expect(resolve(input).refusal).toContain(reason);
});

test.each([
  ["math__sub", { server: "math", tool: "sub" }],
  ["constructor", { server: "", tool: "constructor" }],
])("a call to the unknown tool %s is refused", (name, origin) => {
  expect(resolve("{}", {}, name)).toMatchObject({ call: origin, refusal: expect.stringContaining("no tool named") });
});

test("arguments are checked against the original schema, not the model's looser copy", () => {
  const schema = { anyOf: [{ required: ["id"] }, { required: ["url"] }] };
  expect(resolve('{"url":"x"}', schema).refusal).toBeNull();
  expect(resolve("{}", schema).refusal).toContain('"url"');
  expect(resolve('{"value":"ABC"}', withValue({ pattern: "^[a-z]+$" })).refusal).toContain("pattern");
  expect(resolve('{"value":[1,1]}', withValue({ uniqueItems: true })).refusal).toContain("Duplicate");
  expect(resolve('{"other":1}', { ...withValue({}), additionalProperties: false }).refusal).toContain("other");
});

test.each([
  ["a reference to nowhere", { $ref: "#/$defs/Missing" }],
  ["a remote reference", { $ref: "https://schemas.example/value.json" }],
  ["a reference to itself", { $ref: "#/properties/value" }],
  ["an unknown type", { type: "String" }],
  ["an invalid pattern", { pattern: "^(" }],
  ["a pattern that backtracks without end", { pattern: "^(a+)+$" }],
  [
    "such a pattern where only a reference finds it",
    { $ref: "#/properties/value/examples", examples: { pattern: "^(a+)+$" } },
  ],
  ["a pattern that is anchored on one side of a choice", { pattern: "^b|a*c" }],
  ["an empty enum", { enum: [] }],
  ["a bound that is not a number", { maxLength: "1" }],
  ["required as a flag", { type: "string", required: true }],
])("%s does not block the call", (_fault, schema) => {
  expect(resolve(JSON.stringify({ value: `${"a".repeat(60)}!` }), withValue(schema)).refusal).toBeNull();
});

test("references that multiply are not followed", () => {
  const level = (n) => [`L${n}`, { allOf: [{ $ref: `#/$defs/L${n + 1}` }, { $ref: `#/$defs/L${n + 1}` }] }];
  const $defs = { ...Object.fromEntries(Array.from({ length: 50 }, (_, n) => level(n))), L50: {} };
  expect(resolve('{"value":1}', { ...withValue({ $ref: "#/$defs/L0" }), $defs }).refusal).toBeNull();
});

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test.each([
  ["a quadratic pattern on a long text", { pattern: "^a*a{99999}b" }, "a".repeat(290_000)],
  ["unique items in a long list", { uniqueItems: true }, [...times(30_000, (n) => [n]), [29_999]]],
  [
    "many branches for many items",
    { items: { anyOf: times(4000, (n) => ({ const: n + 1 })) } },
    times(50_000, () => 0),
  ],
  ["a long enum that every fault would quote", { items: { enum: times(9000, (n) => `v${n}`) } }, times(9000, () => 0)],
])("%s is left for the server to judge", (_what, schema, value) => {
  expect(resolve(JSON.stringify({ value }), withValue(schema)).refusal).toBeNull();
});

test("a long text does not keep the other arguments from being checked", () => {
  const schema = { properties: { body: { pattern: "^[a-z]+$" }, tags: { type: "array" } } };
  expect(resolve(JSON.stringify({ body: "a".repeat(250_000), tags: 1 }), schema).refusal).toContain("tags: ");
});

test("a property that only a condition allows is not refused", () => {
  // biome-ignore lint/suspicious/noThenProperty: it is the keyword of JSON Schema
  const schema = { if: {}, then: withValue({}), unevaluatedProperties: false };
  expect(resolve('{"value":1}', schema).refusal).toBeNull();
});

test("a recursive schema is applied at every depth, unless its branches multiply", () => {
  const nested = (depth) => `${'{"value":'.repeat(depth)}1${"}".repeat(depth)}`;
  const node = withValue({ $ref: "#" });
  expect(resolve(nested(3), node).refusal).toContain("value/value/value: ");
  expect(resolve(nested(60), { anyOf: [node, node] }).refusal).toBeNull();
});

test("a parameter may be named like a member of every object", () => {
  const schema = { type: "object", properties: { constructor: { type: "string" }, toString: { type: "string" } } };
  expect(resolve("{}", schema).refusal).toBeNull();
  expect(Object.keys(resolve('{"__proto__":1}', schema).call.arguments)).toEqual(["__proto__"]);
});
