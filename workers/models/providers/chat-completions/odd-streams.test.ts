import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openScriptedModel } from "../../../../test/fixtures/providers.ts";
import { askModel, offeredTool, recordsOf, userMessage } from "../../../../test/support/model-requests.ts";
import { createAnswerBuilder } from "../../request/answer.ts";
import { buildModelTools } from "../../tools/tool-definitions.ts";
import { createToolCallAssembler } from "./tool-calls.ts";

const tools = [offeredTool("math", { name: "f" }), offeredTool("math", { name: "g" })];
const delta = (fields) => ({ choices: [{ delta: fields }] });
const entry = (fields, name, input) => ({ ...fields, function: { name: name && `math__${name}`, arguments: input } });
const piece = (...parts) => delta({ tool_calls: [entry(...parts)] });
const A = { index: 0, id: "a" };
const head = piece(A, "f", "");
const more = (...inputs) => inputs.map((input) => piece({ index: 0 }, null, input));
const N1 = '{"n":1}';

async function read(events, provider = "compatible") {
  const { model } = await openScriptedModel(provider, () => ({ events: [...events, "[DONE]"] }));
  return askModel(model, { tools });
}

describe("a streamed call", () => {
  test.each([
    ["the last delta repeats its id, name and arguments", [head, ...more('{"n"', ":1}"), piece(A, "f", N1)]],
    ["it comes again without its index", [piece(A, "f", N1), piece({ id: "a" }, "f", N1)]],
    ["it comes again without its id", [piece(A, "f", N1), piece({ index: 0 }, "f", N1)]],
    ["it comes again under the next index", [piece(A, "f", N1), piece({ index: 1, id: "a" }, "f", N1)]],
    ["it comes again in another spelling", [piece(A, "f", '{"n": 1}'), piece(A, "f", { n: 1 })]],
    ["it comes again in pieces", [head, ...more(N1), head, ...more('{"n"', ":1}")]],
    [
      "it comes again in a whole message",
      [piece(A, "f", N1), { choices: [{ message: { tool_calls: [entry(A, "f", N1)] } }] }],
    ],
    ["the whole arguments come after their pieces", [head, ...more('{"n"', ":1}", N1)]],
    ["the whole arguments come after their beginning", [head, ...more('{"n', N1)]],
    ["the arguments come twice in one piece", [piece(A, "f", N1 + N1)]],
    ["each piece holds the arguments so far", [head, ...more("{", '{"n', '{"n":', N1)]],
    ["its last piece comes twice", [head, ...more('{"n"', ":1}", ":1}")]],
    ["{} comes before the arguments", [piece(A, "f", "{}"), ...more('{"n"', ":1}")]],
    ["{} comes first, and then the whole call", [piece(A, "f", "{}"), piece(A, "f", N1)]],
    ["{} comes after the arguments", [piece(A, "f", N1), piece(A, "f", "{}")]],
  ])("runs once when %s", async (_quirk, events) => {
    const { calls, refusals, exchanges, replay } = await read(events);
    expect(calls).toMatchObject([{ tool: "f", arguments: { n: 1 }, repairs: [{ reason: "repair_stream" }] }]);
    expect(refusals).toEqual({});
    expect(JSON.parse(replay)).toEqual([{ kind: "call", id: "a" }]);
    expect(exchanges[0].repairs).toMatchObject([{ reason: "repair_stream" }]);
    expect(JSON.parse(exchanges[0].response.body).toolCalls).toMatchObject([
      { arguments: calls[0].original.arguments },
    ]);
    expect(calls[0].original.arguments).not.toBe(N1);
  });

  test.each([
    ["the index counts up with each piece", [piece(A, "f", '{"n"'), piece({ index: 1 }, null, ":1}")], { n: 1 }],
    ["a last delta repeats only its id and name", [piece(A, "f", N1), head], { n: 1 }],
    ["its pieces are numbers", [head, ...more('{"n":', 1, 0, 0, "}")], { n: 100 }],
    ["a nested object begins like the whole", [head, ...more('{"n":', N1, "}")], { n: { n: 1 } }],
  ])("needs no repair when %s", async (_quirk, events, values) => {
    const { calls } = await read(events);
    expect(calls.map((call) => [call.arguments, call.repairs])).toEqual([[values, undefined]]);
  });

  test.each([
    ["ids and indexes", [piece(A, "f", N1), piece({ index: 1, id: "b" }, "f", N1)]],
    ["ids alone", [piece(A, "f", N1), piece({ index: 0, id: "b" }, "f", N1)]],
    ["indexes alone", [piece({ index: 0 }, "f", N1), piece({ index: 1 }, "f", N1)]],
    ["their places in one list", [delta({ tool_calls: [entry({}, "f", N1), entry({}, "f", N1)] })]],
  ])("that was really made twice runs twice, told apart by %s", async (_how, events) => {
    for (const stream of [events, [...events, ...events]]) {
      expect((await read(stream)).calls.map((call) => call.arguments)).toEqual([{ n: 1 }, { n: 1 }]);
    }
  });

  test.each([[[N1, '{"n":2}']], [[N1, '{"n"']], [['{"m":', N1]]])(
    "is refused when its pieces %j disagree",
    async (inputs) => {
      const { refusals } = await read([head, ...more(...inputs)]);
      expect(Object.values(refusals)).toEqual([expect.stringContaining("not valid JSON")]);
    },
  );

  test("is put together the same, however it is split or repeated", () => {
    const STYLES = {
      plain: (at, name, pieces) => [
        entry(at, name, ""),
        ...pieces.map((text) => entry({ index: at.index }, null, text)),
      ],
      named: (at, name, pieces) => pieces.map((text) => entry(at, name, text)),
      snapshots: (at, name, pieces) =>
        STYLES.plain(
          at,
          name,
          pieces.map((_, n) => pieces.slice(0, n + 1).join("")),
        ),
      standIn: (at, name, pieces) => STYLES.plain(at, name, ["{}", ...pieces]),
      wholeAgain: (at, name, pieces) => STYLES.plain(at, name, [...pieces, pieces.join("")]),
      piecesAgain: (at, name, pieces) => STYLES.plain(at, name, [...pieces, ...pieces]),
      lastAgain: (at, name, pieces) => STYLES.named(at, name, [...pieces, pieces.at(-1)]),
    };
    const text = fc.string({ unit: fc.constantFrom(...'{}"\\:,a 말') });
    const made = fc.record({
      name: fc.constantFrom("f", "g"),
      values: fc.oneof(fc.constant({ n: 1 }), fc.object({ key: text, values: [text, fc.integer()], maxDepth: 2 })),
      size: fc.integer({ min: 1, max: 30 }),
      style: fc.constantFrom(...Object.keys(STYLES)),
      repeated: fc.boolean(),
    });
    const indexing = fc.constantFrom(
      (n) => n,
      () => 0,
      () => undefined,
    );
    const offered = buildModelTools(tools, {}, true).tools;
    const property = fc.property(fc.array(made, { minLength: 1, maxLength: 3 }), indexing, (calls, indexOf) => {
      const builder = createAnswerBuilder(offered, () => {});
      const assembler = createToolCallAssembler(builder.add);
      const last = [];
      for (const [n, { name, values, size, style, repeated }] of calls.entries()) {
        const [at, input] = [{ index: indexOf(n), id: `id${n}` }, JSON.stringify(values)];
        for (const one of STYLES[style](at, name, input.match(new RegExp(`.{1,${size}}`, "g")))) assembler.add([one]);
        if (repeated) last.push(entry(at, name, input));
      }
      assembler.add(last);
      assembler.end();
      const { content, refusals } = builder.complete();
      expect(refusals).toEqual({});
      expect(content.map((call) => [call.tool, call.arguments])).toEqual(calls.map((call) => [call.name, call.values]));
    });
    return fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

test.each(["compatible", "workers-ai"])("deltas that are numbers keep their zeros, from %s", async (provider) => {
  const events = [
    ...[1, 0].map((reasoning) => delta({ reasoning })),
    ...[3, 8, 0, 0].map((content) => delta({ content })),
  ];
  expect(await read(events, provider)).toMatchObject({ reasoning: "10", text: "3800" });
});

test.each([
  [422, "extra_forbidden: body.stream_options"],
  [400, "Unknown parameter: 'stream_options.include_usage'"],
  [422, "Extra inputs are not permitted"],
])("stream_options that are refused with %i %j are left out from then on", async (status, message) => {
  const { model, requests } = await openScriptedModel("compatible", ({ body }) =>
    body.stream_options ? { status, message } : "Hello",
  );
  for (const _step of [1, 2]) expect(await askModel(model)).toMatchObject({ text: "Hello", end: "done" });
  expect(requests.map(({ body }) => "stream_options" in body)).toEqual([true, false, false]);
});

test("a 422 for another cause is reported after one more request", async () => {
  const { model, requests } = await openScriptedModel("compatible", () => ({ status: 422, message: "No" }));
  expect([(await askModel(model)).end.code, requests.length]).toEqual(["model_failed", 2]);
});

const thought = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
const sealed = { type: "reasoning.encrypted", index: 0, id: "a", data: "opaque" };

test.each([
  ["reasoning", [{ reasoning: "Hm" }], { reasoning: "Hm" }],
  ["reasoning_content", [{ reasoning_content: "Hm" }], { reasoning_content: "Hm" }],
  ["both fields", [{ reasoning: "Hm", reasoning_content: "Hm" }], { reasoning: "Hm", reasoning_content: "Hm" }],
  ["encrypted details alone", [{ reasoning_details: [sealed] }], { reasoning_details: [sealed] }],
  [
    "signed details in fragments",
    [
      { reasoning: "H", reasoning_details: [thought({ text: "H", signature: "" })] },
      { reasoning: "m", reasoning_details: [thought({ text: "m" })] },
      { reasoning_details: [thought({ signature: "signed" }), sealed] },
    ],
    { reasoning: "Hm", reasoning_details: [thought({ text: "Hm", signature: "signed" }), sealed] },
  ],
])("reasoning that came as %s goes back in that form, to its own model only", async (_form, deltas, expected) => {
  const events = [...deltas.map(delta), piece(A, "f", N1), "[DONE]"];
  const { model, requests } = await openScriptedModel("compatible", (_request, index) => (index ? "Done" : { events }));
  const messages = [userMessage("Hello"), ...recordsOf(model, await askModel(model, { tools }), "1")];
  await askModel(model, { tools, messages });
  await askModel(model, { tools, messages: messages.map((message) => ({ ...message, model: "compatible:another" })) });
  const sent = requests.slice(1).map(({ body }) => {
    const { role, content, tool_calls, ...reasoning } = body.messages[2];
    return reasoning;
  });
  expect(sent).toEqual([expected, {}]);
});

test.each([
  ["The user greets me.\n</think>\n\nHello!", "The user greets me.\n", "Hello!"],
  ["Is a > b?</think>Write </think> last.", "Is a > b?", "Write </think> last."],
  ["</think>Hello!", "", "Hello!"],
  ["End it with `</think>`.", "", "End it with `</think>`."],
  ["The tag </think> ends it.", "", "The tag </think> ends it."],
  ["```\n</think>\n```", "", "```\n</think>\n```"],
])("a closing think tag with no opening one is read in %j, however it is split", async (answer, reasoning, text) => {
  for (const pieces of [[answer], [...answer]]) {
    const result = await read(pieces.map((content) => delta({ content })));
    expect(result).toMatchObject({ reasoning, text });
    expect(result.content).toEqual([
      ...(reasoning ? [{ type: "reasoning", text: reasoning }] : []),
      { type: "text", text },
    ]);
    expect(result.exchanges[0].repairs?.[0].reason).toBe(text === answer ? undefined : "repair_think_tag");
  }
});

test("after reasoning in its own field, only a closing tag at the very start is dropped", async () => {
  const after = (...pieces) => read([delta({ reasoning: "Hm" }), ...pieces.map((content) => delta({ content }))]);
  expect(await after("</", "think>Hi")).toMatchObject({ reasoning: "Hm", text: "Hi" });
  expect(await after("So.</think>Hi")).toMatchObject({ reasoning: "Hm", text: "So.</think>Hi" });
});
