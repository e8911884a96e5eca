import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { parseJson } from "../../workers/contract/json.ts";
import { toCasesFile } from "../../workers/evals/cases-file.ts";
import { readCasesFile } from "./cases-file.ts";

const folder = mkdtempSync(join(tmpdir(), "madang-cases-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer, name = "cases.yaml") {
  writeFileSync(join(folder, name), content);
  return readCasesFile(join(folder, name)).cases;
}

const ARGUMENTS = '{"city":"부산","id":9007199254740993,"price":1.10,"days":3,"exact":true,"country":"NO"}';
const JSON_TEXT = `[{"prompt":"부산 날씨","expected":{"type":"tool","tool":"now","arguments":${ARGUMENTS}}},{"prompt":"Hi","expected":{"type":"none"}}]`;
const YAML = `# The weather
- prompt: 부산 날씨 # in Korean
  expected:
    type: tool
    tool: now
    arguments: { city: 부산, id: 9007199254740993, price: 1.10, days: 3, exact: true, country: NO }
- prompt: |
    Hi
  expected: { type: none }
`;

test.each([
  ["YAML", YAML],
  ["YAML with a byte order mark and CRLF", `\ufeff---\n${YAML}`.replaceAll("\n", "\r\n")],
  ["YAML in UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
  ["YAML under a key", `cases:\n${YAML}`],
  [
    "YAML with comments that have no space",
    YAML.replace("tool: now", "tool: now #new").replace("# in Korean", "\n    #old"),
  ],
  ["JSON", JSON_TEXT, "cases.json"],
  ["JSON with tabs", JSON.stringify(parseJson(JSON_TEXT), null, "\t"), "cases.json"],
  ["JSON with a comment and a last comma", `// The weather\n${JSON_TEXT.replace(/\]$/, ",]")}`, "cases.json"],
  ["JSON without its extension", JSON_TEXT, "cases"],
])("%s gives the cases, with every digit", (_, content, name?) => {
  expect(JSON.stringify(read(content, name))).toBe(JSON_TEXT);
});

const second = (text: string) => `- prompt: One\n  expected: { type: any }\n${text}`;
const sending = (values: string) => second(`- prompt: Two\n  expected: { type: tool, tool: a, arguments: ${values} }`);

test.each([
  ["", "line 1: it has no list of cases"],
  [second("- prompt: Two"), "line 3: expected is missing."],
  [second("- promt: Two\n  expected: { type: any }"), 'line 3: a case has no field "promt"'],
  [second("- prompt: Two\n  expected: any"), "line 4: expected must be a mapping"],
  [second("- prompt: Two\n  expected:\n    type: some"), "line 5: expected.type must be tool, any or none."],
  [second("- prompt: Two\n  expected:\n    type: tool"), "line 5: expected.tool is missing."],
  [second("- prompt: Two\n  expected: { type: tool, tool: a }\n  arguments: {}"), 'line 5: a case has no field "arg'],
  [second("- prompt: 1.10\n  expected: { type: any }"), "line 3: prompt must be a text."],
  [second(`- prompt: ${"a".repeat(4001)}\n  expected: { type: any }`), "line 3: prompt is longer than 4000"],
  [second("  prompt: Two"), 'line 3: "prompt" is given twice.'],
  [second("- prompt: Note: milk"), 'Put a text that holds ": " in double quotes.'],
  [second("- prompt: Close issue #12\n  expected: { type: any }"), 'line 3: YAML takes "#12" for a comment.'],
  [second("- prompt: Say hi in #general\n  expected: { type: any }"), 'line 3: YAML takes "#general" for a comment.'],
  [`cases:\n${second("prompt: Two\nexpected: { type: any }")}`, 'line 4: "prompt" is not read beside "cases".'],
  [`repeats: 5\ncases:\n${YAML}`, 'line 1: "repeats" is not read beside "cases".'],
  [second("- prompt: Two\n\texpected: {}"), "line 4: it is not valid YAML"],
  [second("---\n- prompt: Two"), "line 3: it is not valid YAML: a second document"],
  [sending("{ city: }"), 'line 4: "city" has no value.'],
  [sending("{ city: Seoul, Korea }"), 'line 4: "Korea" has no value.'],
  [sending("{ zip: 01234 }"), "line 4: 01234 may be a text or a number."],
  [sending("{ city: “Busan” }"), "line 4: “Busan” is in curly quotes."],
  [sending("&a { self: *a }"), "nests or repeats too much"],
  [second("").repeat(201), "line 401: a run takes at most 200 cases."],
  [Buffer.from(second("- prompt: café"), "latin1"), "line 3: it is not UTF-8 text."],
  ['[\n{"prompt": “One”}]', "line 2: a name or a text is not in straight double quotes", "cases.json"],
  ['[\n{"prompt": "One",\n"expected": {"type": "all"}}]', "line 3: expected.type must be", "cases.json"],
])("a bad file is refused with its line and the cause (%#)", (content, message, name?) => {
  expect(() => read(content, name)).toThrow(message);
});

test("an exported file reads back as the same cases", async () => {
  const unit = fc.oneof(
    fc.constantFrom(...'"\\#: \n\u00a0\ufffd\u0085\x1b`'),
    fc.string({ unit: "binary", maxLength: 1 }),
  );
  const text = fc.string({ unit });
  const roundTrip = fc.asyncProperty(text, text, async (words, value) => {
    const expected = { type: "tool", tool: value, arguments: { [`a${words}`]: value, ...parseJson(ARGUMENTS) } };
    const cases = [{ prompt: `a${words}z`, expected }];
    expect(JSON.stringify(read((await Array.fromAsync(toCasesFile("a", cases))).join("")))).toBe(JSON.stringify(cases));
  });
  await fc.assert(roundTrip, { seed: 1 });
});
