import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ToolResult } from "../../contract/protocol/mcp.ts";
import { toToolResult } from "./results.ts";

const tool = { name: "t", inputSchema: {} };
const text = (words) => ({ type: "text", text: words });

test.each([
  ["no content", { structuredContent: { a: null } }, { content: [], structuredContent: { a: null } }],
  ["null fields", { content: null, structuredContent: null, isError: null }, { content: [] }],
  ["a bare string", { content: "Hello" }, { content: [text("Hello")] }],
  ["one block and no list", { content: text("Hello") }, { content: [text("Hello")] }],
  ["the field of before 2024-11-05", { toolResult: 5 }, { content: [text("5")] }],
  ["an unknown kind", { content: [{ type: "video" }] }, { content: [text('{"type":"video"}')] }],
  ["text that is not a string", { content: [text(5)] }, { content: [text('{"type":"text","text":5}')] }],
  [
    "a null in a resource",
    { content: [{ type: "resource", resource: { uri: "a:b", text: "A", blob: null } }] },
    { content: [{ type: "resource", resource: { uri: "a:b", text: "A" } }] },
  ],
])("a result with %s is read", (_name, raw, expected) => {
  expect(toToolResult(raw, tool)).toEqual({ isError: false, ...expected });
});

test("blocks beyond a thousand become one text", () => {
  const { content } = toToolResult({ content: Array(1002).fill("a") }, tool);
  expect([content.length, content.at(-1)]).toEqual([1001, text('["a","a"]')]);
});

const outputSchema = {
  type: "object",
  required: ["rows"],
  properties: { rows: { type: "array", items: { type: ["integer", "null"] } } },
};

test.each([
  [{ rows: [1, null] }, undefined],
  [{ rows: [1, "2"] }, "structuredContent.rows[1] is string, not integer or null"],
  [{}, "structuredContent.rows is missing"],
  [undefined, "structuredContent is missing"],
])("the structured result %j is kept, with the warning %s", (structuredContent, fault) => {
  expect(toToolResult({ content: [], structuredContent }, { ...tool, outputSchema })).toEqual({
    isError: false,
    content: [],
    structuredContent,
    warning: fault && `The result does not fit the tool's outputSchema: ${fault}.`,
    ...(fault && { reason: expect.stringMatching(/^output_/), values: expect.any(Object) }),
  });
});

test("any result and any output schema give a valid result", async () => {
  const json = fc.jsonValue({ maxDepth: 3 });
  const type = fc.constantFrom("text", "image", "audio", "resource", "resource_link", "object");
  const block = fc.record(
    { type, text: json, data: json, mimeType: json, resource: json, uri: json, name: json },
    { requiredKeys: [] },
  );
  const raw = fc.record({ content: fc.oneof(json, fc.array(block)), structuredContent: json, isError: json });
  const schema = fc.record({ type: fc.oneof(type, json), required: json, properties: json, items: json });
  await fc.assert(
    fc.property(
      raw,
      schema,
      (sent, outputSchema) => ToolResult.safeParse(toToolResult(sent, { ...tool, outputSchema })).success,
    ),
    { seed: 1, numRuns: 200 },
  );
});
