import { describe, expect, test } from "vitest";
import { connectionTo, openMemoryDialogue, scriptedModel } from "../../../test/support/memory-dialogue.ts";
import { shownText } from "../../../test/support/turns.ts";
import { explain } from "../../contract/reasons/explain.ts";

const text = (words: string) => ({ type: "text", text: words });
const REQUEST = { systemPrompt: "Be brief.", messages: [{ role: "user", content: text("Rain?") }], maxTokens: 9 };
const MESSAGE = { role: "assistant", content: text("Drip"), model: "scripted", stopReason: "endTurn" };
const CAP_REACHED = explain("user_token_cap_reached", { needed: 2, used: 9, limit: 10 });

/** Opens a dialogue whose model calls `tool`. To a sampling request, the model gives each of `replies` in turn. */
function open(tool: string, replies: unknown[] = ["Drip"], request = REQUEST) {
  const model = scriptedModel(({ messages, maxOutputTokens }) => {
    if (maxOutputTokens) return replies.length > 1 ? replies.shift() : replies[0];
    return messages.at(-1).role === "user" ? { calls: [{ tool }] } : "Done";
  });
  const ask = (sample) => sample(request, new AbortController().signal, "1");
  const tools = {
    stateless: ({ continuation }) =>
      continuation
        ? JSON.stringify(continuation.samples)
        : { kind: "input", elicitations: {}, samplings: { a: request } },
    held: async (_request, { sample }) => JSON.stringify(await ask(sample)),
    async greedy(_request, { sample }) {
      for (;;) {
        const { error } = await ask(sample);
        if (error) return error.message;
      }
    },
    chatty(_request, { onLog }) {
      for (let line = 0; line < 205; line++) onLog({ level: "info", message: `Line ${line}` });
      return "Logged";
    },
  };
  const dialogue = openMemoryDialogue({ model, tools });
  return Object.assign(dialogue, {
    sampled: () => model.requests.filter(({ maxOutputTokens }) => maxOutputTokens),
    serverGot: () => JSON.parse(dialogue.results()[0].content[0].text),
  });
}

describe.each([
  ["stateless", { a: MESSAGE }, { a: null }],
  ["held", { result: MESSAGE }, { error: { code: -1, message: "User rejected sampling request" } }],
])("a %s sampling request", (tool, accepted, declined) => {
  test("is shown in full, and once accepted runs on the model with nothing of the dialogue", async () => {
    const dialogue = open(tool);
    const { requests } = await dialogue.turn("A secret");
    expect([requests, dialogue.sampled()]).toMatchObject([[{ kind: "sampling", model: "scripted", ...REQUEST }], []]);
    expect((await dialogue.answer(requests[0], "accept")).usage).toEqual({ inputTokens: 30, outputTokens: 3 });
    expect(dialogue.sampled()).toMatchObject([
      { system: "Be brief.", tools: [], maxOutputTokens: 9, messages: [{ role: "user", content: [text("Rain?")] }] },
    ]);
    expect([dialogue.serverGot(), shownText(dialogue.events)]).toEqual([accepted, "Done"]);
    expect(dialogue.results()[0].samplings).toMatchObject([{ model: "scripted", text: "Drip" }]);
  });

  test("that is declined asks no model", async () => {
    const dialogue = open(tool);
    await dialogue.answer((await dialogue.turn()).requests[0], "decline");
    expect([dialogue.serverGot(), dialogue.sampled()]).toEqual([declined, []]);
  });

  test("of a call by hand runs on the dialogue's model", async () => {
    const dialogue = open(tool);
    const content = [{ type: "tool_call", callId: "c", server: "lab", tool, arguments: {} }];
    const { requests } = await dialogue.turn("", { model: null, dialogueModel: "scripted", content });
    await dialogue.answer(requests[0], "accept");
    expect(dialogue.serverGot()).toEqual(accepted);
  });

  test("is stopped while the model answers", async () => {
    const dialogue = open(tool, [{ end: "hang" }]);
    dialogue.submit((await dialogue.turn()).requests[0], "accept");
    await dialogue.until(() => dialogue.sampled().length);
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    await dialogue.advance();
    expect([dialogue.runner.journal.status, dialogue.sent.length, dialogue.results().length]).toEqual(["idle", 1, 1]);
  });
});

