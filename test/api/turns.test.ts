import { describe, expect, test } from "vitest";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { signUp } from "../support/caller.ts";
import { addServer, callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf, shownText, storedText } from "../support/turns.ts";

const testbed = useTestbed();
const readOnly = (name, run) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, run });
const isDelta = (event) => event.type === "delta";
const typesOf = (events) => events.map(({ type }) => type).filter((type) => type !== "progress");
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

describe("a turn", () => {
  test("streams the call, its result and the answer, and stores them with their usage", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({ instructions: "Add before you answer." });
    const requests = testbed.scriptModel(callThenReport(server.toolCall("add", { a: 2, b: 3 })));
    const stream = await dialogue.streamTurn({ id: "first", text: "Add them" });
    const events = await stream.all();

    expect(stream.response.headers.get("cache-control")).toContain("no-transform");
    expect(events[0]).toMatchObject({ type: "progress", stage: "accepted", turnId: "first" });
    expect(typesOf(events)).toEqual(["tool_call", "tool_result", "delta", "complete"]);
    expect(events.find(({ type }) => type === "tool_call")).toMatchObject({ server: server.slug, tool: "add" });
    expect(events.at(-1)).toMatchObject({
      turnId: "first",
      reason: "done",
      usage: { inputTokens: 20, outputTokens: 10 },
    });

    const records = await dialogue.records();
    expect(records.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant"]);
    expect(records[3]).toMatchObject({
      id: events.find(isDelta).recordId,
      usage: { inputTokens: 10, outputTokens: 5 },
    });
    expect(storedText(records)).toBe("Results: 5");
    expect(requests[0].system).toContain("Add before you answer.");
    expect(server.methods()).toEqual(["tools/call"]);
  });

  test("contacts only the server whose tool is called, and a 2025 one is initialized once per dialogue", async () => {
    const [used, unused] = [await addServer(testbed.user, { kind: "session" }), await addServer(testbed.user)];
    const dialogue = await openDialogue(testbed.user, { servers: [used.slug, unused.slug] });
    testbed.scriptModel(callThenReport(used.toolCall("echo", { text: "a" }), used.toolCall("echo", { text: "b" })));
    await dialogue.turn({ text: "One" });
    await dialogue.turn({ text: "Two" });
    expect(used.methods().filter((method) => method === "initialize")).toHaveLength(1);
    expect(used.calls()).toHaveLength(4);
    expect(unused.requests).toEqual([]);
  });

  test("gives the model a failing tool, a dead server and wrong arguments as results", async () => {
    const [alive, dead] = [await addServer(testbed.user), await addServer(testbed.user)];
    const dialogue = await openDialogue(testbed.user, { servers: [alive.slug, dead.slug] });
    await dead.close();
    testbed.scriptModel(
      callThenReport(alive.toolCall("fail"), dead.toolCall("echo", { text: "x" }), alive.toolCall("add", { a: "two" })),
    );
    const { last, records } = await dialogue.turn({ text: "Try" });
    expect(last.reason).toBe("done");
    expect(partsOf(records, "tool_result").map(({ isError }) => isError)).toEqual([true, true, true]);
    expect(alive.calls().map(({ name }) => name)).toEqual(["fail"]);
  });

  test("ends after 20 steps, with a result for every call", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    const requests = testbed.scriptModel(() => ({ calls: [server.toolCall("echo", { text: "again" })] }));
    const { last, records } = await dialogue.turn({ text: "Loop" });
    expect([last.reason, requests.length, partsOf(records, "tool_result").length]).toEqual(["step_limit", 20, 20]);
  });

  test("whose model request fails keeps the message, and the dialogue stays usable", async () => {
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    testbed.scriptModel((_request, index) => (index === 0 ? { status: 401 } : "Better now"));
    expect((await dialogue.turn({ text: "One" })).last).toMatchObject({ type: "error", code: "model_auth" });
    await dialogue.turn({ text: "Two" });
    expect(partsOf(await dialogue.records(), "text").map(({ text }) => text)).toEqual(["One", "Two", "Better now"]);
  });

  test("with `fresh` lists every server's tools first, and a dead one does not block it", async () => {
    const [alive, dead] = [await addServer(testbed.user), await addServer(testbed.user)];
    const dialogue = await openDialogue(testbed.user, { servers: [alive.slug, dead.slug] });
    alive.options.tools = [...STANDARD_TOOLS, readOnly("newcomer")];
    await dead.close();
    const requests = testbed.scriptModel(() => "Hello");
    const events = await (await dialogue.streamTurn({ text: "Hi", fresh: true })).all();
    expect(requests[0].tools).toContain(`${alive.slug}__newcomer`);
    expect(events.filter(({ stage }) => stage === "server_unavailable").map(({ message }) => message)).toEqual([
      expect.stringContaining(dead.slug),
    ]);
    expect((await dialogue.trace()).map(({ label }) => label)).toContain("tools/list");
  });

  test("says so when one of the dialogue's servers has gone away", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    await testbed.user.delete(`/servers/${server.slug}`);
    testbed.scriptModel(() => "Hello");
    const events = await (await dialogue.streamTurn({ text: "Hi" })).all();
    expect(events.find(({ stage }) => stage === "server_unavailable").message).toContain(server.slug);
    expect(events.at(-1).reason).toBe("done");
  });

  test("keeps the user's image as a file that only they can read", async () => {
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const requests = testbed.scriptModel(() => "A pixel");
    const { records } = await dialogue.turn({ text: "What is it?", images: [{ mimeType: "image/png", data: PIXEL }] });
    const [{ url }] = partsOf(records, "image");
    expect(requests[0].images).toEqual([PIXEL]);
    expect(Buffer.from(await (await testbed.user.fetch(url)).arrayBuffer()).toString("base64")).toBe(PIXEL);
    expect((await (await signUp(testbed.product)).fetch(url)).status).toBe(404);
  });

  test("shortens a large result, and keeps the whole of it", async () => {
    const text = `${"가".repeat(35_999)}${"😀".repeat(700_000)}`;
    const content = [
      { type: "text", text },
      { type: "image", mimeType: "image/svg+xml", data: btoa("<svg/>") },
    ];
    const { server, dialogue } = await testbed.openDialogueWithServer({
      tools: [readOnly("big", () => ({ content }))],
    });
    const requests = testbed.scriptModel(({ results }) =>
      results.length > 0 ? "Read" : { calls: [server.toolCall("big")] },
    );
    await dialogue.turn({ text: "Fetch" });

    const [result] = partsOf(await dialogue.records(), "tool_result");
    expect(result).toMatchObject({
      truncated: true,
      content: [{ text: "가".repeat(35_999) }, { type: "resource_link" }],
    });
    expect((await (await testbed.user.fetch(result.url)).json()).content).toEqual(content);
    expect((await testbed.user.fetch(result.content[1].uri)).headers.get("content-type")).toBe(
      "application/octet-stream",
    );
    expect(requests[1].results[0].length).toBeLessThan(33_000);
  });
});

