import { expect, onTestFinished, test } from "vitest";
import { CLOUDFLARE_BLOCKS } from "../../../test/fixtures/firewall.ts";
import { startModel } from "../../../test/fixtures/model.ts";
import { API_KEY, openScriptedModel } from "../../../test/fixtures/providers.ts";
import { chatCompletions } from "../../../test/fixtures/wires/chat.ts";
import { askModel, assistantMessage, recordsOf, userMessage } from "../../../test/support/model-requests.ts";
import { openModel } from "../open.ts";

const NOW = { "retry-after": "0" };
const gemini429 = (quotaId) => ({
  error: {
    code: 429,
    message: "You exceeded your current quota.",
    details: [{ violations: [{ quotaId }] }, { retryDelay: "0s" }],
  },
});
const geminiEnding = (finishReason) => ({
  events: [
    {
      candidates: [{ content: { role: "model", parts: [{ text: "Hal" }] }, finishReason }],
      usageMetadata: { promptTokenCount: 7, candidatesTokenCount: 1 },
    },
  ],
});
const overRate = (limit) =>
  `Request too large for gpt-5 in organization org-Ab12 on tokens per min (TPM): Limit ${limit}, Requested 31000.`;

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
  ["workers-ai", { status: 429, message: "3021: rate limiting: inference request per min rate reached" }, "overloaded"],
  ["workers-ai", { status: 500, message: "4002: could not route request to AI model" }, "could not route"],
  ["workers-ai", { status: 408, message: "3008: Request was aborted" }, "aborted"],
  ["workers-ai", { status: 503, message: "9999: A code that nobody has seen" }, "overloaded"],
  ["workers-ai", { status: 502, body: "<html>Bad gateway</html>" }, "overloaded"],
  ["workers-ai", { status: 500, body: "error code: 1101" }, "1101"],
  ["google", geminiEnding("OTHER"), "OTHER"],
  ["google", geminiEnding("UNEXPECTED_TOOL_CALL"), "UNEXPECTED_TOOL_CALL"],
  ["compatible", { events: [{ choices: [{ delta: { content: "Hal" }, finish_reason: "abort" }] }] }, "abort"],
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

test.each([
  ["google", { status: 400, message: "User location is not supported for the API use." }, "model_region_refused"],
  [
    "google",
    { status: 400, message: "Gemini API free tier is not available in your country." },
    "model_region_refused",
  ],
  ["openai", { status: 403, message: "Country, region, or territory not supported" }, "model_region_refused"],
  ["workers-ai", { status: 400, message: "5007: No such model" }, "model_unknown"],
  ["workers-ai", { status: 400, message: "5004: Invalid data type" }, "model_request_refused"],
  ["google", geminiEnding("IMAGE_PROHIBITED_CONTENT"), "model_content_filtered"],
  ["openai", { status: 429, message: overRate(500) }, "model_request_over_rate"],
])("%s answering %j gives %s, and is not asked again", async (provider, reply, reason) => {
  const { model, requests } = await openScriptedModel(provider, () => reply);
  expect((await askModel(model)).end).toMatchObject({ reason, retryable: false });
  expect(requests).toHaveLength(1);
});

