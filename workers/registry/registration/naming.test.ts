import * as fc from "fast-check";
import { expect, test } from "vitest";
import { NewServer } from "../../contract/market/servers.ts";
import { detectListing, siteName, slugCandidates, slugify } from "./naming.ts";

const anyText = fc.string({ unit: "binary", maxLength: 300, size: "max" });

test.each([
  ["My MCP Server", "my-mcp-server"],
  ["@scope/name_v2", "scope-name-v2"],
  ["날씨 Café", "nalssi-cafe"],
  ["한국 관광".normalize("NFD"), "hanguk-gwangwang"],
  ["Ｏ’Brien", "obrien"],
  ["twenty-three characters and more", "twenty-three-characters"],
  ["天気 🌦", ""],
])("%s becomes the slug '%s'", (name, slug) => {
  expect(slugify(name)).toBe(slug);
});

test("a name that gives no slug is skipped for the next", () => {
  expect(slugCandidates(["天気", "x", "tenki"]).slice(0, 2)).toEqual(["tenki", "tenki-2"]);
  expect(slugCandidates([])[0]).toBe("server");
});

test.each([
  ["https://mcp.notion.com/mcp", "notion"],
  ["https://tides.someone.workers.dev/", "tides"],
  ["http://localhost:3000/mcp", "localhost"],
  ["http://127.0.0.1:3000/mcp", ""],
  ["http://[::1]/mcp", ""],
])("the site of %s is '%s'", (url, name) => {
  expect(siteName(url)).toBe(name);
});

test("whatever a server calls itself, the detected listing is valid input", () => {
  const property = fc.property(anyText, anyText, anyText, (name, instructions, src) => {
    const listing = detectListing("https://example.com/mcp", { name, version: "", icons: [{ src }] }, instructions);
    for (const slug of slugCandidates([name])) {
      expect(NewServer.parse({ url: "", slug, ...listing }).slug).toBe(slug);
    }
  });
  return fc.assert(property, { seed: 1 });
});