describe("a call by hand", () => {
  test("needs no model, approval or valid arguments, and the model sees it later", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw" });
    const requests = testbed.scriptModel(() => "I saw it");
    const { last, records } = await dialogue.turn({
      call: { server: server.slug, tool: "save_note", arguments: { text: 7 } },
    });
    expect(last).toMatchObject({ reason: "done", usage: null });
    expect(partsOf(records, "tool_result")[0].content).toEqual([{ type: "text", text: "Saved: 7" }]);
    expect(requests).toEqual([]);
    await dialogue.turn({ text: "And?" });
    expect(JSON.stringify(requests[0].body)).toContain("Saved: 7");
  });

  test("relays progress", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    const events = await (await dialogue.streamTurn({ call: { server: server.slug, tool: "count" } })).all();
    expect(events.filter(({ total }) => total === 3).map(({ progress }) => progress)).toEqual([1, 2, 3]);
  });

  test("is refused for a tool that is off or absent, or another user's server", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    const foreign = await addServer(await signUp(testbed.product));
    await testbed.user.put(`/toolbox/${server.slug}`, { tools: { echo: "off" } });
    for (const [slug, tool] of [
      [server.slug, "echo"],
      [server.slug, "nothing"],
      [foreign.slug, "add"],
    ]) {
      expect((await dialogue.turn({ call: { server: slug, tool } })).error.code).toBe("not_found");
    }
    expect([server.requests, foreign.requests, await dialogue.records()]).toEqual([[], [], []]);
  });
});

