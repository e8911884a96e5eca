import { expect, test } from "vitest";
import { createTestClient, textOf } from "../../test/fixtures/mcp-client.ts";
import { inspect } from "../mcp/inspection/inspect.ts";
import { fetchSample } from "./fetch.ts";
import { SAMPLES } from "./listings.ts";

function endpointOf(slug, headers = SAMPLES.find((sample) => sample.slug === slug).credentials) {
  return { url: `https://madang.example/samples/${slug}/mcp`, fetch: fetchSample, headers };
}

test.each([
  ["animations", "2026-07-28", ["ListAnimation", "RecommendAnimation"]],
  ["calculator", "2025-11-25", ["calculate"]],
  ["weather", "2026-07-28", ["get_weather"]],
])("%s speaks %s and has only read-only tools", async (slug, version, names) => {
  const { protocol, tools } = await inspect(endpointOf(slug));
  expect(protocol.version).toBe(version);
  expect(tools.map((tool) => [tool.name, tool.annotations.readOnlyHint])).toEqual(names.map((name) => [name, true]));
});

test.each([
  [{ op: "multiply", a: 128, b: 7 }, "128 × 7 = 896", false],
  [{ op: "add", a: 0.1, b: 0.2 }, "0.1 + 0.2 = 0.3", false],
  [{ op: "subtract", a: 2, b: 5 }, "2 − 5 = -3", false],
  [{ op: "divide", a: 1, b: 0 }, "Cannot divide by zero.", true],
  [{ op: "multiply", a: 1e308, b: 10 }, "The result is too large.", true],
  [{ op: "power", a: 2, b: 3 }, "op", true],
])("the calculator answers %o", async (args, text, isError) => {
  const outcome = await createTestClient(endpointOf("calculator")).call("calculate", args);
  expect(textOf(outcome)).toContain(text);
  expect(outcome.result.isError).toBe(isError);
});

test("animations are listed whole or by genre, and the recommended one is among them", async () => {
  const { call } = createTestClient(endpointOf("animations"));
  const all = textOf(await call("ListAnimation")).split("\n");
  const fantasy = textOf(await call("ListAnimation", { genre: "fantasy" })).split("\n");
  expect(fantasy).toEqual(all.filter((line) => line.endsWith("fantasy")));
  expect(all).toContain(textOf(await call("RecommendAnimation")));
});

test("the weather needs its key, and says that it is made up", async () => {
  const keyless = await inspect(endpointOf("weather", {}));
  expect(keyless.auth).toMatchObject({ type: "header", headers: [{ name: "X-API-Key" }] });
  expect((await inspect(endpointOf("weather", { "X-API-Key": "wrong" }))).problem.code).toBe("auth_rejected");
  const { call } = createTestClient(endpointOf("weather"));
  expect(textOf(await call("get_weather", { date: "2027-03-01" }))).toMatch(/^2027-03-01: .+°C\. Made-up/);
  expect((await call("get_weather", { date: "2027-02-30" })).result.isError).toBe(true);
});
