import { expect, test } from "vitest";
import { SCHEMA } from "../../test/fixtures/digits-server.js";
import { openScriptedModel, PROVIDER_NAMES } from "../../test/fixtures/providers.ts";
import { parseExactly, sampleJson } from "../../test/support/digits.ts";
import { askModel, offeredTool, recordsOf, userMessage } from "../../test/support/model-requests.ts";
import { openModel } from "./open.ts";
import { convertToolResult } from "./prompt/results.ts";
import { findValidationErrors } from "./schemas/validate.ts";

const tools = [offeredTool("db", { name: "fetch_row", description: "Fetches a row", inputSchema: SCHEMA })];
const inString = (json: string) => JSON.stringify(json).slice(1, -1);

test.each(PROVIDER_NAMES)("%s: digits last from a schema to a call, and back with its result", async (provider) => {
  const [input, output] = [JSON.stringify(sampleJson(1)), sampleJson(2)];
  const { model, requests } = await openScriptedModel(provider, (_request, index) =>
    index === 0 ? { calls: [{ name: "db__fetch_row", arguments: input }] } : "Done.",
  );
  const answer = await askModel(model, { tools });
  expect(JSON.stringify(answer.calls[0].arguments)).toBe(input);
  expect(answer.refusals).toEqual({});
  for (const part of ['"maximum":9223372036854775807', "[9007199254740993,9007199254740995]", '"default":1.10']) {
    expect(requests[0].bodyText).toContain(part);
  }

  const messages = [userMessage("Hello"), ...recordsOf(model, answer, "A row", { structuredContent: output })];
  expect((await askModel(model, { tools, messages })).text).toBe("Done.");
  expect(requests[1].bodyText).toContain(["anthropic", "google"].includes(provider) ? input : inString(input));
  expect(requests[1].results[0]).toContain(JSON.stringify(output));
});

test("arguments that a Chat Completions server sends as an object keep their digits", async () => {
  const input = sampleJson(3);
  const call = { index: 0, id: "a", function: { name: "db__fetch_row", arguments: input } };
  const events = [{ choices: [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }] }];
  const { model } = await openScriptedModel("compatible", () => ({ events }));
  expect(JSON.stringify((await askModel(model, { tools })).calls[0].arguments)).toBe(JSON.stringify(input));
});

test.each([
  ["fetch row with id=9007199254740993", '"id":9007199254740993'],
  ["fetch row 9007199254740995", '"row":9007199254740995'],
  ['fetch row {"price": 0.1234567890123456789}', '"price":0.1234567890123456789'],
])("the offline model keeps the digits of: %s", async (text, expected) => {
  const model = await openModel({ id: "offline", allowLocal: false });
  const answer = await askModel(model, { tools, messages: [userMessage(text)] });
  expect(JSON.stringify(answer.calls[0].arguments)).toContain(expected);
  const structuredContent = parseExactly('{"found":{"id":9007199254740997}}');
  const messages = [userMessage(text), ...recordsOf(model, answer, "", { structuredContent })];
  expect((await askModel(model, { tools, messages })).text).toContain("id: 9007199254740997");
});

test("a model gets structured content unless a text has the same values", () => {
  const textFor = (text: string) =>
    convertToolResult({ content: [{ type: "text", text }], structuredContent: parseExactly("[1.0,9007199254740993]") })
      .text;
  expect(textFor("[1, 9007199254740993]")).toBe("[1, 9007199254740993]");
  expect(textFor("[1, 9007199254740992]")).toContain("9007199254740993");
});

const errorsOf = (schema: string, value: string) =>
  findValidationErrors(parseExactly(`{"properties":{"n":${schema}}}`), parseExactly(`{"n":${value}}`));

test.each([
  ['{"type":"integer"}', ["1.0", "-0", "12345678901234567890123", "1e400"], ["1.10", '"1"']],
  ['{"type":"object"}', ["{}"], ["1.0"]],
  ['{"minimum":1.0,"maximum":9223372036854775807}', ["1", "9223372036854775807"], ["0.50", "1e19", "1e400"]],
  ['{"exclusiveMaximum":9223372036854775808}', ["9223372036854775807"], ["1e19"]],
  ['{"exclusiveMinimum":0.0}', ["1e-400", "0.10"], ["0", "-0", "-1.0"]],
  ['{"enum":[1.0,9007199254740993]}', ["1", "1.00", "9007199254740993"], ["2.0", "9007199254740999"]],
  ['{"const":{"a":[2.0]}}', ['{"a":[2]}'], ['{"a":[3.0]}']],
  ['{"multipleOf":3.0}', ["6.0", "9007199254740993"], ["7.0"]],
  ['{"uniqueItems":true}', ["[9007199254740992,9007199254740993]"], ["[1,1.0]"]],
  ['{"maxLength":2.0}', ['"ab"'], ['"abc"']],
])("the schema %s takes %j, and refuses %j", (schema, valid, invalid) => {
  expect([...valid, ...invalid].filter((value) => errorsOf(schema, value).length === 0)).toEqual(valid);
});

test("a validation error quotes no rounded number", () => {
  const errors = [...errorsOf('{"enum":[9007199254740993]}', "5"), ...errorsOf('{"maximum":9}', "9007199254740993")];
  expect(errors.map(({ error }) => error)).toEqual([
    `The value does not fit the schema's "enum".`,
    `The value does not fit the schema's "maximum".`,
  ]);
});