describe("joining", () => {
  test("a second tab gets the turn from its start, and a dropped one goes on where it was", async () => {
    const gate = Promise.withResolvers();
    testbed.scriptModel(() => ({ text: ["One, ", gate.promise, "two, ", "three."] }));
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const first = await dialogue.streamTurn({ text: "Count" });
    const before = await first.until(isDelta);
    await first.drop();
    const second = await dialogue.events();
    await second.until(isDelta);
    expect(await dialogue.status()).toBe("running");
    gate.resolve();

    expect(shownText(await second.all())).toBe("One, two, three.");
    const after = await (await dialogue.events(before.at(-1).id)).all();
    expect(shownText([...before, ...after])).toBe("One, two, three.");
    expect((await dialogue.events(after.at(-1).id)).response.status).toBe(204);
  });

  test("the same id joins its turn, running or long past, and another id is refused meanwhile", async () => {
    const gate = Promise.withResolvers();
    const requests = testbed.scriptModel(({ text }) => ({ text: [gate.promise, `You said ${text}`] }));
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const duplicates = await Promise.all([1, 2, 3].map(() => dialogue.streamTurn({ id: "a", text: "A" })));
    expect((await dialogue.turn({ id: "b", text: "B" })).error.code).toBe("conflict");
    gate.resolve();
    for (const duplicate of duplicates) expect(shownText(await duplicate.all())).toBe("You said A");

    await dialogue.turn({ id: "b", text: "B" });
    const again = await (await dialogue.streamTurn({ id: "a", text: "A" })).all();
    expect([shownText(again), again.at(-1).turnId]).toEqual(["You said A", "a"]);
    expect((await dialogue.turn({ id: "a", text: "A" })).records).toHaveLength(2);
    expect([requests.length, (await dialogue.records()).length]).toEqual([2, 4]);
  });

  test("a reader who never reads does not hold the turn back", async () => {
    testbed.scriptModel(() => ({ text: Array(2000).fill("x".repeat(100)) }));
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const stalled = await dialogue.streamTurn({ text: "Talk" });
    await expect.poll(dialogue.status).toBe("idle");
    expect(shownText(await stalled.all())).toHaveLength(200_000);
  });

  test("a dialogue without a turn has no events", async () => {
    expect((await (await openDialogue(testbed.user)).events()).response.status).toBe(204);
  });
});

describe("stop", () => {
  test("aborts the model's request and keeps what was said", async () => {
    const requests = testbed.scriptModel(() => ({ text: ["So far", forever] }));
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const stream = await dialogue.streamTurn({ text: "Talk" });
    await stream.until(isDelta);
    expect((await testbed.user.post(`${dialogue.path}/stop`)).body.status).toBe("idle");
    await requests[0].aborted;
    expect((await stream.all()).at(-1).reason).toBe("stopped");
    expect(storedText(await dialogue.records())).toBe("So far");
  });

  test.each(["modern", "session"])(
    "cancels calls at a %s server, and each has a result for the next turn",
    async (kind) => {
      let cancelled = 0;
      const hang = readOnly("hang", async (_input, { signal }) => {
        await new Promise((resolve) => signal.addEventListener("abort", resolve));
        cancelled++;
        return textResult("Cancelled");
      });
      const { server, dialogue } = await testbed.openDialogueWithServer({ kind, tools: [hang] });
      testbed.scriptModel((_request, index) =>
        index === 0 ? { calls: Array(6).fill(server.toolCall("hang")) } : "Fine",
      );
      await dialogue.streamTurn({ text: "Wait" });
      await expect.poll(() => server.calls().length).toBe(5);
      await testbed.user.post(`${dialogue.path}/stop`);
      await expect.poll(() => cancelled).toBe(5);
      expect(partsOf(await dialogue.records(), "tool_result").map(({ isError }) => isError)).toEqual(
        Array(6).fill(true),
      );
      expect((await dialogue.turn({ text: "Next" })).last.reason).toBe("done");
    },
  );
});

describe("the last turn", () => {
  test("can be retried and edited, and the model sees only the new one", async () => {
    const requests = testbed.scriptModel(({ text }, index) => `${text} ${index}`);
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    await dialogue.turn({ id: "1", text: "Keep" });
    await dialogue.turn({ id: "2", text: "Draft", images: [{ mimeType: "image/png", data: PIXEL }] });
    await dialogue.turn({ id: "3", replaces: "2" });
    const texts = async () => partsOf(await dialogue.records(), "text").map(({ text }) => text);
    expect(await texts()).toEqual(["Keep", "Keep 0", "Draft", "Draft 2"]);

    await dialogue.turn({ id: "4", replaces: "3", text: "Final" });
    expect(await texts()).toEqual(["Keep", "Keep 0", "Final", "Final 3"]);
    expect(JSON.stringify(requests[3].body)).not.toContain("Draft");
    expect(requests[3].images).toEqual([PIXEL]);
    expect((await dialogue.turn({ replaces: "1" })).error.code).toBe("conflict");
  });

  test("is kept when an edit would leave nothing of its message", async () => {
    testbed.scriptModel(() => "A pixel");
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const { records } = await dialogue.turn({ id: "1", images: [{ mimeType: "image/png", data: PIXEL }] });
    expect((await dialogue.turn({ replaces: "1", images: [] })).error?.message).toMatch(/^text/);
    expect(await dialogue.records()).toEqual(records);
  });

  test("is retried as a call if it was one", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    await dialogue.turn({ id: "1", call: { server: server.slug, tool: "echo", arguments: { text: "Hi" } } });
    await dialogue.turn({ replaces: "1" });
    expect([server.calls().length, (await dialogue.records()).length]).toEqual([2, 2]);
  });
});

