import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { chatCompletions } from "../../../test/fixtures/wires/chat.ts";
import {
  ADD_TOOL,
  assistantMessage,
  offeredTool,
  PNG,
  toolCallPart,
  toolResultMessage,
  userMessage,
} from "../../../test/support/model-requests.ts";
import { buildChatRequest } from "../providers/chat-completions/request.ts";
import { estimateRequestTokens, fitsTools, prepareModelRequest } from "./prepare.ts";

function prepared(request, capabilities = {}) {
  const whole = {
    system: "Be brief.",
    messages: [userMessage("Hi")],
    hasOlder: false,
    tools: [ADD_TOOL],
    loadImage: () => PNG,
    ...request,
  };
  const all = { contextTokens: 100_000, maxTools: 128, tools: true, images: true, reasoning: true, ...capabilities };
  const { prompt, tools, notices, images } = prepareModelRequest(whole, {
    id: "compatible:any",
    capabilities: all,
    dialect: {},
    imagesInResults: false,
  });
  const body = buildChatRequest(
    { prompt, tools: [...tools.values()].map(({ definition }) => definition) },
    "reasoning",
  );
  return { body, notices, images, names: [...tools.keys()], estimate: estimateRequestTokens(whole) };
}

const words = fc
  .tuple(fc.constantFrom("word ", "낱말 ", "😀"), fc.nat(3000))
  .map(([word, count]) => word.repeat(count));
const step = fc.record({ answerText: fc.constantFrom("", "On it."), results: fc.array(words, { maxLength: 3 }) });
const turns = fc.array(fc.record({ question: words, steps: fc.array(step, { maxLength: 4 }) }), {
  minLength: 1,
  maxLength: 8,
});

function messagesOf(dialogue) {
  return dialogue.flatMap(({ question, steps }, turn) => [
    userMessage(`<${turn}> ${question}`),
    ...steps.flatMap(({ answerText, results }, at) => {
      const ids = results.map((_, index) => `${turn}.${at}.${index}`);
      if (ids.length === 0 && (at < steps.length - 1 || turn === dialogue.length - 1)) return [];
      return [
        assistantMessage({ type: "text", text: answerText }, ...ids.map((id) => toolCallPart(id))),
        ...ids.map((id, index) => toolResultMessage(id, results[index])),
      ];
    }),
  ]);
}

