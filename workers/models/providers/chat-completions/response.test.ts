import { expect, test } from "vitest";
import { openScriptedModel } from "../../../../test/fixtures/providers.ts";
import { askModel, offeredTool } from "../../../../test/support/model-requests.ts";
import { openModel } from "../../open.ts";

const tools = [offeredTool("math", { name: "f" }), offeredTool("math", { name: "g" })];
const delta = (fields) => ({ choices: [{ delta: fields }] });
const piece = (fields, name, input) =>
  delta({ tool_calls: [{ ...fields, function: { name: name && `math__${name}`, arguments: input } }] });

async function read(events, provider = "compatible") {
  const { model } = await openScriptedModel(provider, () => ({ events }));
  return askModel(model, { tools });
}

test.each([
  [
    "no index",
    [piece({ id: "a" }, "f", '{"n"'), piece({}, null, ":1}"), piece({ id: "b" }, "f", ""), piece({}, null, '{"n":2}')],
  ],
  [
    "index 0 for all",
    [
      piece({ index: 0, id: "a" }, "f", '{"n":1}'),
      piece({ index: 0, id: "b" }, "f", '{"n"'),
      piece({ index: 0 }, null, ":2}"),
    ],
  ],
  ["neither index nor id", [piece({}, "f", '{"n":1}'), piece({}, "f", '{"n":2}')]],
  ["one id for all", [piece({ index: 0, id: "a" }, "f", '{"n":1}'), piece({ index: 1, id: "a" }, "f", '{"n":2}')]],
  [
    "interleaved pieces",
    [
      piece({ index: 0, id: "a" }, "f", '{"n"'),
      piece({ index: 1, id: "b" }, "f", '{"n"'),
      piece({ index: 0 }, null, ":1}"),
      piece({ index: 1 }, null, ":2}"),
    ],
  ],
  [
    "interleaved pieces known only by id",
    [
      piece({ id: "a" }, "f", '{"n"'),
      piece({ id: "b" }, "f", '{"n"'),
      piece({ id: "a" }, null, ":1}"),
      piece({ id: "b" }, null, ":2}"),
    ],
  ],
  [
    "a new id on every piece",
    [
      piece({ index: 0, id: "a" }, "f", '{"n"'),
      piece({ index: 0, id: "b" }, null, ":1}"),
      piece({ index: 1, id: "c" }, "f", '{"n":2}'),
    ],
  ],
  [
    "the name on every piece",
    [
      piece({ index: 0, id: "a" }, "f", '{"n"'),
      piece({ index: 0, id: "a" }, "f", ":1}"),
      piece({ index: 1, id: "b" }, "f", '{"n":2}'),
    ],
  ],
  [
    "brackets and quotes inside a text",
    [
      piece({ id: "a" }, "f", '{"n":"}\\"}'),
      piece({ id: "b" }, null, '","n":1}'),
      piece({ id: "c" }, null, '{"n":2}'),
      piece({}, "f", ""),
    ],
  ],
  [
    "the name last",
    [
      piece({ index: 0, id: "a" }, null, '{"n":1}'),
      piece({ index: 0 }, "f", ""),
      piece({ index: 1, id: "b" }, "f", '{"n":2}'),
    ],
  ],
  [
    "arguments as an object",
    [piece({ index: 0 }, "f", { n: 1 }), piece({ index: 1 }, "f", { n: 2 }), piece({ id: null }, null, null)],
  ],
])("two calls with %s stay two calls", async (_quirk, events) => {
  const { calls, refusals } = await read([...events, "[DONE]"]);
  expect(calls.map((call) => [call.tool, call.arguments])).toEqual([
    ["f", { n: 1 }],
    ["f", { n: 2 }],
  ]);
  expect(calls[0].callId).not.toBe(calls[1].callId);
  expect(refusals).toEqual({});
});

test("two calls without arguments at index 0 stay two calls", async () => {
  const { calls } = await read([
    piece({ index: 0, id: "a" }, "f", ""),
    piece({ index: 0, id: "b" }, "f", ""),
    "[DONE]",
  ]);
  expect(calls.map((call) => call.arguments)).toEqual([{}, {}]);
});

test("reasoning is read from each field that servers use", async () => {
  const thinking = [
    { type: "thinking", thinking: [{ type: "text", text: "c" }] },
    { type: "text", text: "d" },
  ];
  const events = [
    delta({ reasoning_content: "a" }),
    delta({ reasoning: "b", content: null }),
    delta({ content: thinking }),
    "[DONE]",
  ];
  expect(await read(events)).toMatchObject({ reasoning: "abc", text: "d", end: "done" });
});

test.each([
  ["\n<think>Is a < b?</think>\n\nYes.", "Is a < b?", "Yes."],
  ["<think>Never closed </th", "Never closed </th", ""],
  ["Write <think>this</think>", "", "Write <think>this</think>"],
  ["<thin", "", "<thin"],
])("reasoning in think tags is separated from the text in %j, however it is split", async (answer, reasoning, text) => {
  for (const pieces of [[answer], [...answer]]) {
    const events = [...pieces.map((content) => delta({ content })), "[DONE]"];
    expect(await read(events)).toMatchObject({ reasoning, text });
  }
});

test("Workers AI's older format is read too", async () => {
  const events = [
    { response: "Take " },
    { response: 0 },
    { tool_calls: [{ name: "math__g", arguments: { n: 1 } }] },
    { response: "", usage: { prompt_tokens: 7, completion_tokens: 3 } },
    "[DONE]",
  ];
  expect(await read(events, "workers-ai")).toMatchObject({
    text: "Take 0",
    calls: [{ tool: "g", arguments: { n: 1 } }],
    usage: { inputTokens: 7, outputTokens: 3 },
  });
});

test("an answer that comes whole instead of streamed is read", async () => {
  const whole = { choices: [{ message: { content: "All at once" }, finish_reason: "stop" }] };
  const ai = { run: async () => Response.json(whole) };
  const model = await openModel({ id: "workers-ai:@cf/any", ai, allowLocal: false });
  expect(await askModel(model)).toMatchObject({ text: "All at once", end: "done", usage: null });
});

test.each([
  ["the arguments of a call without a name", () => piece({}, null, "x".repeat(50_000)), "without end"],
  ["calls with huge ids", (n) => piece({ index: n, id: `${n}`.repeat(500_000) }, "f", ""), "without end"],
  ["deep nesting", () => `{"error":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "nests too deep"],
  ["countless values", () => `[${"{},".repeat(600_000)}{}]`, "too many values"],
  ["errors whose code is no number", () => ({ error: { code: { toString: 1 }, message: "Odd" } }), "Odd"],
])("a stream of %s is broken off, and its request aborted", async (_what, event, cause) => {
  function* endless() {
    for (let n = 0; ; n++) yield event(n);
  }
  const { model, requests } = await openScriptedModel("compatible", (_request, index) =>
    index ? "Fine" : { events: endless() },
  );
  expect((await askModel(model, { tools })).notices).toMatchObject([{ message: expect.stringContaining(cause) }]);
  await requests[0].aborted;
});