describe("bad input", () => {
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);

  test.each([
    ["no text", { text: "  " }, 400, "text"],
    ["text of another type", { text: 5 }, 400, "text"],
    ["text and a call", { text: "a", call: { server: "ab", tool: "c" } }, 400, "call"],
    ["an image that is not base64", { images: [{ mimeType: "image/png", data: "%%" }] }, 400, "images.0.data"],
    ["an image type that no model takes", { images: [{ mimeType: "image/svg+xml", data: PIXEL }] }, 400, "mimeType"],
    ["100,001 characters", { text: "a".repeat(100_001) }, 413, "100,000"],
    ["65 levels", { text: "a", extra: nested(64) }, 400, "64 levels"],
  ])("%s is refused by name, and nothing is stored", async (_name, body, status, named) => {
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    const answer = await testbed.user.post(`${dialogue.path}/turns`, body);
    expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(named)]);
    expect(await dialogue.records()).toEqual([]);
  });

  test.each([
    ["100,000 characters outside the BMP", { text: "😀".repeat(100_000) }],
    ["64 levels", { text: "a", extra: nested(63) }],
  ])("%s is accepted", async (_name, body) => {
    const dialogue = await openDialogue(testbed.user, { servers: [], model: "offline" });
    expect((await dialogue.turn(body)).last.reason).toBe("done");
  });

  test("half an emoji is stored as a whole character", async () => {
    const dialogue = await openDialogue(testbed.user, { servers: [], model: "offline" });
    await dialogue.turn({ text: "half \ud83d" });
    expect((await dialogue.records())[0].content).toEqual([{ type: "text", text: "half \ufffd" }]);
  });
});

describe("tool search", () => {
  const tools = (count) =>
    Array.from({ length: count }, (_, index) => ({
      ...readOnly(`tool_${index}`),
      description: `Does chore number ${index}.`,
    }));

  test("changes nothing for 50 tools", async () => {
    const { dialogue } = await testbed.openDialogueWithServer({ tools: tools(50) });
    const requests = testbed.scriptModel(() => "Hello");
    await dialogue.turn({ text: "Hi" });
    expect(requests[0].tools).toHaveLength(50);
  });

  test("stands in from the next turn on, once a provider's refusal has shown a smaller context", async () => {
    const long = tools(80).map((tool) => ({ ...tool, description: "날씨를알려줍니다".repeat(50) }));
    const { dialogue } = await testbed.openDialogueWithServer({ tools: long });
    const requests = testbed.scriptModel(({ tools }) =>
      tools.length > 40 ? { status: 400, message: "This model's maximum context length is 32000 tokens." } : "Hello",
    );
    await dialogue.turn({ text: "Hi" });
    await dialogue.turn({ text: "Again" });
    expect(requests.map(({ tools }) => tools.length)).toEqual([80, 1, 1]);
  });

  test("stands in for more tools than the model takes, and what it loads stays for the dialogue", async () => {
    const forecast = { ...readOnly("forecast"), description: "Gives tomorrow's weather for a city." };
    const { server, dialogue } = await testbed.openDialogueWithServer({ tools: [...tools(200), forecast] });
    const steps = [
      { calls: [{ name: "madang__search_tools", arguments: { query: "weather" } }] },
      { calls: [server.toolCall("forecast")] },
    ];
    const requests = testbed.scriptModel((_request, index) => steps[index] ?? "Sunny");
    const events = await (await dialogue.streamTurn({ text: "Weather?" })).all();
    await dialogue.turn({ text: "Thanks" });

    expect(events.find(({ stage }) => stage === "tool_search").message).toContain("201 tools");
    expect(requests[0].tools).toEqual(["madang__search_tools"]);
    expect(requests[3].tools).toEqual(["madang__search_tools", `${server.slug}__forecast`]);
    expect(server.calls().map(({ name }) => name)).toEqual(["forecast"]);
  });
});
