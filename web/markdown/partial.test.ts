import { Lexer } from "marked";
import { expect, test } from "vitest";
import { completePartialMarkdown } from "./partial.ts";

/** Returns the characters that a reader sees, without white space. */
function visibleText(tokens): string {
  return tokens
    .map((token) => {
      const children = token.tokens ?? token.items ?? (token.header && [token.header, ...token.rows].flat());
      return children ? visibleText(children) : (token.text ?? "");
    })
    .join("")
    .replace(/\s/g, "");
}

test("what a reader sees of a streamed answer only ever grows, and never shows a mark", () => {
  const answer = [
    "## Plan\n",
    "Some **bold words**, *slanted ones*, `some code` and [a link](https://example.com/a).",
    "- first\n- **second** 항목\n\n1. one\n2. two\n",
    "| City | High |\n|---|--:|\n| 서울 | 3 |\n",
    "```js\nconst a = b;\n```\n",
    "The end.",
  ].join("\n");
  let before = "";
  for (let length = 0; length <= answer.length; length++) {
    const now = visibleText(Lexer.lex(completePartialMarkdown(answer.slice(0, length))));
    expect(now.slice(0, before.length), answer.slice(0, length)).toBe(before);
    before = now;
  }
  expect(before).toBe(visibleText(Lexer.lex(answer)));
});

test("leaves arithmetic and the inside of a fence alone", () => {
  for (const text of ["128 * 7 is", "```\n**a | `b"]) expect(completePartialMarkdown(text)).toBe(text);
});
