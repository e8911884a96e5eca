import { afterAll, beforeAll, expect, test } from "vitest";
import { startModel } from "../fixtures/model.ts";
import { API_KEY, PROVIDERS } from "../fixtures/providers.ts";
import { type Caller, signUp } from "../support/caller.ts";
import { PNG } from "../support/model-requests.ts";
import { type Product, startProduct } from "../support/product.ts";
import { addServer } from "../support/testbed.ts";
import { openDialogue, partsOf, storedText } from "../support/turns.ts";

const OVER_HTTP = ["openai", "anthropic", "google", "compatible"];

const chart = {
  name: "draw.chart",
  inputSchema: { type: "object", properties: { size: { $ref: "#/$defs/Size" } }, $defs: { Size: { type: "integer" } } },
  annotations: { readOnlyHint: true },
  run: () => ({
    content: [
      { type: "text", text: "drawn" },
      { type: "image", mimeType: "image/png", data: PNG },
    ],
  }),
};

const fixtures = {};
let product: Product;
let user: Caller;

beforeAll(async () => {
  const settings = { MODELS: [...OVER_HTTP.map((provider) => PROVIDERS[provider].id), "offline"].join() };
  for (const provider of OVER_HTTP) {
    fixtures[provider] = await startModel(({ text, tools, results }) => {
      if (results.length > 0) return `${provider}: ${results[0]}`;
      return {
        reasoning: `Thought of ${provider}`,
        calls: [{ name: tools[0], arguments: { size: Number(text) || text } }],
      };
    }, PROVIDERS[provider].wire);
    settings[`${provider.toUpperCase()}_BASE_URL`] = fixtures[provider].url;
    settings[`${provider.toUpperCase()}_API_KEY`] = API_KEY;
  }
  product = await startProduct(settings);
  user = await signUp(product);
});

afterAll(async () => {
  await product?.stop();
  for (const fixture of Object.values(fixtures)) await fixture.close();
});

async function open(model) {
  const server = await addServer(user, { kind: "raw", tools: [chart] });
  for (const { requests } of Object.values(fixtures)) requests.length = 0;
  return { server, dialogue: await openDialogue(user, { servers: [server.slug], model }) };
}

test.each(OVER_HTTP)("%s runs a tool turn with images, and gets its reasoning back", async (provider) => {
  const { server, dialogue } = await open(PROVIDERS[provider].id);
  const { last, records } = await dialogue.turn({ text: "3", images: [{ mimeType: "image/png", data: PNG }] });

  expect(last).toMatchObject({ type: "complete", reason: "done", usage: { inputTokens: 20, outputTokens: 10 } });
  expect(server.calls()).toMatchObject([{ name: "draw.chart", arguments: { size: 3 } }]);
  expect(storedText(records)).toBe(`${provider}: drawn`);
  expect(partsOf(records, "reasoning")).toEqual([{ type: "reasoning", text: `Thought of ${provider}` }]);

  const { requests } = fixtures[provider];
  expect(requests).toMatchObject([{ images: [PNG] }, { images: [PNG, PNG] }]);
  expect(JSON.stringify(requests[1].body)).toContain(`Thought of ${provider}`);

  const trace = (await dialogue.trace()).filter(({ kind }) => kind === "model");
  expect(trace).toHaveLength(2);
  expect(JSON.stringify([trace, records]) + product.log()).not.toContain(API_KEY);
});

test("one dialogue goes through every provider, and each gets only its own reasoning", async () => {
  const { dialogue } = await open();
  for (const provider of [...OVER_HTTP, ...OVER_HTTP]) {
    await user.patch(dialogue.path, { model: PROVIDERS[provider].id });
    expect(storedText((await dialogue.turn({ text: "1" })).records)).toBe(`${provider}: drawn`);
  }
  for (const provider of OVER_HTTP) {
    const { requests } = fixtures[provider];
    expect(requests.map(({ refused }) => refused)).toEqual([null, null, null, null]);
    expect(JSON.stringify(requests[2].body).match(/Thought of \w+/g)).toEqual([`Thought of ${provider}`]);
  }
});

test("arguments that do not fit go back to the model, and the tool is not run", async () => {
  const { server, dialogue } = await open();
  const { records } = await dialogue.turn({ text: "large" });
  expect(storedText(records)).toMatch(/do not fit.*size: .*Expected .*integer/s);
  expect(server.calls()).toEqual([]);
});

test("offline answers from a sample with no key", async () => {
  await user.put("/toolbox/calculator", {});
  const dialogue = await openDialogue(user, { servers: ["calculator"], model: "offline" });
  const { last, records } = await dialogue.turn({ text: "128 곱하기 7" });
  expect(last).toMatchObject({ reason: "done", usage: null });
  expect(storedText(records)).toContain("128 × 7 = 896");
});
