import { expect, test } from "vitest";
import { API_KEY, openScriptedModel } from "../../../test/fixtures/providers.ts";
import { askModel, assistantMessage, recordsOf, userMessage } from "../../../test/support/model-requests.ts";

const NOW = { "retry-after": "0" };
const gemini429 = (quotaId) => ({
  error: {
    code: 429,
    message: "You exceeded your current quota.",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "0s" }],
  },
});

test.each([
  ["openai", { status: 401, message: `Incorrect API key provided: ${API_KEY}` }, "model_auth", 1],
  ["google", { status: 400, message: "API key not valid. Please pass a valid API key." }, "model_auth", 1],
  ["anthropic", { status: 403, message: `Request not allowed for ${API_KEY}` }, "model_auth", 1],
  ["openai", { status: 429, body: { error: { message: "No more.", code: "insufficient_quota" } } }, "model_quota", 1],
  ["anthropic", { status: 400, message: "Your credit balance is too low to access the API." }, "model_quota", 1],
  ["compatible", { status: 402 }, "model_quota", 1],
  ["google", { status: 429, body: gemini429("GenerateRequestsPerDayPerProject") }, "model_quota", 1],
  ["workers-ai", { status: 429, message: "3036: You have used up your allocation." }, "model_quota", 1],
  ["google", { status: 429, body: gemini429("GenerateRequestsPerMinutePerProject") }, "model_overloaded", 3],
  ["anthropic", { status: 529, message: "Overloaded", headers: NOW }, "model_overloaded", 3],
  ["openai", { status: 429, message: "Rate limit reached", headers: { "retry-after": "3600" } }, "model_overloaded", 1],
  ["compatible", { status: 502, body: "<html>Bad gateway</html>", headers: NOW }, "model_overloaded", 3],
  ["compatible", { status: 500, message: `Crashed on ${API_KEY}`, headers: NOW }, "model_failed", 3],
  ["compatible", { status: 404, message: "No such model" }, "model_failed", 1],
  [
    "compatible",
    { status: 200, body: "<html>Sign in</html>", headers: { "content-type": "text/html" } },
    "model_failed",
    1,
  ],
  ["compatible", { events: [{ choices: [{ delta: {}, finish_reason: "content_filter" }] }] }, "model_failed", 1],
])("%s answering %j gives %s after %i requests", async (provider, reply, code, count) => {
  const { model, requests } = await openScriptedModel(provider, () => reply);
  const answer = await askModel(model);
  expect(answer.end).toMatchObject({ code, hint: expect.any(String), message: expect.not.stringContaining("<html>") });
  expect(requests).toHaveLength(count);
  expect(answer.exchanges).toHaveLength(count);
  expect(JSON.stringify(answer)).not.toContain(API_KEY);
});

test.each([
  ["workers-ai", { status: 429, message: "3040: Capacity temporarily exceeded" }, "overloaded"],
  [
    "anthropic",
    { events: [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }] },
    "overloaded",
  ],
  ["compatible", { events: [{ error: { code: 429, message: "Slow down" } }] }, "overloaded"],
  ["compatible", { events: ["{not json"] }, "broke off"],
  ["openai", { text: "Hal", broken: "reset" }, "broke"],
])("%s recovers from %j", async (provider, reply, cause) => {
  const { model } = await openScriptedModel(provider, (_request, index) => (index === 0 ? reply : "Fine"));
  expect(await askModel(model)).toMatchObject({
    end: "done",
    text: "Fine",
    notices: [{ stage: "retrying", message: expect.stringContaining(cause) }],
  });
});

test("a stream that keeps breaking ends in an error, with the last text kept and no call", async () => {
  const events = [
    { choices: [{ delta: { content: "Hal", tool_calls: [{ id: "a", function: { name: "math__add" } }] } }] },
  ];
  const { model } = await openScriptedModel("compatible", () => ({ events }));
  const { end, content, text } = await askModel(model);
  expect(end).toMatchObject({ code: "model_failed", retryable: true });
  expect([content, text]).toEqual([[{ type: "text", text: "Hal" }], "Hal"]);
});

