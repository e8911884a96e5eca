import type { CallOutcome } from "../../bindings/types.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explainedResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { TaskOutcome } from "../../mcp/methods/tasks.ts";
import { addQuestion, dropQuestions, type PendingCall, type Question } from "../store/checkpoint.ts";
import { recordCallResult, recordLogLine, unfinishedResult } from "./call-results.ts";
import { pauseTurn } from "./endings.ts";
import { findConnection, type Run } from "./run.ts";
import { runSampling } from "./sampling.ts";
import { addServerQuestions, heldQuestionHooks } from "./server-questions.ts";
import { giveUp, needsOpenStream, sleepUntilPoll } from "./tasks.ts";
import { runToolSearch, SEARCH_TOOL_SLUG } from "./tool-selection.ts";

/** The most times that one call is sent. It stops a server that meets every answer with another question. */
const MAX_ROUNDS = 10;

/** Runs the calls that are ready, and any that the user's answers make ready meanwhile, until none is running. */
export async function runCalls(run: Run): Promise<void> {
  const { turn } = run.journal;
  const running = new Map<PendingCall, Promise<void>>();
  const reported = new Set<Question>();
  for (;;) {
    const woken = run.woken();
    for (const call of [...turn.calls]) {
      if (turn.ending || running.size === LIMITS.parallelCalls) break;
      if (call.state !== "ready" || running.has(call)) continue;
      // The user may have changed the tool's rule while this call was queued or paused.
      if (askForApproval(run, call)) {
        run.journal.emit({ type: "progress", stage: "tool", callId: call.callId, waiting: true });
        run.journal.commit();
        continue;
      }
      running.set(
        call,
        runCall(run, call).finally(() => running.delete(call)),
      );
    }
    if (running.size === 0 && (turn.ending || !turn.calls.some((call) => needsOpenStream(run, call)))) return;
    const hasQuestions = turn.calls.some((call) => call.questions.length > 0);
    const allAwaitUser = [...running.keys()].every((call) => call.state === "started" && call.questions.length > 0);
    if (hasQuestions && allAwaitUser && !turn.ending) pauseTurn(run.journal);
    else reportWaiting(run, reported);
    await Promise.race([woken, ...running.values()]);
  }
}

/**
 * Makes a model's call wait for the user if its tool's rule is `ask`, and returns whether it does. A call by hand needs no
 * approval, and neither does a later round of a call that has been sent.
 */
export function askForApproval({ journal: { turn }, toolbox }: Run, call: PendingCall): boolean {
  const connection = findConnection(toolbox, call.server);
  if (turn.model === null || call.approved || call.rounds > 0 || !connection?.asks.includes(call.tool)) return false;
  call.state = "waiting";
  call.credential = connection.credential;
  addQuestion(turn, call, { kind: "approval", message: `Allow ${connection.name} to run ${call.tool}?` });
  return true;
}

/** Tells readers of each call that has a new question while others still run. `tool_call` says so for an approval. */
function reportWaiting({ journal }: Run, reported: Set<Question>): void {
  for (const { callId, questions } of journal.turn.calls) {
    const newest = questions.at(-1);
    if (!newest || newest.request.kind === "approval" || reported.has(newest)) continue;
    reported.add(newest);
    journal.emit({ type: "progress", stage: "tool", callId, waiting: true });
  }
}

async function runCall(run: Run, call: PendingCall): Promise<void> {
  const { journal } = run;
  const needsSampling = call.acceptedSamplings?.length && findConnection(run.toolbox, call.server);
  if (needsSampling && !(await runAcceptedSamplings(run, call))) return;
  const startedAt = Date.now();
  const outcome = await sendCall(run, call);
  // An internal error ends the turn without waiting for its calls, so this call may already have a result.
  if (!journal.turn.calls.includes(call)) return;
  dropQuestions(journal.turn, call);
  // The task of a stopped turn is still to be cancelled, whatever became of this poll.
  if (call.task && run.signal.aborted) return;
  if (outcome.kind === "task") return sleepUntilPoll(run, call, outcome, startedAt);
  if (outcome.unsent && !call.task) call.rounds--;
  if (outcome.kind === "result") {
    // The toolbox knows only of this round, and an earlier one may have reached the server.
    const result = outcome.result.cause === "not_run" && call.rounds > 0 ? unfinishedResult(call) : outcome.result;
    return recordCallResult(journal, call, result, Date.now() - startedAt);
  }
  if (call.rounds >= MAX_ROUNDS) {
    const explanation = explain("call_rounds_exceeded", { limit: MAX_ROUNDS });
    return giveUp(run, call, explainedResult(explanation, "too_many_rounds"));
  }
  if (call.task) call.rounds++;
  if (outcome.kind === "auth") {
    const { message, reason, values, url } = outcome;
    addQuestion(journal.turn, call, { kind: "auth", message, reason, values, url });
  } else {
    const refusal = addServerQuestions(journal.turn, call, outcome);
    if (refusal) return giveUp(run, call, explainedResult(refusal, "too_many_rounds"));
  }
  call.state = "waiting";
  journal.commit();
}

/**
 * Asks the model what the user has allowed the server to ask, and returns whether the call can go on. The call is not
 * `started` meanwhile, so a restart asks the model again and loses nothing.
 */
async function runAcceptedSamplings(run: Run, call: PendingCall): Promise<boolean> {
  const { journal, signal } = run;
  journal.emit({ type: "progress", stage: "tool", callId: call.callId });
  for (const accepted of call.acceptedSamplings ?? []) {
    const sampled = await runSampling(run, call, accepted, signal);
    if (journal.turn.ending) return false;
    if ("problem" in sampled) {
      await giveUp(run, call, explainedResult(explain("sampling_failed", { cause: sampled.problem })));
      return false;
    }
    journal.commit();
  }
  return true;
}

async function sendCall(run: Run, call: PendingCall): Promise<CallOutcome | TaskOutcome> {
  const { journal, toolbox, model, signal } = run;
  const { callId, server, tool, continuation } = call;
  if (server === SEARCH_TOOL_SLUG && model) {
    return { kind: "result", result: runToolSearch(run, model, call.arguments) };
  }
  const connection = findConnection(toolbox, server);
  if (!connection) {
    const result = call.task
      ? explainedResult(explain("task_server_gone", { server }), "outcome_unknown")
      : explainedResult(explain("call_server_gone", { server }), "tool_unavailable");
    return { kind: "result", result };
  }

  call.state = "started";
  call.credential = connection.credential;
  // A poll may be repeated, and so need not be stored as started.
  if (!call.task) {
    call.rounds++;
    if (connection.tools.find(({ name }) => name === tool)?.annotations?.readOnlyHint === true) call.readOnly = true;
    journal.emit({ type: "progress", stage: "tool", callId });
    journal.commit();
  }
  return toolbox.call(
    connection,
    { callId, tool, arguments: call.editedArguments ?? call.arguments, continuation },
    {
      signal,
      onProgress: (report) => journal.emit({ type: "progress", stage: "tool", callId, ...report }),
      onLog: (line) => recordLogLine(journal, call, line),
      ...heldQuestionHooks(run, call),
    },
  );
}
