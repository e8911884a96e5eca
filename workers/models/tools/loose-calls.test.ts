import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openScriptedModel, PROVIDER_NAMES } from "../../../test/fixtures/providers.ts";
import { askModel, offeredTool } from "../../../test/support/model-requests.ts";
import { fitArguments } from "../schemas/fit.ts";
import { resolveToolCall } from "./calls.ts";
import { buildModelTools } from "./tool-definitions.ts";

const resolve = (offered, name, input = "{}") =>
  resolveToolCall({ name, input, cutOff: false }, buildModelTools(offered, {}, true).tools);
const resolveArguments = (inputSchema, input) =>
  resolve([offeredTool("notes", { name: "find", inputSchema })], "notes__find", input);
const objectOf = (properties, more = {}) => ({ type: "object", properties, ...more });
const [INTEGER, STRING, BOOLEAN, NULL] = ["integer", "string", "boolean", "null"].map((type) => ({ type }));
const listOf = (items) => ({ type: "array", items });
const tagged = (kind, n) => objectOf({ kind: { const: kind }, n });

test.each([
  [INTEGER, '"3"', "3", "repair_type"],
  [INTEGER, '"9007199254740993"', "9007199254740993", "repair_type"],
  [{ type: "number" }, '"1.10"', "1.10", "repair_type"],
  [BOOLEAN, '"False"', "false", "repair_type"],
  [listOf(STRING), JSON.stringify('["work","home"]'), '["work","home"]', "repair_type"],
  [listOf(objectOf({ n: INTEGER })), JSON.stringify('[{"n":"1"}]'), '[{"n":1}]', "repair_type"],
  [{ anyOf: [INTEGER, NULL] }, '"3"', "3", "repair_type"],
  [{ allOf: [{ $ref: "#/$defs/Count" }] }, '"3"', "3", "repair_type"],
  [{ enum: [1, 2] }, '"2"', "2", "repair_type"],
  [{ prefixItems: [STRING, INTEGER] }, '["1","2"]', '["1",2]', "repair_type"],
  [{ additionalProperties: INTEGER }, '{"a":"1"}', '{"a":1}', "repair_type"],
  [{ oneOf: [tagged("a", STRING), tagged("b", INTEGER)] }, '{"kind":"b","n":"1"}', '{"kind":"b","n":1}', "repair_type"],
  [objectOf({ a: STRING, b: { type: ["string", "null"] } }), '{"a":null,"b":null}', '{"b":null}', "repair_null"],
  [{ enum: ["celsius", "kelvin"] }, '"Celsius"', '"celsius"', "repair_choice"],
  [objectOf({ note_id: STRING }, { required: ["note_id"] }), '{"noteId":"1"}', '{"note_id":"1"}', "repair_key"],
])("for the schema %j, %s is read as %s", (schema, written, expected, reason) => {
  const input = `{"v":${written}}`;
  const { call, refusal } = resolveArguments(objectOf({ v: schema }, { $defs: { Count: INTEGER } }), input);
  expect([JSON.stringify(call.arguments), refusal]).toEqual([`{"v":${expected}}`, null]);
  expect([call.repairs[0].reason, call.original]).toEqual([reason, { name: "notes__find", arguments: input }]);
});

test.each([
  [INTEGER, "3.5"],
  [INTEGER, "007"],
  [INTEGER, "1,000"],
  [INTEGER, ""],
  [{ type: "integer", maximum: 2 }, "3"],
  [BOOLEAN, "1"],
  [STRING, 7],
  [listOf(STRING), "work, home"],
  [listOf(STRING), [null]],
  [listOf({}), "[".repeat(70) + "]".repeat(70)],
  [{ enum: ["MB", "Mb"] }, "mb"],
  [{ enum: ["TRUE", true] }, "true"],
  [objectOf({ a: STRING }, { required: ["a"] }), { a: null }],
  [objectOf({ a_b: STRING }, { required: ["a_b"] }), { aB: "1", "a-b": "2" }],
])("for the schema %j, %j has no one reading and is refused as it came", (schema, v) => {
  const { call, refusal } = resolveArguments(objectOf({ v: schema }), JSON.stringify({ v }));
  expect([call.arguments, call.repairs, refusal]).toEqual([{ v }, undefined, expect.stringContaining("do not fit")]);
});

test("a schema whose references multiply is not fitted to", () => {
  const twice = (n) => ({ anyOf: [1, 2].map(() => ({ $ref: `#/$defs/L${n + 1}` })) });
  const $defs = { ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`L${n}`, twice(n)])), L30: INTEGER };
  const schema = objectOf({ v: { $ref: "#/$defs/L0" } }, { $defs });
  expect(fitArguments(schema, { v: "1" })).toEqual({ fitted: { v: "1" }, repairs: [] });
});

test.each([
  ['```json\n{"a":"x"}\n```', { a: "x" }],
  ['{"a":[",]",],}', { a: [",]"] }],
  ['{"a":"one\ntwo"}', { a: "one\ntwo" }],
  [JSON.stringify('{"a":1}'), { a: 1 }],
])("the malformed arguments %j are read, as a repair", (input, values) => {
  expect(resolveArguments({}, input)).toMatchObject({
    call: { arguments: values, repairs: [{ reason: "repair_json" }] },
    refusal: null,
  });
});

