import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createMask, maskHeaders, maskJson } from "./mask.ts";

test.each(["Bearer a/b+c&d1", "a/b+c&d1", "a\\/b+c&d1", "a/b+c\\u0026d1", "a/b\\u002Bc\\u0026d1", "a%2Fb%2Bc%26d1"])(
  "a token is masked when written as %s",
  (spelling) => expect(createMask(["Bearer a/b+c&d1"])(`<${spelling}>`)).toBe("<[masked]>"),
);

test("a missing or very short secret masks no text", () => {
  expect(createMask([undefined, "", "kr"])("kr and more")).toBe("kr and more");
});

test("a secret that contains another is masked whole", () => {
  expect(createMask(["abcdef", "abcdef-123"])("abcdef-123")).toBe("[masked]");
});

test("headers are masked by name and by value", () => {
  const headers = new Headers({ "set-cookie": "a", "x-team": "kr", "x-echo": "saw abcdef", accept: "*/*" });
  expect(maskHeaders(headers, createMask(["abcdef"]), ["X-Team"])).toEqual({
    "set-cookie": "[masked]",
    "x-team": "[masked]",
    "x-echo": "saw [masked]",
    accept: "*/*",
  });
});

test("parsed JSON is masked in strings and keys, and keeps its shape", () => {
  const masked = maskJson({ 1234567: ["x1234567", 1, null] }, createMask(["1234567"]));
  expect(masked).toEqual({ "[masked]": ["x[masked]", 1, null] });
});

test("a secret of digits is masked as a number too", () => {
  expect(maskJson({ pin: 123456, count: 12345 }, createMask(["123456"]))).toEqual({ pin: "[masked]", count: 12345 });
});

test("an option word masks no text, and any other word does", () => {
  expect(createMask(["disabled", "europe"])("disabled in europe")).toBe("disabled in [masked]");
});

test("no secret survives in JSON, or in JSON inside JSON", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      const secret = `${before}MARKER${after}`;
      const once = JSON.stringify({ secret });
      return !createMask([secret])(`${secret} ${once} ${JSON.stringify(once)}`).includes("MARKER");
    }),
    { seed: 1 },
  );
});