test.each([
  ["lost the server", []],
  ["switched the tool off", [connectionTo("lab", ["chatty"])]],
])("a request that is held open lapses if its user has %s before accepting it", async (_what, connections) => {
  const dialogue = open("held");
  const { requests } = await dialogue.turn();
  dialogue.resources.connections = connections;
  await dialogue.answer(requests[0], "accept");
  expect([dialogue.serverGot().error.code, dialogue.sampled()]).toEqual([-1, []]);
  expect(dialogue.results()[0].inputRequest).toBe("lapsed");
});

test("the model is not paid to answer a server that its user has lost", async () => {
  const dialogue = open("stateless");
  const { requests } = await dialogue.turn();
  dialogue.resources.connections = [];
  await dialogue.answer(requests[0], "accept");
  expect([dialogue.results()[0].reason, dialogue.sampled()]).toEqual(["call_server_gone", []]);
});

test("a spent cap is told to the user, and not to the server", async () => {
  const [held, stateless] = ["held", "stateless"].map((tool) => open(tool, [{ end: CAP_REACHED }]));
  for (const dialogue of [held, stateless]) {
    await dialogue.answer((await dialogue.turn()).requests[0], "accept");
    expect(dialogue.results()[0].samplings).toMatchObject([{ error: { reason: "user_token_cap_reached" } }]);
  }
  expect(held.serverGot().error.message).toBe("The client's model could not answer.");
  expect([stateless.results()[0].reason, stateless.sent.length]).toEqual(["sampling_failed", 1]);
});

test("a restart while the model answers asks it again, and the server gets one answer", async () => {
  const dialogue = open("stateless", [{ end: "hang" }, "Drip"]);
  dialogue.submit((await dialogue.turn()).requests[0], "accept");
  await dialogue.until(() => dialogue.sampled().length);
  await dialogue.restart();
  await dialogue.closed();
  expect([dialogue.serverGot(), dialogue.sent.length]).toEqual([{ a: MESSAGE }, 2]);
});

test("a turn is asked for sampling ten times at most", async () => {
  const dialogue = open("greedy");
  let last = await dialogue.turn();
  while (last.requests) last = await dialogue.answer(last.requests[0], "accept");
  expect([dialogue.sampled().length, dialogue.results()[0].content[0].text]).toEqual([
    10,
    expect.stringContaining("at most 10"),
  ]);
});

test("a server's messages reach the model with alternating roles, and with their images", async () => {
  const image = { type: "image", mimeType: "image/png", data: "iVBOR" };
  const messages = [
    { role: "assistant", content: text("Hello") },
    { role: "user", content: [text("One"), image] },
    { role: "user", content: text("Two") },
  ];
  const dialogue = open("held", ["Drip"], { messages, maxTokens: 9 });
  await dialogue.answer((await dialogue.turn()).requests[0], "accept");
  const [sent] = dialogue.sampled();
  expect(sent.messages.map(({ role, content }) => [role, content[0].text])).toEqual([
    ["user", ""],
    ["assistant", "Hello"],
    ["user", "One\n\nTwo"],
  ]);
  expect(sent.loadImage(sent.messages[2].content[1].url)).toBe("iVBOR");
});

test("a call's first 200 log lines are events and stay with its result, and the rest are counted", async () => {
  const dialogue = open("chatty");
  await dialogue.turn();
  const [{ logs, logsOmitted }] = dialogue.results();
  expect([logs.length, logsOmitted]).toEqual([200, 5]);
  expect(dialogue.notices("log")).toEqual(logs.map(({ message }) => message));
});