test("the trace holds neither the ends of a refused key nor the operator's account", async () => {
  const reply = {
    status: 401,
    message: "Incorrect key: sk-mar********6789.",
    headers: { "openai-organization": "acme" },
  };
  const { model } = await openScriptedModel("openai", () => reply);
  expect(JSON.stringify((await askModel(model)).exchanges)).not.toMatch(/sk-mar|6789\.|acme/);
});

test("a stop ends the wait before a retry", async () => {
  const { model, requests } = await openScriptedModel("compatible", () => ({
    status: 429,
    headers: { "retry-after": "29" },
  }));
  const stop = new AbortController();
  const { end } = await askModel(model, {
    signal: stop.signal,
    onEvent: ({ type }) => type === "notice" && stop.abort(),
  });
  expect([end, requests.length]).toEqual(["stopped", 1]);
});

test("a silent model is given up on", async () => {
  const { model } = await openScriptedModel("compatible", () => new Promise(() => {}), { silenceMs: 200 });
  expect((await askModel(model)).end).toMatchObject({
    code: "model_failed",
    message: expect.stringContaining("sent nothing"),
  });
});

test("a user's local base URL is refused unless local servers are allowed", async () => {
  const { model, requests } = await openScriptedModel("compatible", () => "Hi", { allowLocal: false });
  expect((await askModel(model)).end).toMatchObject({ code: "model_failed", retryable: false });
  expect(requests).toEqual([]);
});

test.each([
  ["openai", "Your input exceeds the context window of this model."],
  ["anthropic", "prompt is too long: 30000 tokens > 8000 maximum"],
  ["google", "The input token count (30000) exceeds the maximum number of tokens allowed (8000)."],
  [
    "workers-ai",
    "5021: The estimated number of input and maximum output tokens (30000) exceeded this model context window limit (8000).",
  ],
  ["compatible", "This model's maximum context length is 8000 tokens."],
])("when %s says that the prompt is too long, less history is sent from then on", async (provider, message) => {
  const { model, requests } = await openScriptedModel(provider, ({ body }) =>
    JSON.stringify(body).length > 24_000 ? { status: 400, message } : "Fits",
  );
  const older = Array.from({ length: 30 }, () => [
    userMessage("word ".repeat(600)),
    assistantMessage({ type: "text", text: "Yes" }),
  ]);
  const messages = [...older.flat(), userMessage("Now")];
  const { text, notices } = await askModel(model, { messages });
  expect([text, notices.at(-1).stage, requests.at(-1).text]).toEqual(["Fits", "history_fitted", "Now"]);
  expect((await askModel(model, { messages })).exchanges).toHaveLength(1);
});

test("a model that takes no images is asked again without them, and the user is told", async () => {
  const { model } = await openScriptedModel("compatible", ({ images, text }) =>
    images.length > 0 ? { status: 500, message: "image input is not supported" } : text,
  );
  const messages = [userMessage("Look", { type: "image", mimeType: "image/png", url: "/files/1" })];
  expect(await askModel(model, { messages })).toMatchObject({
    text: "Look\n[An image that you cannot see.]",
    notices: [{ stage: "images_left_out" }],
  });
});

test("a model that takes no tools is asked again without them, and the user is told", async () => {
  const { model } = await openScriptedModel("compatible", ({ tools }) =>
    tools.length > 0 ? { status: 400, message: "gemma does not support tools" } : "Hi",
  );
  expect(await askModel(model)).toMatchObject({ text: "Hi", notices: [{ stage: "tool_left_out" }] });
});

test("reasoning that the provider no longer accepts is left out", async () => {
  const { model, requests } = await openScriptedModel("anthropic", () => ({ reasoning: "Hm", text: "Hi" }));
  const first = await askModel(model);
  const stale = { ...first, replay: first.replay.replace('"signature":"', '"signature":"stale') };
  expect(
    (await askModel(model, { messages: [userMessage("Hello"), ...recordsOf(model, stale, ""), userMessage("More")] }))
      .end,
  ).toBe("done");
  expect(requests.map(({ refused }) => refused)).toEqual([null, "Invalid signature in thinking block", null]);
});
