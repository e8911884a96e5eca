import { expect, test } from "vitest";
import { startEverything } from "../fixtures/everything.ts";
import { textResult } from "../fixtures/mcp-server.ts";
import { createTaskServer } from "../fixtures/mcp-tasks.ts";
import { expectSuccess } from "../support/market.ts";
import { callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";
import { followTurnToEnd } from "./scenario.ts";

const testbed = useTestbed();

async function killAndRestart(meanwhile = () => {}) {
  await testbed.product.kill();
  await meanwhile();
  await testbed.product.restart();
}

const resultOf = async (dialogue) => partsOf(await dialogue.records(), "tool_result")[0];
const toolCallsIn = async (dialogue) =>
  (await dialogue.trace("limit=100")).filter(({ label }) => label === "tools/call");

async function callEverything(tool, input, transport?) {
  const { slug } = await expectSuccess(testbed.user.post("/servers", { url: await startEverything(transport) }));
  const dialogue = await openDialogue(testbed.user, { servers: [slug] });
  return { dialogue, stream: await dialogue.streamTurn({ call: { server: slug, tool, arguments: input } }) };
}

test("after SIGKILL during a 2026 task, the alarm alone fetches its result", async () => {
  const { intercept, tasks } = createTaskServer();
  const { server, dialogue } = await testbed.openDialogueWithServer({ intercept });
  const requests = testbed.scriptModel(callThenReport(server.toolCall("report")));
  const seen = await (await dialogue.streamTurn({ id: "a", text: "Go" })).until(({ stage }) => stage === "task");
  await killAndRestart(() => tasks[0].complete(textResult("The report")));
  await expect.poll(() => requests.at(-1).results, { timeout: 60_000 }).toEqual(["The report"]);
  const events = await followTurnToEnd(testbed.user, dialogue.path, { id: "a", text: "Go" }, seen);
  expect(events.filter(({ type }) => type === "tool_result")).toHaveLength(1);
  expect(server.calls()).toHaveLength(1);
}, 120_000);

test("after SIGKILL during a 2025 task and again during its question, the reference server gets the answer", async () => {
  const { dialogue, stream } = await callEverything("simulate-research-query", { topic: "python", ambiguous: true });
  await stream.until(({ stage }) => stage === "task");
  await killAndRestart();
  const { requests } = (await (await dialogue.events()).all()).at(-1);
  await killAndRestart();
  expect((await (await dialogue.events()).all()).at(-1).requests).toEqual(requests);
  await dialogue.answer({ requestId: requests[0].id, action: "accept", content: { interpretation: "snake" } });
  expect((await resultOf(dialogue)).content[0].text).toContain("Research Report: python (snake)");
  expect(await toolCallsIn(dialogue)).toHaveLength(1);
}, 180_000);

test("after SIGKILL before and after a 2026 sampling request is accepted, the server gets one answer", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ intercept: createTaskServer().intercept });
  const requests = testbed.scriptModel((_request, index) => (index === 0 ? { text: [forever] } : "Drip"));
  const { last } = await dialogue.turn({ call: { server: server.slug, tool: "haiku" } });
  await killAndRestart();
  await dialogue.streamAnswer({ requestId: last.requests[0].id, action: "accept" });
  await expect.poll(() => requests).toHaveLength(1);
  await killAndRestart();
  await (await dialogue.events()).all();
  expect(await resultOf(dialogue)).toMatchObject({
    isError: false,
    samplings: [{ text: "Drip" }],
    logs: { length: 2 },
  });
  expect(server.calls().map(({ inputResponses }) => inputResponses?.poem.content.text)).toEqual([undefined, "Drip"]);
}, 180_000);

test("after SIGKILL during a sampling request that a 2025 server holds open, the call is not repeated", async () => {
  const requests = testbed.scriptModel(() => "Drip");
  const { dialogue, stream } = await callEverything("trigger-sampling-request", { prompt: "Rain" });
  expect((await stream.all()).at(-1).requests).toMatchObject([{ kind: "sampling" }]);
  await killAndRestart();
  expect((await (await dialogue.events()).all()).at(-1).type).toBe("complete");
  expect(await resultOf(dialogue)).toMatchObject({ reason: "call_interrupted", inputRequest: "lapsed" });
  expect([requests, await toolCallsIn(dialogue)]).toEqual([[], []]);
}, 120_000);

test("a task on HTTP+SSE keeps its session between polls", async () => {
  const { dialogue, stream } = await callEverything("simulate-research-query", { topic: "rain" }, "sse");
  await stream.all();
  expect((await resultOf(dialogue)).content[0].text).toContain("Research Report: rain");
}, 120_000);