test("any history is fitted to the window, keeps its newest turns and every call's result, and says so", () => {
  const property = fc.property(
    turns,
    fc.integer({ min: 4000, max: 60_000 }),
    fc.boolean(),
    (dialogue, contextTokens, hasTools) => {
      const request = { messages: messagesOf(dialogue), tools: hasTools ? [ADD_TOOL] : [] };
      const { body, notices } = prepared(request, { contextTokens });
      const sent = JSON.stringify(body);
      expect(chatCompletions.validate(JSON.parse(sent))).toBeNull();
      // A quarter of the window is the answer's. The rest is slack for the body's own syntax, which no model reads.
      expect(Buffer.byteLength(sent) / 3).toBeLessThan(contextTokens * 0.75 + 1000);

      const kept = [...sent.matchAll(/<(\d+)>/g)].map(([, turn]) => Number(turn));
      expect(kept).toEqual([...dialogue.keys()].slice(-Math.max(1, kept.length)));
      const isWhole = sent === JSON.stringify(prepared(request, { contextTokens: 10_000_000 }).body);
      expect(notices.map(({ stage }) => stage)).toEqual(isWhole ? [] : ["history_fitted"]);
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a turn of too many steps loses its earliest", () => {
  const steps = Array.from({ length: 20 }, (_, n) => ({ answerText: "", results: [`[${n}] ${"word ".repeat(500)}`] }));
  const { body } = prepared({ messages: messagesOf([{ question: "Go", steps }]) }, { contextTokens: 4000 });
  const sent = JSON.stringify(body);
  expect([sent.includes("[0]"), sent.includes("[19]")]).toEqual([false, true]);
});

test("the user is told when older messages were not even loaded", () => {
  expect(prepared({ hasOlder: true }).notices).toMatchObject([{ stage: "history_fitted" }]);
});

test("an unusable tool is named and left out, and the others stay", () => {
  const { names, notices } = prepared({
    tools: [offeredTool("odd", { name: "list", inputSchema: { type: "array" } }), ADD_TOOL],
  });
  expect(names).toEqual(["math__add"]);
  expect(notices).toMatchObject([{ stage: "tool_left_out", message: expect.stringMatching(/odd\/list.*type array/) }]);
});

test.each([
  [128, 100_000, 0.4, true],
  [129, 100_000, 0.4, false],
  [100, 100_000, 0.01, false],
  [100, 4000, 1, false],
])("%i tools, a context of %i and a share of %d fit: %s", (length, contextTokens, share, expected) => {
  const tools = Array.from({ length }, (_, index) => offeredTool("big", { name: `t${index}` }));
  const profile = { capabilities: { contextTokens, maxTools: 128 }, dialect: {} };
  expect(fitsTools({ system: "Be brief.", tools }, share, profile)).toBe(expected);
});

test.each([
  ["an SVG", btoa("<svg/>"), "only PNG"],
  ["a huge image", PNG + "A".repeat(6_000_000), "too large"],
])("%s is left out with a notice", (_what, data, reason) => {
  const messages = [
    userMessage("Hi"),
    assistantMessage(toolCallPart("c")),
    toolResultMessage("c", "", { content: [{ type: "image", mimeType: "image/png", data }] }),
  ];
  expect(prepared({ messages })).toMatchObject({ images: [], notices: [{ message: expect.stringContaining(reason) }] });
});

test("the estimate counts a result only as far as the model gets it", () => {
  const { estimate } = prepared({
    messages: [userMessage("Hi"), assistantMessage(toolCallPart("c")), toolResultMessage("c", "x".repeat(250_000))],
  });
  expect(estimate).toBeGreaterThan(32_000 / 4);
  expect(estimate).toBeLessThan(32_000 / 2);
});

const attachment = (name: string, size: number) => ({
  type: "attachment",
  name,
  mimeType: "text/plain",
  url: name,
  size,
  text: { url: name, size },
});

test("a file is loaded only if it is sent", () => {
  const messages = ["old", "older kept", "new"].map((name) => userMessage("Read", attachment(name, 200_000)));
  messages.splice(1, 0, userMessage("x".repeat(99_000)));
  const loaded = [];
  const { notices } = prepared({ messages, loadText: (url) => loaded.push(url) && "a".repeat(200_000) });
  expect(loaded).toEqual(["older kept", "new"]);
  expect(notices.map(({ values }) => values)).toEqual([{ turns: 2 }, { names: "older kept" }]);
});

test("whatever a prompt's roles and its files' sizes, the request is valid and fits", () => {
  const message = fc.record({
    role: fc.constantFrom("user", "assistant"),
    content: fc.oneof(
      words.map((text) => ({ type: "text", text })),
      fc.nat(30_000).map((count) => attachment(String(count), count * 3)),
      fc.constant({ type: "image", mimeType: "image/png", url: "/files/1" }),
    ),
  });
  const turn = fc.record({ text: words, messages: fc.array(message, { minLength: 1, maxLength: 4 }) });
  fc.assert(
    fc.property(fc.array(turn, { minLength: 1, maxLength: 3 }), (dialogue) => {
      const messages = dialogue.map(({ text, messages }) => userMessage(text, { type: "prompt", name: "p", messages }));
      const { body } = prepared({ messages, loadText: (url) => "글".repeat(Number(url)) }, { contextTokens: 12_000 });
      expect(chatCompletions.validate({ ...body, model: "any" })).toBeNull();
      expect(body.messages.map(({ role }) => role[0]).join("")).toMatch(/^su(au)*$/);
      expect(Buffer.byteLength(JSON.stringify(body.messages))).toBeLessThan(9000 * 3);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test.each([
  ["fit", 4_000_000, 3],
  ["are too large to send", 7_000_000, 0],
])("of 50 old images that %s, no more are loaded than could be sent, and one", (_size, characters, sent) => {
  const data = PNG.padEnd(characters, "A");
  const loadImage = vi.fn(() => data);
  const withImage = (_, n) => ({ ...userMessage("Look"), content: [{ type: "image", url: `/files/${n}` }] });
  const messages = [...Array.from({ length: 50 }, withImage), userMessage("And now?")];
  expect(prepared({ messages, loadImage }, { contextTokens: 1_000_000 }).images).toHaveLength(sent);
  expect(loadImage).toHaveBeenCalledTimes(Math.ceil((12 * 2 ** 20) / characters));
});
