import { expect, test } from "vitest";
import { textResult } from "../fixtures/mcp-server.ts";
import { createTaskServer, NAME_REQUEST, SAMPLING_REQUEST } from "../fixtures/mcp-tasks.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { partsOf, storedText } from "../support/turns.ts";

const testbed = useTestbed();

async function openStudio() {
  const { intercept, tasks } = createTaskServer();
  return { tasks, ...(await testbed.openDialogueWithServer({ intercept })) };
}

test("a 2026 server logs, and gets no roots and the model's answer to its own prompt alone", async () => {
  const { server, dialogue } = await openStudio();
  const chat = callThenReport(server.toolCall("haiku"));
  const requests = testbed.scriptModel((request) => (request.body.max_tokens ? "Drip, drop" : chat(request)));
  const events = await (await dialogue.streamTurn({ text: "My secret" })).all();
  const [request] = events.at(-1).requests;
  const { callId } = request;
  expect(request).toMatchObject({ kind: "sampling", server: server.slug, ...SAMPLING_REQUEST.params });
  expect(events.filter(({ stage }) => stage === "log")).toMatchObject([
    { callId, level: "debug", message: "Finding a poet" },
  ]);

  await dialogue.answer({ requestId: request.id, action: "accept" });
  expect(requests[1].body).toMatchObject({
    max_tokens: 50,
    messages: [
      { role: "system", content: "You write haiku." },
      { role: "user", content: "Write about rain." },
    ],
  });
  const [result] = partsOf(await dialogue.records(), "tool_result");
  expect(JSON.parse(result.content[0].text)).toMatchObject({
    poem: { content: { text: "Drip, drop" } },
    roots: { roots: [] },
  });
  expect(result.logs).toEqual([
    { level: "debug", logger: "poet", message: "Finding a poet" },
    { level: "warning", logger: "poet", message: '{"lines":3}' },
  ]);
  expect(requests[2].bodyText).not.toContain("Finding a poet");
  expect((await dialogue.trace(`callId=${callId}`)).map(({ kind }) => kind)).toEqual(["mcp", "model", "mcp"]);
});

test("a 2026 task shows its status, goes on without a reader, asks a question and finishes", async () => {
  const { server, dialogue, tasks } = await openStudio();
  testbed.scriptModel(callThenReport(server.toolCall("report")));
  const stream = await dialogue.streamTurn({ text: "Report" });
  await stream.until(({ stage }) => stage === "task");
  await tasks[0].status("Reading");
  await stream.until(({ stage, message }) => stage === "task" && message === "Reading");
  await stream.drop();

  void tasks[0].requireInput({ who: NAME_REQUEST }).then(({ who }) => tasks[0].complete(textResult(who.content.name)));
  await expect.poll(dialogue.status, { timeout: 30_000 }).toBe("waiting");
  const [request] = (await (await dialogue.events()).all()).at(-1).requests;
  const { records } = await dialogue.answer({ requestId: request.id, action: "accept", content: { name: "Jun" } });
  expect([storedText(records), server.calls().length]).toEqual(["Results: Jun", 1]);
});

test("Stop cancels the task of a call by hand at its server", async () => {
  const { server, dialogue, tasks } = await openStudio();
  const stream = await dialogue.streamTurn({ call: { server: server.slug, tool: "report" } });
  await stream.until(({ stage }) => stage === "task");
  expect((await testbed.user.post(`${dialogue.path}/stop`)).body.status).toBe("idle");
  expect(tasks[0].signal.aborted).toBe(true);
  expect((await stream.all()).slice(-2)).toMatchObject([{ cause: "stopped" }, { reason: "stopped" }]);
});
