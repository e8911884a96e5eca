import { setImmediate as tick } from "node:timers/promises";
import { explainedResult } from "../../../workers/contract/protocol/mcp.ts";
import { explain } from "../../../workers/contract/reasons/explain.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: {} } };
const working = () => ({ kind: "task", continuation: { state: "task", answers: {} }, pollMs: 1000 });
const ACCESS_ENDED = explainedResult(explain("access_ended", { server: "lab" }), "tool_unavailable");

/** The system prompt is the call's id, so that the model's log shows for which calls it was asked. */
const samplingFor = ({ callId }) => ({
  systemPrompt: callId,
  messages: [{ role: "user", content: { type: "text", text: "Rain?" } }],
  maxTokens: 9,
});

/**
 * Scripts the tools of a dialogue in memory, and logs by call id what they were made to do. A call's arguments say how
 * many `ticks` its work takes, what it `asks` if it asks, and how many `polls` its task needs. A tool whose name begins
 * with "held" is a 2025 server's, which asks while it holds the request open.
 */
export function scriptedServer() {
  const server = {
    /** While this is false a call is refused, as the real toolbox refuses it. A poll or an answer is not. */
    hasAccess: true,
    signedIn: new Set<string>(),
    /** The controllers that withdraw the questions which are held open. */
    heldOpen: new Map<string, AbortController>(),
    ran: [],
    polled: [],
    /** The calls for which a form's values or the model's message arrived. */
    accepted: new Set<string>(),
    finishedTasks: new Set<string>(),
  };
  const answered = new Set<string>();

  async function work({ callId, arguments: { ticks } }) {
    server.ran.push(callId);
    for (let count = 0; count < ticks; count++) await tick();
    return "Done";
  }

  function takeAnswer({ callId }, isAccepted: boolean) {
    answered.add(callId);
    if (isAccepted) server.accepted.add(callId);
  }

  /** Takes the answer that a request brings, and returns whether the call has had one. */
  function hasAnswer(request) {
    const { answers = {}, samples = {} } = request.continuation ?? {};
    if ("key" in answers || "key" in samples) takeAnswer(request, answers.key?.action === "accept" || !!samples.key);
    return answered.has(request.callId);
  }

  function ask(request) {
    if (request.arguments.asks === "form") return { kind: "input", elicitations: { key: FORM } };
    return { kind: "input", elicitations: {}, samplings: { key: samplingFor(request) } };
  }

  async function askHeldOpen(request, { elicit, sample }) {
    const withdrawal = new AbortController();
    server.heldOpen.set(request.callId, withdrawal);
    const { action, result } = await (request.arguments.asks === "form"
      ? elicit(FORM, withdrawal.signal, "key")
      : sample(samplingFor(request), withdrawal.signal, "key"));
    takeAnswer(request, action === "accept" || !!result);
  }

  const unlessAccessEnded = (run) => (request, hooks) =>
    server.hasAccess ? run(request, hooks) : { kind: "result", result: ACCESS_ENDED, unsent: true };

  /** Makes a tool that becomes a task. `whenReady` may return an outcome in place of the task's result. */
  const asTask = (whenReady) => async (request, hooks) => {
    const { callId, continuation, arguments: input } = request;
    if (!continuation) return unlessAccessEnded(() => work(request).then(working))(request, hooks);
    server.polled.push(callId);
    for (let count = 0; count < input.ticks; count++) await tick();
    if (server.polled.filter((id) => id === callId).length < input.polls) return working();
    const outcome = await whenReady(request, hooks);
    if (!outcome) server.finishedTasks.add(callId);
    return outcome ?? "Done";
  };

  const calls = {
    read: work,
    write: work,
    refused: work,
    signIn: (request) => (server.signedIn.has(request.callId) ? work(request) : { kind: "auth", message: "Sign in" }),
    question: (request) => (hasAnswer(request) ? work(request) : ask(request)),
    async heldQuestion(request, hooks) {
      await work(request);
      if (!hooks.signal.aborted) await askHeldOpen(request, hooks);
      return "Done";
    },
  };
  const tools = {
    ...Object.fromEntries(Object.entries(calls).map(([name, run]) => [name, unlessAccessEnded(run)])),
    task: asTask(() => undefined),
    askingTask: asTask((request) => (hasAnswer(request) ? undefined : { ...ask(request), state: "task" })),
    heldTask: asTask((request, hooks) =>
      hasAnswer(request) || hooks.signal.aborted ? undefined : askHeldOpen(request, hooks),
    ),
  };
  return Object.assign(server, { tools });
}
