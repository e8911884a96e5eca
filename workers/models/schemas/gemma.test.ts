import { expect, test } from "vitest";
import { openScriptedModel } from "../../../test/fixtures/providers.ts";
import { askModel } from "../../../test/support/model-requests.ts";

/** Gives a property's schema as the model's provider receives it. */
async function sent(property, provider = "workers-ai", config = {}) {
  const { model, requests } = await openScriptedModel(provider, () => "Hi", config);
  const tool = { name: "t", inputSchema: { type: "object", properties: { p: property } } };
  await askModel(model, { tools: [{ server: "s", tool }] });
  return requests[0].body.tools[0].function.parameters.properties.p;
}

/** Keeps what Gemma 4's chat template writes into the prompt for a property. */
function shown({ description, type, nullable, enum: values, items, properties, required }) {
  const members = (all) => Object.fromEntries(Object.entries(all).map(([name, schema]) => [name, shown(schema)]));
  return {
    description,
    type,
    nullable,
    ...(type === "string" && { enum: values }),
    ...(type === "array" && { items: { ...items, properties: items.properties && members(items.properties) } }),
    ...(type === "object" && { properties: members(properties), required }),
  };
}

const optional = (schema) => ({ anyOf: [schema, { type: "null" }], default: null });
const page = { type: "object", required: ["n"], properties: { n: { type: "integer", minimum: 1 } } };
const shownPage = { ...page, properties: { n: { type: "integer", description: "(minimum: 1)" } } };

test.each([
  [
    { ...optional({ type: "string", enum: ["c", "f"] }), description: "The unit." },
    { type: "string", enum: ["c", "f"], nullable: true, description: "The unit." },
  ],
  [
    { type: ["string", "null"], enum: ["c", null] },
    { type: "string", enum: ["c"], nullable: true },
  ],
  [
    { type: "integer", minimum: 1, maximum: 14, default: 3, description: "Days." },
    { type: "integer", description: "Days. (default: 3, minimum: 1, maximum: 14)" },
  ],
  [
    { type: "integer", enum: [1, 7] },
    { type: "integer", description: "(enum: [1,7])" },
  ],
  [
    { type: "string", format: "date", maxLength: 10 },
    { type: "string", description: '(format: "date", maxLength: 10)' },
  ],
  [optional(page), { ...shownPage, nullable: true }],
  [
    optional({ type: "array", items: page, maxItems: 3 }),
    { type: "array", items: shownPage, nullable: true, description: "(maxItems: 3)" },
  ],
  [
    { anyOf: [{ type: "string" }, { type: "integer", minimum: 0 }, { type: "null" }] },
    { nullable: true, description: '(anyOf: [{"type":"string"},{"type":"integer","minimum":0}])' },
  ],
  [
    { type: "object", additionalProperties: { type: "number" } },
    { type: "object", properties: {}, description: '(additionalProperties: {"type":"number"})' },
  ],
  [{ type: "null" }, { type: "null" }],
])("Gemma 4 sees all of %j", async (property, expected) => {
  expect(shown(await sent(property))).toEqual(expected);
});

test("the rewriting follows the model, whoever serves it", async () => {
  const property = optional({ type: "string" });
  expect(await sent(property, "compatible", { id: "compatible:gemma4:26b" })).toMatchObject({ nullable: true });
  expect(await sent(property, "workers-ai", { id: "workers-ai:@cf/qwen/qwen3" })).toEqual(property);
});
