import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startModel } from "../fixtures/model.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { type Product, startProduct } from "../support/product.ts";

const OPERATOR_KEY = "the-operators-key";
const OWN_KEY = "a-users-own-key";
const CAP = 5000;
/** The usage of each answer. After one answer, too little of the cap is left for another. */
const usage = { inputTokens: 4000, outputTokens: 900 };

let product: Product;
let admin: SignedInUser;
let operatorModel: Awaited<ReturnType<typeof startModel>>;
let ownModel: typeof operatorModel;

async function turn(user: SignedInUser, model?: string) {
  const dialogue = await user.post("/dialogues", { model, title: "Test", servers: [] });
  const { last } = (await user.post(`/dialogues/${dialogue.body.id}/turns`, { text: "Hello" })).body;
  return last.code ?? last.reason;
}

const ownKey = (fields = {}) => ({ apiKey: OWN_KEY, baseUrl: ownModel.url, models: ["mine"], ...fields });

beforeAll(async () => {
  operatorModel = await startModel(() => ({ text: "Hi", usage }));
  ownModel = await startModel(({ headers }) =>
    headers.authorization?.includes("wrong")
      ? { status: 401, message: `Bad ${headers.authorization}` }
      : { text: "OK", usage },
  );
  product = await startProduct({
    SAMPLES: "false",
    RATE_LIMITS: "on",
    USER_DAILY_TOKENS: String(CAP),
    MODELS: "compatible:shared,offline",
    COMPATIBLE_BASE_URL: operatorModel.url,
    COMPATIBLE_API_KEY: OPERATOR_KEY,
  });
  admin = await signUpAdmin(product);
});
afterAll(() => Promise.all([product.stop(), operatorModel.close(), ownModel.close()]));

describe("a user's own key", () => {
  let user: SignedInUser;
  beforeAll(async () => {
    user = await signUp(product);
  });

  test("can be tested before it is stored, and a refusal does not repeat it", async () => {
    const tested = async (fields: object) => (await user.post("/model-keys/compatible/test", ownKey(fields))).body;
    expect(await tested({})).toMatchObject({ ok: true, model: "compatible:mine", problem: null });
    const refused = await tested({ apiKey: "a-wrong-key-of-mine" });
    expect(refused).toMatchObject({ ok: false, problem: { code: "model_auth" } });
    expect(JSON.stringify(refused)).not.toContain("a-wrong-key-of-mine");
    expect((await user.get("/model-keys")).body.items).toEqual([]);
  });

  test.each([
    ["compatible", { models: ["m"] }, "baseUrl"],
    ["compatible", { baseUrl: "http://127.0.0.1/v1?key=secret", models: ["m"] }, "baseUrl"],
    ["openai", { models: ["m"] }, "apiKey"],
    ["openai", { apiKey: "two\nlines", models: ["m"] }, "apiKey"],
    ["openai", { apiKey: "key" }, "models"],
    ["openai", { apiKey: "key", models: ["m"], baseUrl: "http://127.0.0.1/v1" }, "baseUrl"],
    ["workers-ai", { apiKey: "key", models: ["m"] }, "provider"],
  ])("for %s, %j is refused by the field's name", async (provider, body, field) => {
    const answer = await user.put(`/model-keys/${provider}`, body);
    expect([answer.status, answer.body.error.details[0].field]).toEqual([400, field]);
  });

  test("is write-only, adds models for its owner alone, and has no cap", async () => {
    const stored = await user.put("/model-keys/compatible", ownKey());
    expect(stored.body).toMatchObject({ provider: "compatible", baseUrl: ownModel.url, hasKey: true });
    const models = (await user.get("/models")).body.items;
    expect(models).toMatchObject([
      { id: "compatible:shared", ownKey: false },
      { id: "offline" },
      { id: "compatible:mine", ownKey: true },
    ]);
    expect((await admin.get("/models")).body.items).toHaveLength(2);
    expect(JSON.stringify([stored, models, await user.get("/model-keys")])).not.toContain(OWN_KEY);

    for (const _ of [1, 2]) expect(await turn(user, "compatible:mine")).toBe("done");
    expect(ownModel.requests.at(-1)?.headers.authorization).toBe(`Bearer ${OWN_KEY}`);
    await expect
      .poll(async () => (await user.get("/usage")).body)
      .toMatchObject({
        today: { used: 0 },
        days: [{ model: "compatible:mine", ownKey: true, calls: 2, inputTokens: 8000 }],
      });
  });

  test("stays through other changes, but never follows a new base URL", async () => {
    expect(
      (await user.put("/model-keys/compatible", { models: ["other"], baseUrl: `${ownModel.url}/` })).body.hasKey,
    ).toBe(true);
    const moved = { baseUrl: operatorModel.url };
    expect((await user.put("/model-keys/compatible", moved)).status).toBe(400);
    expect((await user.post("/model-keys/compatible/test", moved)).status).toBe(400);
    expect(operatorModel.requests).toEqual([]);
  });

  test("when left out is not replaced by the operator's, even for the operator's model", async () => {
    await user.put("/model-keys/compatible", { apiKey: "", models: ["shared"] });
    ownModel.requests.length = 0;
    expect(await turn(user)).toBe("done");
    expect(ownModel.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect((await user.delete("/model-keys/compatible")).status).toBe(204);
    expect((await user.delete("/model-keys/compatible")).status).toBe(404);
  });
});

describe("the operator's key", () => {
  let user: SignedInUser;
  beforeAll(async () => {
    user = await signUp(product, { name: "Spender" });
  });

  test("is not used past a user's cap, which offline ignores and an admin can raise", async () => {
    expect([await turn(user), await turn(user), await turn(user, "offline")]).toEqual([
      "done",
      "quota_exceeded",
      "done",
    ]);
    expect(operatorModel.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${OPERATOR_KEY}`]);
    expect((await user.get("/usage")).body).toMatchObject({
      today: { used: 4900, cap: CAP },
      days: [{ model: "compatible:shared", calls: 1, ...usage, estimatedTokens: 0 }],
    });
    await admin.patch(`/users/${user.id}`, { dailyTokens: 2 * CAP });
    expect(await turn(user)).toBe("done");
  });

  test("has its spending shown to admins", async () => {
    await expect
      .poll(async () => (await admin.get("/usage/deployment")).body)
      .toMatchObject({
        today: { used: 9800 },
        defaultUserCap: CAP,
        users: [{ id: user.id, name: "Spender", calls: 2 }],
      });
  });
});

test("after a restart the recorded usage remains, and a local base URL obeys the new address rules", async () => {
  const user = await signUp(product);
  await user.put("/model-keys/compatible", ownKey());
  await product.restart({ ALLOW_LOCAL_SERVERS: "false", DEPLOYMENT_DAILY_TOKENS: "10000" });
  ownModel.requests.length = 0;
  expect(await turn(user)).toBe("quota_exceeded");
  expect(await turn(user, "compatible:mine")).toBe("model_failed");
  expect((await user.put("/model-keys/compatible", ownKey())).body.error.code).toBe("forbidden_address");
  expect(ownModel.requests).toEqual([]);
  for (const key of [OWN_KEY, OPERATOR_KEY]) expect(product.log()).not.toContain(key);
});
