import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectionTo, openMemoryDialogue, scriptedModel } from "../../../test/support/memory-dialogue.ts";
import { MAX_RECOVERIES } from "./runner.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: { n: { default: 1 } } } };
const working = (message?) => ({ kind: "task", continuation: { state: "task", answers: {} }, pollMs: 2000, message });

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
});

/** Begins a turn in which the tool `long` becomes a task, whose polls `poll` answers, and waits until it sleeps. */
async function startTask(poll, { others = [], ...options } = {}) {
  const calls = ["long", ...others].map((tool) => ({ tool }));
  const model = scriptedModel(({ messages }) => (messages.at(-1).role === "user" ? { calls } : "Done"));
  const tools = {
    long: (request, hooks) => (request.continuation ? poll(request, hooks) : working()),
    write: () => "Written",
    hang: () => new Promise(() => {}),
  };
  const dialogue = openMemoryDialogue({ model, tools, asks: ["write"], ...options });
  const isSleeping = () => dialogue.runner.journal.turn.calls[0]?.state === "sleeping";
  dialogue.begin();
  await dialogue.until(isSleeping);
  return Object.assign(dialogue, {
    toolCalls: () => dialogue.sent.filter(({ tool, continuation }) => tool === "long" && !continuation).length,
    /** Lets time pass up to the next poll, and waits until that has been sent. */
    async nextPoll() {
      await dialogue.until(isSleeping);
      const { length } = dialogue.sent;
      vi.setSystemTime(dialogue.runner.journal.pollAt);
      await dialogue.until(() => dialogue.sent.length > length);
    },
  });
}

test("a task has no run between polls, reports each new status, and ends with its result", async () => {
  const polls = [working("Reading"), working("Reading"), working("Writing"), "The report"];
  const dialogue = await startTask(() => polls.shift());
  const { journal } = dialogue.runner;
  expect([journal.status, journal.active, dialogue.closedToolboxes]).toEqual(["running", false, 1]);
  while (polls.length > 0) await dialogue.nextPoll();
  expect(await dialogue.closed()).toMatchObject({ reason: "done" });
  expect(dialogue.notices("task")).toEqual([undefined, "Reading", "Writing"]);
  expect(dialogue.results()).toMatchObject([{ content: [{ text: "The report" }], durationMs: 8000, sent: true }]);
  expect([journal.log.notes(), dialogue.commitsWithoutAlarm]).toEqual([{}, 0]);
});

test("a task is polled while another call runs", async () => {
  const dialogue = await startTask(() => "The report", { others: ["hang"] });
  await dialogue.nextPoll();
  await dialogue.until(() => dialogue.results().length === 1);
  expect(dialogue.runner.journal.turn.calls).toMatchObject([{ tool: "hang", state: "started" }]);
});

test.each([[[]], [["hang"]]])("a task is not polled once its user has lost the server, beside %j", async (others) => {
  const dialogue = await startTask(() => working(), { others });
  dialogue.resources.connections = [];
  vi.setSystemTime(dialogue.runner.journal.pollAt);
  await dialogue.until(() => dialogue.results().length === 1);
  expect(dialogue.results()).toMatchObject([{ reason: "task_server_gone", cause: "outcome_unknown" }]);
  expect(dialogue.sent.filter(({ continuation }) => continuation)).toEqual([]);
  expect(dialogue.auditEntries()).toMatchObject([{ outcome: "error", detail: "outcome_unknown" }]);
});

test("another call's approval does not wait for a task", async () => {
  const dialogue = await startTask(() => "The report", { others: ["write"] });
  dialogue.submit((await dialogue.closed()).requests[0], "accept");
  await dialogue.nextPoll();
  expect(await dialogue.closed()).toMatchObject({ reason: "done" });
  expect(dialogue.results().map(({ content }) => content[0].text)).toEqual(["Written", "The report"]);
});

test("an HTTP+SSE server's task keeps its session open", async () => {
  const connections = [connectionTo("lab", ["long"], { protocol: { transport: "sse" } })];
  const dialogue = await startTask(() => working(), { connections });
  await dialogue.nextPoll();
  await dialogue.nextPoll();
  expect(dialogue.closedToolboxes).toBe(0);
  expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
  expect(dialogue.cancelled).toHaveLength(1);
});

