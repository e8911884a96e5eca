import * as fc from "fast-check";
import { expect, it } from "vitest";
import { sameOriginPath, withSignInError } from "./return-to.ts";

const SITE = "https://market.example";

it.each([
  undefined,
  "",
  "chat",
  "https://other.example",
  "//other.example",
  "/\\other.example",
  "/\t/other.example",
  "/.//other.example",
])("reads %j as the home page", (returnTo) => expect(sameOriginPath(returnTo)).toBe("/"));

it("gives a path that stays on the site and fits in a header, whatever it is given", async () => {
  const piece = fc.constantFrom(
    "/",
    "\\",
    ".",
    "..",
    "%2e",
    "%2f",
    "\t",
    "\r\n",
    "@",
    ":",
    "?",
    "#",
    "other.example",
    "마당",
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const location = withSignInError(sameOriginPath(`/${pieces.join("")}`), { error: "access_denied" });
      expect(new URL(location, SITE).origin).toBe(SITE);
      expect(location).toMatch(/^[\x21-\x7e]+$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it("replaces the error of an earlier sign-in, and keeps the rest", () => {
  const page = "/chat?tab=a&error=token_failed&error_description=Earlier#end";
  expect(withSignInError(page, {})).toBe("/chat?tab=a#end");
  expect(withSignInError(page, { error: "access_denied" })).toBe("/chat?tab=a&error=access_denied#end");
});
