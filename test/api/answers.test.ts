import { describe, expect, test } from "vitest";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { partsOf, storedText } from "../support/turns.ts";

const testbed = useTestbed();

async function startTurnNeedingApproval(...texts) {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  const requests = testbed.scriptModel(callThenReport(...texts.map((text) => server.toolCall("save_note", { text }))));
  const { last } = await dialogue.turn({ text: "Save it" });
  return { server, dialogue, requests, asked: last.requests };
}

describe("approval", () => {
  test("is asked for a tool that is not read-only, once the others have run", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    testbed.scriptModel(
      callThenReport(server.toolCall("save_note", { text: "a" }), server.toolCall("echo", { text: "b" })),
    );
    const paused = await (await dialogue.streamTurn({ text: "Go" })).all();
    const [request] = paused.at(-1).requests;
    expect(request).toMatchObject({ kind: "approval", server: server.slug });
    expect([server.calls().map(({ name }) => name), await dialogue.status()]).toEqual([["echo"], "waiting"]);
    expect((await dialogue.events(paused.at(-1).id)).response.status).toBe(204);

    const rest = await (await dialogue.streamAnswer({ requestId: request.id, action: "accept" })).all();
    expect(rest.filter(({ type }) => type === "tool_result").map(({ callId }) => callId)).toEqual([request.callId]);
    expect(rest.at(-1).reason).toBe("done");
    expect(await (await dialogue.events()).all()).toEqual([...paused.slice(0, -1), ...rest]);
  });

  test("is answered once, even by two tabs at the same moment", async () => {
    const { server, dialogue, asked } = await startTurnNeedingApproval("a");
    const answers = await Promise.all([1, 2].map(() => dialogue.answer({ requestId: asked[0].id, action: "accept" })));
    expect(answers.map(({ last, error }) => last?.reason ?? error.code).sort()).toEqual(["conflict", "done"]);
    expect(server.calls()).toHaveLength(1);
    expect((await dialogue.answer({ requestId: "other", action: "accept" })).error.code).toBe("not_found");
  });

  test("takes each request alone: one is declined, and one runs with edited arguments", async () => {
    const { server, dialogue, requests, asked } = await startTurnNeedingApproval("a", "b");
    const { last } = await dialogue.answer({ requestId: asked[0].id, action: "decline" });
    expect(last.requests).toEqual([asked[1]]);
    const { records } = await dialogue.answer({
      requestId: asked[1].id,
      action: "accept",
      arguments: { text: "edited" },
    });
    expect(partsOf(records, "tool_result")).toMatchObject([{ isError: true }, { editedArguments: { text: "edited" } }]);
    expect(server.calls().map((call) => call.arguments)).toEqual([{ text: "edited" }]);
    expect(requests[1].results[0]).toContain("declined");
  });

  test("is not asked again after an answer with `always`", async () => {
    const { server, dialogue, asked } = await startTurnNeedingApproval("a");
    await dialogue.answer({ requestId: asked[0].id, action: "accept", always: true });
    expect((await dialogue.turn({ text: "Again" })).last.reason).toBe("done");
    const { items } = (await testbed.user.get("/toolbox?limit=100")).body;
    expect(items.find((item) => item.server === server.slug).tools).toEqual({ save_note: "allow" });
  });

  test("stores nothing of an answer that is refused, not even its `always`", async () => {
    const { server, dialogue, asked } = await startTurnNeedingApproval("a");
    const answer = { requestId: asked[0].id, action: "accept", always: true, arguments: { text: "a".repeat(300_000) } };
    expect((await dialogue.answer(answer)).error.code).toBe("too_large");
    const { items } = (await testbed.user.get("/toolbox?limit=100")).body;
    expect([items.find((item) => item.server === server.slug).tools, await dialogue.status()]).toEqual([{}, "waiting"]);
  });

  test.each([
    [{ approval: "always" }, "echo", "input_required"],
    [{ approval: "never" }, "save_note", "complete"],
    [{ approval: "never", tools: { echo: "ask" } }, "echo", "input_required"],
    [{ approval: "always", tools: { save_note: "allow" } }, "save_note", "complete"],
  ])("follows the binding %j for %s", async (binding, tool, lastEventType) => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    await testbed.user.put(`/toolbox/${server.slug}`, binding);
    testbed.scriptModel(callThenReport(server.toolCall(tool, { text: "a" })));
    expect((await dialogue.turn({ text: "Go" })).last.type).toBe(lastEventType);
  });

  test("does not run a tool that was switched off during the wait", async () => {
    const { server, dialogue, asked } = await startTurnNeedingApproval("a");
    await testbed.user.put(`/toolbox/${server.slug}`, { tools: { save_note: "off" } });
    const { records } = await dialogue.answer({ requestId: asked[0].id, action: "accept" });
    expect([partsOf(records, "tool_result")[0].isError, server.calls()]).toEqual([true, []]);
  });

  test.each([
    ["a new turn", (dialogue) => dialogue.turn({ text: "Never mind" })],
    ["a stop", (dialogue) => testbed.user.post(`${dialogue.path}/stop`)],
  ])("is declined by %s", async (_name, interrupt) => {
    const { server, dialogue, asked } = await startTurnNeedingApproval("a");
    testbed.scriptModel(() => "Fine");
    await interrupt(dialogue);
    expect(partsOf(await dialogue.records(), "tool_result")).toMatchObject([
      { callId: asked[0].callId, isError: true },
    ]);
    expect((await dialogue.answer({ requestId: asked[0].id, action: "accept" })).error.code).toBe("conflict");
    expect([server.calls(), await dialogue.status()]).toEqual([[], "idle"]);
  });

  test("survives a restart", async () => {
    const { dialogue, asked } = await startTurnNeedingApproval("a");
    await testbed.product.restart();
    expect((await (await dialogue.events()).all()).at(-1).requests).toEqual(asked);
    expect(storedText((await dialogue.answer({ requestId: asked[0].id, action: "accept" })).records)).toBe(
      "Results: Saved: a",
    );
  });
});