test.each(Object.entries(CLOUDFLARE_BLOCKS))(
  "Cloudflare's block as %s is not blamed on the key",
  async (_form, block) => {
    const response = block();
    const reply = {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
    const { model } = await openScriptedModel("compatible", () => reply);
    expect((await askModel(model)).end).toMatchObject({ code: "model_failed", reason: "model_blocked_by_firewall" });
  },
);

test("an answer that Gemini keeps ending abnormally is an error, with its text, usage and finish reason", async () => {
  const { model } = await openScriptedModel("google", () => geminiEnding("OTHER"));
  const { end, text, usage, exchanges } = await askModel(model);
  expect(end).toMatchObject({ reason: "model_answer_broken", retryable: true });
  expect([text, usage, exchanges.at(-1).finishReason]).toEqual(["Hal", { inputTokens: 7, outputTokens: 1 }, "OTHER"]);
});

test.each([
  ["openai", "Rate limit reached for gpt-5 in organization # on requests per min.", "org-Xy12AbCd34"],
  ["openai", "Rate limit reached for gpt-5 in organization # on requests per min.", "acme-labs"],
  ["openai", "Project `#` does not have access to model `gpt-5`", "proj_Ab12Cd34"],
  ["anthropic", "The limit for your organization (#) is reached.", "1815e560-bf0c-433e-b03a-793524e11fda"],
  ["anthropic", "No access for # here.", "wrkspc_01JwQvzr7rXLA5AGx3HKfFUJ"],
  ["google", "Limit reached for consumer 'project_number:#'.", "681255809395"],
  ["google", "The API has not been used in project # before. See https://g.example/?project=#", "681255809395"],
  ["google", "Permission denied on 'projects/#/locations/global'.", "acme-prod"],
  ["google", "Permission denied on resource project #.", "gen-lang-client-0123456789"],
  ["workers-ai", "3023: Service unavailable for account #", "e25f90fc073ea309b54b8b5144bf28e0"],
  ["compatible", "Limit reached in organization `#` service tier `on_demand`", "org_01hx4k2m9f"],
  ["compatible", "Your account org-2b9f <#> is suspended", "ak-fbuxnsson7u111gx4g91"],
  ["compatible", "Your team # has no credits yet.", "59c771cd-9c34-4a8c-a0ea-f1e4127a79a6"],
  ["compatible", "User: arn:aws:iam::#:user/madang is not authorized", "123456789012"],
  ["compatible", "The budget of # is used up", "operator@acme.example"],
])("%s's error %j does not show %s", async (provider, sentence, identifier) => {
  const message = sentence.replaceAll("#", identifier);
  const { model } = await openScriptedModel(provider, () => ({ status: 400, message }));
  const answer = await askModel(model);
  expect(JSON.stringify(answer)).not.toContain(identifier);
  expect(answer.end.message).toContain(sentence.replace(/^\d{4}: /, "").slice(0, 9));
  expect(answer.end.message).toContain("[masked]");
});

test.each([
  ["a field of the error", { status: 400, body: { error: { message: "No" }, user_id: "acme-secret" } }],
  ["escaped JSON", { status: 400, body: '{"error":{"message":"Account \\u003cak-acme-secret\\u003e"}}' }],
  ["an error in the stream", { events: [{ error: { code: 400, message: "Not for org-acme-secret" } }] }],
  ["a header", { status: 400, message: "acme-secret may not", headers: { "x-workspace-id": "acme-secret" } }],
])("the operator's account is masked in %s", async (_place, reply) => {
  const { model } = await openScriptedModel("compatible", () => reply);
  const answer = await askModel(model);
  expect(answer.exchanges).toHaveLength(1);
  expect(JSON.stringify(answer)).not.toContain("acme-secret");
});

test("the operator's account is masked in a base URL, and a user's own words are not taken for one", async () => {
  const account = "e25f90fc073ea309b54b8b5144bf28e0";
  const { url, close } = await startModel(({ text }) => text, { ...chatCompletions, path: /completions$/ });
  onTestFinished(close);
  const model = await openModel({ id: "compatible:any", baseUrl: `${url}/${account}/gateway`, allowLocal: true });
  const [{ request, response }] = (await askModel(model, { messages: [userMessage("My org-chart")] })).exchanges;
  expect(request.url).toBe(`${url}/[masked]/gateway/chat/completions`);
  expect([request.body, response.body]).toEqual(Array(2).fill(expect.stringContaining("org-chart")));
});

test.each([
  ["vLLM", 400, "The decoder prompt (length 30000) is longer than the maximum model length of 8000."],
  ["vLLM", 400, "You passed 30000 input tokens. However, the model's context length is only 8000 tokens"],
  ["xAI", 400, "This model's maximum prompt length is 8000 but the request contains 30000 tokens."],
  ["DeepInfra", 400, "Requested input length 30000 exceeds maximum input length 8000"],
  ["Together", 400, "Input length 30000 exceeds the maximum allowed input length of 8,000 tokens."],
  ["Kimi", 400, "Invalid request: Your request exceeded model token limit: 8000 (requested: 30000)"],
  ["Qwen", 400, "Range of input length should be [1, 8000]"],
  ["Copilot", 400, "prompt token count of 30000 exceeds the limit of 8000"],
  ["OpenAI", 429, overRate(8000)],
  ["Groq", 413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 30000"],
])("%s's %i, %j, fits the request to the size that it names", async (_server, status, message) => {
  const { model, requests } = await openScriptedModel("compatible", ({ body }) =>
    JSON.stringify(body).length > 24_000 ? { status, message } : "Fits",
  );
  const older = [userMessage("word ".repeat(18_000)), assistantMessage({ type: "text", text: "Yes" })];
  const { text } = await askModel(model, { messages: [...older, userMessage("Now")] });
  expect([text, requests.length, model.contextTokens]).toEqual(["Fits", 2, 8000]);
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
