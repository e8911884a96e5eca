import { expect } from "vitest";
import type { ModelScript } from "../fixtures/model.ts";
import type { Caller } from "./caller.ts";
import { expectSuccess } from "./market.ts";

/** A read-only tool that takes a city. */
export function cityTool(name: string, description: string) {
  const properties = { city: { type: "string", description: "The name of the city" } };
  const inputSchema = { type: "object", properties, required: ["city"] };
  return { name, description, inputSchema, annotations: { readOnlyHint: true } };
}

const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[a-z]{4,}/g));

/** A model that calls the tool whose description shares the most words with the prompt, for the city after "in". */
export const chooseByDescription: ModelScript = ({ text, body, results }) => {
  if (results.length > 0) return `It says: ${results[0]}`;
  const [best] = body.tools
    .map(({ function: { name, description } }) => ({
      name,
      shared: wordsOf(description).intersection(wordsOf(text)).size,
    }))
    .sort((a, b) => b.shared - a.shared);
  if (best.shared === 0) return "I have no tool for that.";
  return { calls: [{ name: best.name, arguments: { city: / in (\w+)/.exec(text)?.[1] } }] };
};

/** Wraps the tool-test routes of one of the owner's servers. */
export function toolTestsOf(owner: Caller, slug: string) {
  const path = `/servers/${slug}/tests`;
  const read = (id: string) => expectSuccess(owner.get(`${path}/runs/${id}`));
  const start = (options = {}) => expectSuccess(owner.post(`${path}/runs`, options));
  async function waitForEnd(id: string) {
    await expect.poll(async () => (await read(id)).status, { timeout: 60_000 }).not.toBe("running");
    return read(id);
  }
  return {
    path,
    read,
    start,
    waitForEnd,
    add: (prompt: string, expected: object) => expectSuccess(owner.post(`${path}/cases`, { prompt, expected })),
    cases: async () => (await expectSuccess(owner.get(`${path}/cases`))).items,
    run: async (options = {}) => waitForEnd((await start(options)).id),
  };
}
