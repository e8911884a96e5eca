import * as fc from "fast-check";
import { expect, test } from "vitest";
import { offeredTool } from "../../test/support/model-requests.ts";
import { aliasOf, aliasTools } from "./aliases.ts";

const slug = fc.oneof(fc.constantFrom("ab", "1password", "-x"), fc.stringMatching(/^[a-z0-9-]{2,24}$/));
const name = fc.oneof(
  fc.constantFrom("a.b", "a/b", "a_b", "__proto__", "날씨", "시간", ""),
  fc.string({ unit: "binary" }),
  fc.string().map((end) => "x".repeat(60) + end),
);
const tools = fc.uniqueArray(fc.tuple(slug, name), { selector: (pair) => JSON.stringify(pair), maxLength: 40 });

test("a legal name is the slug and the name", () => {
  expect([aliasOf("math", "add"), aliasOf("1password", "get-item")]).toEqual(["math__add", "_1password__get-item"]);
  expect(aliasOf("files", "fs.read")).toMatch(/^files__fs_read_[0-9a-f]{8}$/);
});

test("aliases are legal, unique, lead back to their tool, and do not depend on the other tools", () => {
  const property = fc.property(tools, (pairs) => {
    const all = pairs.map(([server, name]) => offeredTool(server, { name }));
    const aliased = aliasTools(all);
    expect([...aliased.values()]).toEqual(all);
    for (const [alias, { server, tool }] of aliased) {
      expect(alias).toMatch(/^[A-Za-z_][A-Za-z0-9_-]{0,63}$/);
      expect(alias).toBe(aliasOf(server, tool.name));
    }
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a tool named like another's alias keeps its name, in either order", () => {
  const dotted = offeredTool("ab", { name: "a.b" });
  const lookalike = offeredTool("ab", { name: aliasOf("ab", "a.b").slice("ab__".length) });
  const aliased = aliasTools([dotted, lookalike]);
  expect(aliased.size).toBe(2);
  expect(aliased.get(aliasOf("ab", "a.b"))).toBe(lookalike);
  expect(aliasTools([lookalike, dotted])).toEqual(aliased);
});
