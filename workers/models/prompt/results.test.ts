import { expect, test } from "vitest";
import { convertToolResult, textWithTruncationNote, truncateBody } from "./results.ts";

const text = (words) => ({ type: "text", text: words });
const convert = (content, more = {}) =>
  convertToolResult({ type: "tool_result", callId: "c", isError: false, durationMs: 1, content, ...more });

test.each([
  ["only there", [], { a: 1, b: 2 }, '{"a":1,"b":2}'],
  ["also in the text, laid out otherwise", [text('{ "b": 2, "a": 1 }')], { a: 1, b: 2 }, '{ "b": 2, "a": 1 }'],
  ["the text wrapped in an object", [text("sunny")], { result: "sunny" }, "sunny"],
  ["beside a summary", [text("Found 1")], { ids: [7] }, 'Found 1\n{"ids":[7]}'],
])("structured content that is %s is given once", (_where, content, structuredContent, expected) => {
  expect(textWithTruncationNote(convert(content, { structuredContent }))).toBe(expected);
});

test("a long result is cut between characters, with one note however often it is cut", () => {
  const long = convert([text(`a${"😀".repeat(1_500_000)}`)]);
  expect(textWithTruncationNote(long)).toMatch(
    /^a(😀){15999}\n\n\[Truncated: these are the first 31999 characters of 3000001\./u,
  );
  expect(textWithTruncationNote(truncateBody(long, 4))).toMatch(
    /^a😀\n\n\[Truncated: these are the first 3 characters of 3000001[^[]*$/u,
  );
  expect(textWithTruncationNote(convert([text("x".repeat(32_000))]))).toHaveLength(32_000);
});

test("resources and audio become text, and no base64 is among it", () => {
  const { text: converted, images } = convert([
    { type: "resource", resource: { uri: "file:///a.txt", text: "Inside" } },
    { type: "resource", resource: { uri: "file:///b.png", mimeType: "image/png", blob: "QkxPQg" } },
    { type: "resource_link", uri: "file:///c.csv", name: "Sales" },
    { type: "audio", mimeType: "audio/wav", data: "QkxPQg" },
  ]);
  expect(converted).toMatch(/a\.txt\]\nInside\n.*b\.png.*\n.*Sales.*c\.csv\]\n.*audio\/wav/);
  expect(converted).not.toContain("QkxPQg");
  expect(images).toEqual([{ data: "QkxPQg" }]);
});

test("the model is told of arguments that the user edited", () => {
  expect(convert([text("5")], { editedArguments: { a: 4 } }).text).toMatch(/changed the arguments.*\{"a":4\}\]\n5$/);
});
