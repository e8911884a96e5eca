import { expect, onTestFinished, test, vi } from "vitest";
import { type ModelScript, startModel } from "../../../test/fixtures/model.ts";
import { connectionTo, openMemoryDialogue } from "../../../test/support/memory-dialogue.ts";
import { openModel } from "../../models/open.ts";

// These tests run the loop with the real model layer, on a scripted provider.

const SEARCH = "madang__search_tools";
const searchFor = (query: string) => ({ calls: [{ name: SEARCH, arguments: { query } }] });

/** Defines `count` tools, each with a Korean description of about `characters`. */
function koreanTools(count: number, characters: number) {
  const description = "지역의 날씨와 미세먼지를 알려줍니다. ".repeat(characters / 20);
  return Array.from({ length: count }, (_, index) => ({ name: `tool_${index}`, description }));
}

async function open(script: ModelScript, { tools, contextTokens, instructions = null, ...options }) {
  const { url, requests, close } = await startModel(script);
  onTestFinished(close);
  const model = () => openModel({ id: "compatible:scripted", baseUrl: url, allowLocal: true, contextTokens });
  const connections = [connectionTo("lab", tools, { instructions })];
  const dialogue = openMemoryDialogue({ model, connections, ...options });
  return { dialogue, requests, offered: () => requests.map(({ tools }) => tools) };
}

test.each([
  ["long Korean descriptions", { tools: koreanTools(80, 400) }],
  ["a share of 1", { tools: koreanTools(80, 400), toolShare: 1 }],
  ["long notes of their server", { tools: koreanTools(80, 180), instructions: "안내".repeat(4000), toolShare: 1 }],
])("80 tools with %s, in a context of 32,000, are replaced by search", async (_what, options) => {
  const script = (_request, index) => (index === 0 ? searchFor("tool_79") : "Done");
  const { dialogue, offered } = await open(script, { contextTokens: 32_000, ...options });
  await dialogue.turn();
  expect(offered()).toEqual([[SEARCH], expect.arrayContaining([SEARCH, "lab__tool_79"])]);
  expect([dialogue.notices("tool_search").length, dialogue.notices("tool_left_out")]).toEqual([1, []]);
});

test("at every size of context, a model gets all the tools or only search, within its window", async () => {
  const counts = [];
  for (let contextTokens = 2000; contextTokens < 40_000; contextTokens *= 1.3) {
    const { dialogue, requests } = await open(() => "Hi", { tools: koreanTools(20, 400), contextTokens, toolShare: 1 });
    await dialogue.turn();
    counts.push(requests[0].tools.length);
    expect(Buffer.byteLength(JSON.stringify(requests[0].body)) / 3).toBeLessThan(contextTokens * 0.75);
  }
  expect([...new Set(counts)]).toEqual([1, 20]);
});

test("a tool that only apps may call is neither counted nor found by a search", async () => {
  const script = (_request, index) => (index === 0 ? searchFor("poll") : "Done");
  const polls = [["app"], ["app", "model"]].map((visibility) => ({
    name: `poll_${visibility.length}`,
    _meta: { ui: { visibility } },
  }));
  const { dialogue, requests } = await open(script, { tools: polls, contextTokens: 8000, toolShare: 0.001 });
  await dialogue.turn();
  expect(requests[0].bodyText).toContain("lab (1)");
  expect(requests[1].tools.toSorted()).toEqual(["lab__poll_2", SEARCH]);
});

test("a search's results are offered however small the share is", async () => {
  const script = (_request, index) => (index === 0 ? searchFor("날씨") : "Done");
  const { dialogue, requests } = await open(script, {
    tools: koreanTools(9, 100),
    contextTokens: 8000,
    toolShare: 0.001,
  });
  await dialogue.turn();
  expect(requests[1].tools).toHaveLength(6);
});

test("a search says which of its matches the model has no room for", async () => {
  const tools = [...koreanTools(1, 8000), { name: "small", description: "날씨" }];
  const script = (_request, index) => (index === 0 ? searchFor("날씨") : "Done");
  const { dialogue, requests } = await open(script, { tools, contextTokens: 8000 });
  await dialogue.turn();
  expect(requests[1].tools).toEqual([SEARCH, "lab__small"]);
  expect(requests[1].results[0]).toMatch(/loaded.*- small \(lab\).*no room.*- tool_0 \(lab\)/s);
});

/** Makes a script refuse any request of more than 32,000 tokens, at three bytes each, with this error. */
function withSmallWindow(refusal: object, script: ModelScript): ModelScript {
  return (request, index) =>
    Buffer.byteLength(JSON.stringify(request.body)) > 96_000 ? refusal : script(request, index);
}
const STATED = { status: 400, message: "This model's maximum context length is 32000 tokens." };

test("when a refusal shows that the tools do not fit after all, the same step is sent again with search", async () => {
  const script = withSmallWindow(STATED, () => "Hi");
  const { dialogue, requests } = await open(script, { tools: koreanTools(80, 500), contextTokens: 128_000 });
  expect(await dialogue.turn()).toMatchObject({ reason: "done" });
  expect(requests.map(({ tools }) => tools.length)).toEqual([80, 1]);
  expect([dialogue.notices("tool_search").length, dialogue.notices("tool_left_out")]).toEqual([1, []]);
});

test("a context that a refusal showed decides the tools of the next step, and of later turns for a day", async () => {
  const script = withSmallWindow(STATED, (_request, index) => (index === 1 ? searchFor("tool_7") : "Done"));
  const { dialogue, requests } = await open(script, { tools: koreanTools(80, 500), contextTokens: 128_000 });
  await dialogue.turn();
  await dialogue.restart();
  await dialogue.turn();
  expect(requests.splice(0).map(({ tools }) => tools.length)).toEqual([80, 1, 6, 6]);

  dialogue.resources.modelChoices.push({ id: "another" });
  await dialogue.turn("Go", { model: "another" });
  expect(requests.splice(0)[0].tools, "for another model").toHaveLength(80);

  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  onTestFinished(() => vi.useRealTimers());
  await dialogue.turn();
  expect(requests[0].tools, "on the next day").toHaveLength(80);
});

test.each([
  ["states the context", "fits at once", STATED],
  ["only names the context", "fits at once", { status: 400, message: "Your input exceeds the context window." }],
  ["may be about something else", "is tried whole again", { status: 413, message: "Payload Too Large" }],
])("after a refusal that %s, the next turn's history %s", async (_what, expected, refusal) => {
  const script = withSmallWindow(refusal, () => "Yes");
  const { dialogue, requests } = await open(script, { tools: [], contextTokens: 128_000 });
  const attempts = [];
  while (attempts.length < 5) {
    expect(await dialogue.turn("word ".repeat(5000))).toMatchObject({ reason: "done" });
    attempts.push(requests.splice(0).length);
  }
  expect(attempts).toEqual([1, 1, 1, 2, expected === "fits at once" ? 1 : 2]);
});

test("a smaller context that did not help is not remembered", async () => {
  const script = ({ text }) => (text === "Odd" ? STATED : "Yes");
  const { dialogue, requests } = await open(script, { tools: koreanTools(80, 500), contextTokens: 128_000 });
  expect(await dialogue.turn("Odd")).toMatchObject({ code: "model_failed" });
  await dialogue.turn();
  expect(requests.at(-1).tools).toHaveLength(80);
});