describe.each(["modern", "session", "sse"])("a form from a %s server", (kind) => {
  async function startTurnNeedingForm() {
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind });
    testbed.scriptModel(callThenReport(server.toolCall("ask_name")));
    const [request] = (await dialogue.turn({ text: "Greet me" })).last.requests;
    return { dialogue, request };
  }

  test("stays open after values that do not fit, and goes on with those that do", async () => {
    const { dialogue, request } = await startTurnNeedingForm();
    expect(request).toMatchObject({ kind: "form", message: "What is your name?", schema: { required: ["name"] } });
    const refused = await dialogue.answer({ requestId: request.id, action: "accept", content: { name: 5 } });
    expect(refused.error).toMatchObject({ code: "invalid_request", message: expect.stringContaining("content.name") });
    const { records } = await dialogue.answer({ requestId: request.id, action: "accept", content: { name: "마당" } });
    expect(storedText(records)).toBe("Results: Hello, 마당.");
  });

  test("can be declined", async () => {
    const { dialogue, request } = await startTurnNeedingForm();
    const { records } = await dialogue.answer({ requestId: request.id, action: "decline" });
    expect(storedText(records)).toContain("No name: decline.");
  });

  test("is ended by a stop", async () => {
    const { dialogue } = await startTurnNeedingForm();
    expect((await testbed.user.post(`${dialogue.path}/stop`)).body.status).toBe("idle");
    expect(partsOf(await dialogue.records(), "tool_result")).toMatchObject([{ isError: true }]);
  });
});

test("a key that stops working pauses the turn, which goes on with the new one", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ key: { "x-key": "first-secret" } });
  server.options.key = { "x-key": "second-secret" };
  testbed.scriptModel(callThenReport(server.toolCall("echo", { text: "in" })));
  const [request] = (await dialogue.turn({ text: "Go" })).last.requests;
  expect(request.kind).toBe("auth");

  await testbed.user.put(`/toolbox/${server.slug}`, { credentials: server.options.key });
  expect(storedText((await dialogue.answer({ requestId: request.id, action: "accept" })).records)).toBe("Results: in");
  const trace = await dialogue.trace(`callId=${request.callId}`);
  expect(trace.map(({ response }) => response.status)).toEqual([401, 200]);
  expect(JSON.stringify(trace)).not.toMatch(/(first|second)-secret/);
});
