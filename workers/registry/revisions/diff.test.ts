import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffSnapshots } from "./diff.ts";
import { hashSnapshot } from "./snapshots.ts";

const tool = (name, fields = {}) => ({ name, inputSchema: { type: "object" }, ...fields });
const snapshot = (fields = {}) => ({
  ...{ url: "https://example.com/mcp", auth: { type: "none" }, name: "Name", description: "", category: null },
  ...{ tags: [], starters: [], iconUrl: null, instructions: null, tools: [tool("a"), tool("b")] },
  ...fields,
});
const textOf = ({ parts }, without) => parts.flatMap(({ kind, text }) => (kind === without ? [] : text)).join("");

test("the order of tools and keys is no change", async () => {
  const reordered = snapshot({ tools: [{ inputSchema: { type: "object" }, name: "b" }, tool("a")] });
  expect(diffSnapshots(snapshot(), reordered)).toEqual({
    fields: [],
    tools: [],
    prompts: [],
    resourceTemplates: [],
    apps: [],
  });
  expect(await hashSnapshot(reordered)).toEqual(await hashSnapshot(snapshot()));
});

test.each([
  ["a moved URL", { url: "https://example.org/mcp" }, ["url"]],
  ["new auth", { auth: { type: "oauth" } }, ["auth"]],
  ["new instructions", { instructions: "Obey" }, ["instructions"]],
  ["a second tool under a known name", { tools: [tool("a"), tool("b"), tool("b")] }, ["b added"]],
  ["a tool named __proto__", { tools: [tool("a"), tool("__proto__")] }, ["__proto__ added", "b removed"]],
  [
    "a field that Madang does not know",
    { tools: [tool("a"), tool("b", JSON.parse('{"__proto__":1}'))] },
    ["b changed"],
  ],
])("%s changes the hash and shows in the diff", async (_, fields, changes) => {
  const diff = diffSnapshots(snapshot(), snapshot(fields));
  const shown = [
    ...diff.fields.map(({ field }) => field),
    ...diff.tools.map(({ name, change }) => `${name} ${change}`),
  ];
  expect(shown).toEqual(changes);
  expect((await hashSnapshot(snapshot(fields))).hash).not.toBe((await hashSnapshot(snapshot())).hash);
});

test("a schema is compared by line", () => {
  const withHint = (readOnlyHint) => snapshot({ tools: [tool("a", { annotations: { title: "A", readOnlyHint } })] });
  expect(diffSnapshots(withHint(false), withHint(true)).tools[0].fields[0].parts).toEqual([
    { kind: "same", text: "{\n" },
    { kind: "removed", text: '  "readOnlyHint": false,\n' },
    { kind: "added", text: '  "readOnlyHint": true,\n' },
    { kind: "same", text: '  "title": "A"\n}\n' },
  ]);
});

test("the parts join to both texts, however far apart they are", () => {
  const words = fc.array(fc.constantFrom("a", "날씨", " ", "\n", "\u200b", "😀", "."), { maxLength: 600, size: "max" });
  const prose = words.map((list) => list.join(""));
  const property = fc.property(prose, prose, (before, after) => {
    fc.pre(before !== after);
    const [field] = diffSnapshots(snapshot({ description: before }), snapshot({ description: after })).fields;
    expect([textOf(field, "added"), textOf(field, "removed")]).toEqual([before, after]);
  });
  return fc.assert(property, { seed: 1, numRuns: 50 });
});
