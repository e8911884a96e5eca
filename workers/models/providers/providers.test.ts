import { describe, expect, test } from "vitest";
import { API_KEY, openScriptedModel, PROVIDER_NAMES, PROVIDERS } from "../../../test/fixtures/providers.ts";
import {
  ADD_TOOL,
  askModel,
  assistantMessage,
  offeredTool,
  PNG,
  recordsOf,
  toolCallPart,
  toolResultMessage,
  userMessage,
} from "../../../test/support/model-requests.ts";

const TWO_CALLS = {
  reasoning: ["Two sums ", "are needed."],
  text: "Adding.",
  calls: [
    { name: "math__add", arguments: { a: 1, b: 2 } },
    { name: "math__add", arguments: { a: 3, b: 4 } },
  ],
};

const AWKWARD = offeredTool("3d-print", {
  name: "files/search.v2",
  inputSchema: {
    $defs: { Node: { type: "object", properties: { children: { type: "array", items: { $ref: "#/$defs/Node" } } } } },
    anyOf: [
      { properties: { "filter[name]": { type: "string", pattern: "\\w+", maxLength: 65_536 } } },
      {
        properties: {
          tree: { $ref: "#/$defs/Node" },
          $ref: { const: "x" },
          tags: { type: "array" },
          more: { type: "object" },
        },
      },
    ],
  },
});