test("valid arguments are never changed, and their loose spelling is fitted back to them", () => {
  const leaf = (schema, valid, loosen = JSON.stringify) =>
    valid.map((value) => ({ schema, value, loose: loosen(value) }));
  const texts = fc.oneof(fc.string(), fc.json({ maxDepth: 1 }), fc.constantFrom("3", "True", "null"));
  const same = (value) => value;
  const { object } = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      leaf(INTEGER, fc.integer()),
      leaf(BOOLEAN, fc.boolean()),
      leaf(STRING, texts, same),
      leaf({}, fc.oneof(texts, fc.constant(null)), same),
      leaf({ anyOf: [INTEGER, STRING, NULL] }, fc.oneof(texts, fc.integer(), fc.constant(null)), same),
      tie("any").map(({ schema, value, loose }) => ({
        schema: listOf(schema),
        value: [value],
        loose: JSON.stringify([loose]),
      })),
      tie("object"),
    ),
    object: fc.tuple(tie("any"), tie("any")).map(([a, b]) => ({
      schema: objectOf({ a: a.schema, b: b.schema, unused: STRING }, { required: ["a"] }),
      value: { a: a.value, b: b.value },
      loose: { a: a.loose, b: b.loose, unused: null },
    })),
  }));
  const property = fc.property(object, ({ schema, value, loose }) => {
    expect(fitArguments(schema, value)).toEqual({ fitted: value, repairs: [] });
    const clean = resolveArguments(schema, JSON.stringify(value));
    expect([clean.call.arguments, clean.call.repairs, clean.refusal]).toEqual([value, undefined, null]);
    const repaired = resolveArguments(schema, JSON.stringify(loose));
    expect([repaired.call.arguments, repaired.refusal]).toEqual([value, null]);
  });
  return fc.assert(property, { seed: 1, numRuns: 200 });
});

const NAMED = [
  "notes/find-note",
  "notes/list",
  "mail/list",
  "notes/add_tag",
  "notes/add-tag",
  "crm/files_delete",
  "notes/날씨",
].map((path) => offeredTool(path.split("/")[0], { name: path.split("/")[1] }));

test.each([
  ["notes__find_note", "find-note"],
  ["notes__findNote", "find-note"],
  ["find_note", "find-note"],
  ["notes.find-note", "find-note"],
  ["functions.notes__list", "list"],
  ["notes__add-tag<|channel|>commentary", "add-tag"],
  ["notes__날씨", "날씨"],
])("the name %s fits only %s", (name, tool) => {
  expect(resolve(NAMED, name)).toMatchObject({
    call: { server: "notes", tool, repairs: [{ reason: "repair_name" }], original: { name } },
    refusal: null,
  });
});

test.each(["list", "notes__addTag", "mail__find-note", "files__delete", "notes__find", "<|channel|>", ""])(
  "the name %j fits no tool or several, and is refused",
  (name) => expect(resolve(NAMED, name).refusal).toContain("no tool named"),
);

test.each(PROVIDER_NAMES)("a loose call from %s is repaired, and the trace has what was sent", async (provider) => {
  const sent = { name: "math__Add", arguments: { a: "1", b: 2 } };
  const { model } = await openScriptedModel(provider, () => ({ calls: [sent] }));
  const { calls, refusals, exchanges } = await askModel(model);
  expect([calls, refusals]).toEqual([[expect.objectContaining({ tool: "add", arguments: { a: 1, b: 2 } })], {}]);
  expect(exchanges[0].repairs.map(({ reason }) => reason)).toEqual(["repair_name", "repair_type"]);
  expect(JSON.parse(exchanges[0].response.body).toolCalls).toMatchObject([{ ...sent, arguments: '{"a":"1","b":2}' }]);
});

const CALL = '{"name": "math__add", "arguments": {"a": 1, "b": 2}}';

test.each([
  [{ text: `Let me see.\n<tool_call>\n${CALL}\n</tool_call>` }, true],
  [{ text: `[TOOL_CALLS][${CALL}]` }, true],
  [{ text: "<function=math__add><parameter=a>1</parameter></function>" }, true],
  [{ text: `\`\`\`json\n${CALL}\n\`\`\`` }, true],
  [{ reasoning: `<tool_call>${CALL}</tool_call>` }, true],
  [{ text: "Qwen calls math__add inside `<tool_call>` tags." }, false],
  [{ text: '{"name": "Kim", "parameters": []}' }, false],
  [{ text: `<tool_call>${CALL}</tool_call>`, calls: [{ name: "math__add", arguments: { a: 1, b: 2 } }] }, false],
])("whether the answer %j is a call written as text: %s", async (answer, isCall) => {
  const { model } = await openScriptedModel("compatible", () => answer);
  const { notices, calls } = await askModel(model);
  expect(notices).toMatchObject(
    isCall ? [{ reason: "call_written_as_text", message: expect.stringContaining("--jinja") }] : [],
  );
  expect(calls).toHaveLength(answer.calls?.length ?? 0);
});
