// The toolbox that every client is given, and what each must get from it.
import { expect } from "vitest";
import { type FixtureTool, STANDARD_TOOLS, textResult } from "../../fixtures/mcp-server.ts";
import { signUp, withToken } from "../../support/caller.ts";
import { expectSuccess, registerDraft } from "../../support/market.ts";

const annotations = { readOnlyHint: true };

/** Tools whose definitions or results a strict client would refuse if Madang passed them on as they are. */
const LOOSE_TOOLS: FixtureTool[] = [
  { name: "untyped", annotations, inputSchema: { properties: { tags: { type: "array" } } } },
  {
    name: "union",
    annotations,
    inputSchema: { anyOf: [{ properties: { id: { type: "integer" } } }, { properties: { url: { type: "string" } } }] },
  },
  {
    name: "forecast",
    annotations,
    inputSchema: { type: "object" },
    outputSchema: { type: "object", properties: { day: { type: "string", format: "date" } }, required: ["day"] },
    run: () => textResult('{"day":"tomorrow"}'),
  },
];

const CASES = [
  { name: "plain__echo", arguments: { text: "마당 😀" }, gives: "마당 😀" },
  { name: "plain__fail", arguments: {}, gives: "It failed." },
  { name: "plain__count", arguments: {}, gives: "Counted to 3." },
  { name: "loose__untyped", arguments: { tags: ["red"] }, gives: '{"tags":["red"]}' },
  { name: "loose__union", arguments: { id: 7 }, gives: '{"id":7}' },
  { name: "loose__forecast", arguments: {}, gives: "tomorrow" },
];

/** Signs up a user for the current test. One of their servers is stateless and needs a key, and the other is loose. */
export async function createToolbox(product: { url: string }) {
  const user = await signUp(product);
  const key = { "x-api-key": "a key that only Madang has" };
  const tools = STANDARD_TOOLS.filter(({ name }) => ["echo", "fail", "count"].includes(name));
  const auth = { type: "header", headers: [{ name: "x-api-key" }] };
  const slugs = {
    plain: (await registerDraft(user, { tools, key }, { auth, credentials: key })).slug,
    loose: (await registerDraft(user, { kind: "raw", tools: LOOSE_TOOLS })).slug,
  };
  const calls = CASES.map((each) => ({
    name: each.name.replace(/^[a-z]+/, (server) => slugs[server]),
    arguments: each.arguments,
  }));

  return {
    user,
    url: `${product.url}/mcp`,
    token: (await withToken(user)).token,
    calls,
    /** Asserts that a client has listed every tool, and got the text of each result of `calls`. */
    expectServed({ tools, results }: { tools: string[]; results: string[] }) {
      expect(tools.toSorted()).toEqual(calls.map(({ name }) => name).sort());
      expect(results).toEqual(CASES.map(({ gives }) => expect.stringContaining(gives)));
    },
    authorizedClients: async () => (await expectSuccess(user.get("/gateway/clients"))).items,
  };
}
