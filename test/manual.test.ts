import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { API_ROUTES } from "../workers/contract/routes/index.ts";
import { ROOT } from "./support/command.ts";

const PAGES = ["README.md", ...globSync("docs/**/*.md", { cwd: ROOT })];
const FOLDERS = [".ci", "cli", "docs", "migrations", "scripts", "test", "web", "workers"];
const SOURCE_FILES = globSync("{cli,test,web,workers}/**/*.{ts,tsx}", { cwd: ROOT, exclude: ["**/node_modules"] });

const read = (page) => readFileSync(join(ROOT, page), "utf8");

function tokensOf(markdown, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  return tokensOf(read(page), "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(page, markdown = read(page)) {
  return tokensOf(markdown, "link", "image")
    .map(({ href }) => href)
    .filter((href) => {
      if (URL.canParse(href)) return false;
      const [path, anchor] = href.split("#");
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
}

/**
 * The paths in backticks that name nothing. A path from the repository's root must exist. A source file's name may
 * leave out its leading folders. A name such as `x.test.ts` is a pattern, and is not checked.
 */
function missingPaths(markdown) {
  return tokensOf(markdown, "codespan")
    .map(({ text }) => text)
    .filter((path) => {
      if (!/^[\w./-]+$/.test(path) || path.startsWith("x.")) return false;
      if (path.includes("/") && FOLDERS.includes(path.split("/")[0])) return !existsSync(join(ROOT, path));
      return (
        /\w\.tsx?$/.test(path) &&
        !existsSync(join(ROOT, path)) &&
        !SOURCE_FILES.some((file) => file.endsWith(`/${path}`))
      );
    });
}

test.each(PAGES)("every link and repository path in %s leads somewhere", (page) => {
  expect([...brokenLinks(page), ...missingPaths(read(page))]).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = tokensOf(read("README.md"), "link").map(({ href }) => href);
  expect(linked).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test("the API's page says where each group of routes is described", () => {
  const named = tokensOf(read("docs/api.md"), "codespan").map(({ text }) => text);
  const groups = new Set(Object.keys(API_ROUTES).map((route) => /\/[^/]+/.exec(route)[0]));
  expect([...groups].filter((group) => !named.includes(group))).toEqual(["/openapi.json"]);
});

test("a missing page, anchor, folder or file is noticed, also inside a table", () => {
  const markdown = `
| Good | Bad |
| --- | --- |
| [a](api.md#errors) [b](https://example.com/gone.md) | [c](gone.md) [d](api.md#gone) [e](#gone) |
| \`workers/contract/\` \`settings.ts\` | \`workers/gone/\` \`gone.ts\` |`;
  expect(brokenLinks("docs/chat.md", markdown)).toEqual(["gone.md", "api.md#gone", "#gone"]);
  expect(missingPaths(markdown)).toEqual(["workers/gone/", "gone.ts"]);
});