describe.each(PROVIDER_NAMES)("%s", (provider) => {
  test("runs a tool turn, streaming its reasoning and sending it back", async () => {
    const { model, requests } = await openScriptedModel(provider, ({ results }) =>
      results.length === 0
        ? TWO_CALLS
        : { text: ["Got ", results.join(" and ")], usage: { inputTokens: 70, outputTokens: 9 } },
    );
    const first = await askModel(model);
    expect(first).toMatchObject({ end: "done", text: "Adding.", reasoning: "Two sums are needed." });
    expect(first.refusals).toEqual({});
    expect(first.calls).toMatchObject(
      TWO_CALLS.calls.map((sent) => ({ server: "math", tool: "add", arguments: sent.arguments })),
    );
    expect(first.events).toContainEqual({ type: "calling", server: "math" });

    const second = await askModel(model, { messages: [userMessage("Hello"), ...recordsOf(model, first, "a sum")] });
    expect(second).toMatchObject({ end: "done", usage: { inputTokens: 70, outputTokens: 9 } });
    expect(second.content).toEqual([{ type: "text", text: "Got a sum and a sum" }]);
    expect(requests).toMatchObject([{ system: "Be brief.", text: "Hello", tools: ["math__add"] }, { refused: null }]);
    expect(JSON.stringify(requests[1].body)).toContain("Two sums are needed.");
    expect(JSON.stringify(requests[1].body)).not.toContain("skip_thought_signature_validator");
  });

  test("is sent a caller's limit on the answer", async () => {
    const { model, requests } = await openScriptedModel(provider, () => "Drip");
    expect(await askModel(model, { system: "", tools: [], maxOutputTokens: 77 })).toMatchObject({ text: "Drip" });
    expect(requests[0].bodyText).toMatch(/"(max_tokens|max_output_tokens|maxOutputTokens)":77\b/);
  });

  test("goes on over several turns while the tools change", async () => {
    const { model, requests } = await openScriptedModel(provider, ({ results }) =>
      results.length === 0 ? TWO_CALLS : "Done",
    );
    const messages = [];
    for (const tools of [[ADD_TOOL], [AWKWARD, ADD_TOOL], [AWKWARD]]) {
      messages.push(userMessage("Again"));
      for (const _step of [1, 2]) messages.push(...recordsOf(model, await askModel(model, { messages, tools }), "3"));
    }
    messages.push(userMessage("And with no tools?"));
    await askModel(model, { messages, tools: [] });
    expect(requests.map(({ refused }) => refused)).toEqual(Array(7).fill(null));
  });

  test.each(PROVIDER_NAMES.filter((other) => other !== provider))("takes over in mid-turn from %s", async (other) => {
    const earlier = await openScriptedModel(other, () => TWO_CALLS);
    const { model, requests } = await openScriptedModel(provider, ({ results }) => results.join("+"));
    const messages = [userMessage("Hello"), ...recordsOf(earlier.model, await askModel(earlier.model), "3")];
    expect(await askModel(model, { messages })).toMatchObject({ end: "done", text: "3+3" });
    expect(requests).toHaveLength(1);
    expect(JSON.stringify(requests[0].body)).not.toContain("Two sums");
  });

  test.each([[[ADD_TOOL]], [[]]])(
    "accepts failed turns, blank answers, empty results and calls made by hand",
    async (tools) => {
      const { model, requests } = await openScriptedModel(provider, () => "Fine");
      const messages = [
        userMessage("This turn failed"),
        userMessage("This one was stopped"),
        assistantMessage({ type: "reasoning", text: "Well" }, { type: "text", text: " " }),
        { ...userMessage(""), content: [toolCallPart("by hand")] },
        toolResultMessage("by hand", "hand-made result"),
        userMessage("Next"),
        assistantMessage(toolCallPart("c1"), toolCallPart("c2")),
        toolResultMessage("c2", "", { isError: true }),
        toolResultMessage("c1", '{"$ref":"#/a"}'),
        userMessage("Last"),
      ];
      expect(await askModel(model, { messages, tools })).toMatchObject({ end: "done", text: "Fine" });
      expect(requests).toMatchObject([{ text: "Last" }]);
      expect(JSON.stringify(requests[0].body)).toContain("hand-made result");
    },
  );

  test("is sent the images of the user and of tools, and the trace has the rest of the body exactly", async () => {
    const { model, requests } = await openScriptedModel(provider, () => "Three pixels");
    const content = [
      { type: "image", mimeType: "image/jpeg", data: PNG },
      { type: "resource_link", uri: "/files/2", name: "chart", mimeType: "image/png" },
    ];
    const messages = [
      userMessage("Look", { type: "image", mimeType: "image/png", url: "/files/1" }),
      assistantMessage(toolCallPart("c")),
      toolResultMessage("c", "", { content }),
    ];
    const { end, exchanges } = await askModel(model, { messages });
    expect(end).toBe("done");
    expect(requests[0].images).toEqual([PNG, PNG, PNG]);
    expect(exchanges).toMatchObject([
      { label: PROVIDERS[provider].id, response: { status: 200 }, usage: { inputTokens: 10 } },
    ]);
    expect(JSON.stringify(exchanges)).not.toMatch(new RegExp(`${API_KEY}|iVBOR|image/jpeg`));
    const traced = JSON.parse(exchanges[0].request.body.replaceAll(`[${PNG.length} characters of base64]`, PNG));
    expect({ model: requests[0].body.model, ...traced }).toEqual(requests[0].body);
  });

  test("calls a tool whose name and schema it would refuse as they are", async () => {
    const { model } = await openScriptedModel(provider, ({ tools, body }) => {
      const [key] = /filter[^"]+/.exec(JSON.stringify(body));
      return { calls: [{ name: tools[0], arguments: { [key]: "benchy" } }] };
    });
    const { calls, refusals, notices } = await askModel(model, { tools: [AWKWARD] });
    expect(calls).toMatchObject([
      { server: "3d-print", tool: "files/search.v2", arguments: { "filter[name]": "benchy" } },
    ]);
    expect([refusals, notices]).toEqual([{}, []]);
  });

  test("withdraws the text of a stream that breaks, and tries again", async () => {
    const { model } = await openScriptedModel(provider, (_request, index) =>
      index === 0 ? { text: "Hal", broken: true } : "Whole",
    );
    const { content, events, exchanges } = await askModel(model);
    expect(content).toEqual([{ type: "text", text: "Whole" }]);
    expect(events.map(({ type }) => type)).toEqual(["delta", "exchange", "discard", "notice", "delta", "exchange"]);
    expect(exchanges[0].error).toContain("broke off");
  });

  test("stops at once, keeping what was said, and aborts the request", async () => {
    const { model, requests } = await openScriptedModel(provider, () => ({ text: ["So far", new Promise(() => {})] }));
    const stop = new AbortController();
    const answer = await askModel(model, {
      signal: stop.signal,
      onEvent: ({ type }) => type === "delta" && stop.abort(),
    });
    expect(answer).toMatchObject({ end: "stopped", content: [{ type: "text", text: "So far" }] });
    await requests[0].aborted;
  });

  test("reports reaching the token limit, and leaves missing usage unknown", async () => {
    const { model } = await openScriptedModel(provider, () => ({ text: "And th", finish: "length", usage: null }));
    expect(await askModel(model)).toMatchObject({ end: "length", text: "And th", usage: null });
  });

  // Gemini sends arguments whole or not at all.
  test.skipIf(provider === "google")("refuses only the call that the token limit cut off", async () => {
    const calls = [TWO_CALLS.calls[0], { name: "math__add", arguments: '{"a": 1, "b' }];
    const { model } = await openScriptedModel(provider, () => ({ calls, finish: "length" }));
    const answer = await askModel(model);
    expect(answer.end).toBe("done");
    expect(answer.refusals).toEqual({ [answer.calls[1].callId]: expect.stringContaining("cut off") });
  });
});

test.each([
  ["openai", "authorization", `Bearer ${API_KEY}`],
  ["anthropic", "x-api-key", API_KEY],
  ["google", "x-goog-api-key", API_KEY],
  ["compatible", "authorization", `Bearer ${API_KEY}`],
])("%s gets its key in %s", async (provider, header, value) => {
  const { model, requests } = await openScriptedModel(provider, () => "Hi");
  await askModel(model);
  expect(requests[0].headers[header]).toBe(value);
});
