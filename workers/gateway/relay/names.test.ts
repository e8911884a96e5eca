import * as fc from "fast-check";
import { expect, test } from "vitest";
import { aliasTools, LEGAL_TOOL_NAME } from "../../models/aliases.ts";
import {
  qualifyApp,
  qualifyLink,
  qualifyName,
  qualifyTasks,
  qualifyUri,
  unqualifyName,
  unqualifyTasks,
  unqualifyUri,
} from "./names.ts";

const RUNS = { seed: 18, numRuns: 1000 };

const slug = fc.stringMatching(/^[a-z0-9-]{2,24}$/);
/** Any text, and often one made of the very separators that the renaming uses. */
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom("_", "__", "/", "ui://", "mcp://", "a-1", "{x}", "%2F", "?", "#", "\n", "날씨") }),
);

test("any name and any URI comes back with its server", () => {
  fc.assert(
    fc.property(slug, text, (slug, own) => {
      expect(unqualifyName(qualifyName(slug, own))).toEqual({ slug, own });
      expect(unqualifyUri(qualifyUri(slug, own))).toEqual({ slug, own });
    }),
    RUNS,
  );
});

test("each tool's alias is legal, is its alone, and leads to its server", () => {
  const server = fc.record({ slug, names: fc.uniqueArray(text, { maxLength: 6 }) });
  fc.assert(
    fc.property(fc.uniqueArray(server, { selector: ({ slug }) => slug, maxLength: 4 }), (servers) => {
      const offered = servers.map(({ slug, names }) => names.map((name) => ({ server: slug, tool: { name } })));
      // The gateway makes one server's aliases without reading the others.
      const aliases = new Map(offered.flatMap((tools) => [...aliasTools(tools)]));
      expect([...aliases.values()]).toEqual(offered.flat());
      for (const [alias, { server }] of aliases) {
        expect([LEGAL_TOOL_NAME.test(alias), unqualifyName(alias)?.slug]).toEqual([true, server]);
      }
    }),
    RUNS,
  );
});

test("a template that is filled in after its renaming gives the renamed URI", () => {
  fc.assert(
    fc.property(slug, fc.constantFrom("ui://", "note://", "https://a.test/"), text, (slug, start, value) => {
      const filled = qualifyUri(slug, `${start}{id}`).replace("{id}", () => value);
      expect(unqualifyUri(filled)).toEqual({ slug, own: start + value });
    }),
    RUNS,
  );
});

test("a task's id comes back from every place in a message", () => {
  fc.assert(
    fc.property(slug, text, (slug, taskId) => {
      const message = { taskId, task: { taskId }, _meta: { "io.modelcontextprotocol/related-task": { taskId } } };
      const renamed = qualifyTasks(slug, message);
      expect(JSON.stringify(renamed).split(`"taskId":"${slug}__`).length).toBeGreaterThanOrEqual(4);
      expect(unqualifyTasks(renamed)).toEqual(message);
    }),
    RUNS,
  );
});

test("the names are those that the manual gives", () => {
  expect([
    qualifyName("notes", "daily"),
    qualifyUri("notes", "file:///a.txt"),
    qualifyUri("notes", "ui://card/a.html"),
  ]).toEqual(["notes__daily", "mcp://notes/file:///a.txt", "ui://notes/card/a.html"]);
  const blocks = [
    { type: "resource_link", uri: "note://a" },
    { type: "resource_link", uri: "HTTPS://a.test/" },
    { type: "resource", resource: { uri: "note://a" } },
  ];
  expect(blocks.map((block) => qualifyLink("notes", block))).toEqual([
    { ...blocks[0], uri: "mcp://notes/note://a" },
    ...blocks.slice(1),
  ]);
  expect(qualifyApp("notes", { ui: { resourceUri: "ui://a" }, "ui/resourceUri": "ui://a", other: "note://a" })).toEqual(
    {
      ui: { resourceUri: "ui://notes/a" },
      "ui/resourceUri": "ui://notes/a",
      other: "note://a",
    },
  );
});