describe("a task is cancelled", () => {
  test.each([
    ["between polls", null],
    ["in mid-poll", () => new Promise(() => {})],
    ["while it asks", () => ({ kind: "input", elicitations: { sure: FORM }, state: "task" })],
  ])("by a stop %s", async (_when, poll) => {
    const dialogue = await startTask(poll);
    if (poll) await dialogue.nextPoll();
    await dialogue.advance();
    expect(await dialogue.stop()).toMatchObject({ reason: "stopped" });
    expect(dialogue.results()).toMatchObject([
      { cause: "stopped", reason: "task_stopped", callId: dialogue.cancelled[0] },
    ]);
  });

  test("at its time limit, after few polls", async () => {
    const dialogue = await startTask(() => working());
    while (dialogue.results().length === 0) {
      await dialogue.nextPoll();
      await dialogue.advance();
    }
    expect(dialogue.results()).toMatchObject([
      { reason: "task_timed_out", values: { minutes: 60 }, durationMs: 3_600_000 },
    ]);
    expect(dialogue.cancelled).toHaveLength(1);
    expect(dialogue.sent.length).toBeLessThan(140);
  });

  test("but not for the time that it waited for the user", async () => {
    const polls = [{ kind: "input", elicitations: { sure: FORM }, state: "task" }, working(), "The report"];
    const dialogue = await startTask(() => polls.shift());
    await dialogue.nextPoll();
    const { requests } = await dialogue.closed();
    vi.setSystemTime(Date.now() + 86_400_000);
    dialogue.submit(requests[0], "accept");
    await dialogue.nextPoll();
    await dialogue.closed();
    expect([dialogue.results()[0].isError, dialogue.cancelled]).toEqual([false, []]);
  });
});

describe("a restart", () => {
  test("between polls goes unnoticed, however often", async () => {
    const dialogue = await startTask(() => "The report");
    for (let count = 0; count <= MAX_RECOVERIES; count++) await dialogue.restart();
    await dialogue.nextPoll();
    expect(await dialogue.closed()).toMatchObject({ reason: "done" });
    expect([dialogue.notices("recovered"), dialogue.toolCalls()]).toEqual([[], 1]);
  });

  test("in mid-poll asks for the task again", async () => {
    const polls = [new Promise(() => {}), "The report"];
    const dialogue = await startTask(() => polls.shift());
    await dialogue.nextPoll();
    await dialogue.restart();
    await dialogue.closed();
    expect([dialogue.results()[0].isError, dialogue.toolCalls()]).toEqual([false, 1]);
  });

  test.each(["before", "after"])("%s any one commit never calls the tool again", async (point) => {
    const samplings = {
      poem: { messages: [{ role: "user", content: { type: "text", text: "Rain?" } }], maxTokens: 9 },
    };
    const causes = [];
    for (let commit = 1; commit <= 16; commit++) {
      const server = { calls: 0, isAnswered: false };
      function long({ continuation }) {
        if (!continuation) server.calls++;
        if (continuation?.samples) server.isAnswered = true;
        if (!continuation || continuation.samples) return working();
        return server.isAnswered ? "The report" : { kind: "input", elicitations: {}, samplings, state: "task" };
      }
      const model = scriptedModel(({ messages, maxOutputTokens }) =>
        messages.length === 1 && !maxOutputTokens ? { calls: [{ tool: "long" }] } : "Done",
      );
      const dialogue = openMemoryDialogue({ model, tools: { long }, crashes: { [commit]: point } });
      await dialogue.until(() => {
        const { journal } = dialogue.runner;
        if (!journal) dialogue.begin();
        else if (journal.status === "waiting") dialogue.submit(journal.log.closing.requests[0], "accept");
        else if (journal.pollAt) vi.setSystemTime(journal.pollAt);
        return journal?.status === "idle";
      });
      expect([server.calls <= 1, dialogue.results().length, dialogue.commitsWithoutAlarm]).toEqual([true, 1, 0]);
      causes.push(dialogue.results()[0].cause);
    }
    // Only a crash between sending the call and storing its task's handle leaves the outcome unknown.
    expect(causes.filter(Boolean)).toEqual(["outcome_unknown"]);
  });

  test("keeps the question that a 2025 task held open, and its answer is brought late", async () => {
    const dialogue = await startTask(({ continuation: { answers } }, { elicit }) =>
      answers[7] ? JSON.stringify(answers) : elicit(FORM, new AbortController().signal, "7"),
    );
    await dialogue.nextPoll();
    const paused = await dialogue.closed();
    await dialogue.restart();
    expect(await dialogue.closed()).toEqual(paused);
    await dialogue.answer(paused.requests[0], "accept");
    expect(dialogue.results()[0].content[0].text).toBe('{"7":{"action":"accept","content":{"n":1}}}');
  });
});
