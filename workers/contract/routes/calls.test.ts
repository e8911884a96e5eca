import { expect, test } from "vitest";
import { apiUrl } from "./calls.ts";

test("a path parameter cannot add a segment or a query to its URL", () => {
  expect(apiUrl("GET /servers/{slug}/revisions/{revision}", { params: { slug: "../me?a#한", revision: 2 } })).toBe(
    "/api/v1/servers/..%2Fme%3Fa%23%ED%95%9C/revisions/2",
  );
});

test("a query holds only the parameters that have a value", () => {
  expect(apiUrl("GET /servers", { query: { q: "a&b", category: "", sort: undefined, mine: true } })).toBe(
    "/api/v1/servers?q=a%26b&mine=true",
  );
});
