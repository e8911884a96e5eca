import { expect, test } from "vitest";
import { expandTemplate, variablesOf } from "./uri-template.ts";

const VALUES = { word: "a b", path: "docs/한.md", x: "1", y: "2", escaped: "50%25" };

test.each([
  ["n://{word}", "n://a%20b"],
  ["n://{path}", "n://docs%2F%ED%95%9C.md"],
  ["n://{+path}", "n://docs/%ED%95%9C.md"],
  ["n://{path*}", "n://docs/%ED%95%9C.md"],
  ["n://{+escaped}", "n://50%25"],
  ["n://a{/x,y}{.x}{;y}{#word}", "n://a/1/2.1;y=2#a%20b"],
  ["n://a{?x,unset,word}{&y}", "n://a?x=1&word=a%20b&y=2"],
  ["n://a{?unset}{/constructor}", "n://a"],
  ["n://{path:4}/{x,y}", "n://docs/1,2"],
  ["n://{unclosed", "n://{unclosed"],
])("%s gives %s", (template, uri) => {
  expect(expandTemplate(template, VALUES)).toBe(uri);
});

test("a variable is listed once, and is required unless the URI can do without it", () => {
  expect(variablesOf("n://{id}/{+path}{/id}{?q,page:3}")).toEqual([
    { name: "id", required: true },
    { name: "path", required: true },
    { name: "q", required: false },
    { name: "page", required: false },
  ]);
});
