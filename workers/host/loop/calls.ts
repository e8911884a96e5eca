import type { CallOutcome } from "../../bindings/types.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explainedResult } from "../../contract/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { Elicitation, ElicitationAnswer } from "../../mcp/types.ts";
import { addQuestion, dropQuestions, type PendingCall, type Question } from "../store/checkpoint.ts";
import { recordCallResult, unfinishedResult } from "./call-results.ts";
import { pauseTurn, reportResumed } from "./endings.ts";
import { findConnection, type Run } from "./run.ts";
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
    if (running.size === 0) return;
    const allAwaitUser = [...running.keys()].every((call) => call.state === "started" && call.questions.length > 0);
    if (allAwaitUser && !turn.ending) pauseTurn(run.journal);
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
  const startedAt = Date.now();
  const outcome = await sendCall(run, call);
  // An internal error ends the turn without waiting for its calls, so this call may already have a result.
  if (!journal.turn.calls.includes(call)) return;
  dropQuestions(journal.turn, call);
  if (outcome.unsent) call.rounds--;
  if (outcome.kind === "result") {
    // The toolbox knows only of this round, and an earlier one may have reached the server.
    const result = outcome.result.cause === "not_run" && call.rounds > 0 ? unfinishedResult(call) : outcome.result;
    return recordCallResult(journal, call, result, Date.now() - startedAt);
  }
  if (call.rounds >= MAX_ROUNDS) {
    const explanation = explain("call_rounds_exceeded", { limit: MAX_ROUNDS });
    return recordCallResult(journal, call, explainedResult(explanation, "too_many_rounds"));
  }
  if (outcome.kind === "auth") {
    const { message, reason, values, url } = outcome;
    addQuestion(journal.turn, call, { kind: "auth", message, reason, values, url });
  } else {
    call.continuation = { state: outcome.state, answers: {} };
    for (const [key, elicitation] of Object.entries(outcome.elicitations)) addElicitation(run, call, elicitation, key);
  }
  call.state = "waiting";
  journal.commit();
}

async function sendCall(run: Run, call: PendingCall): Promise<CallOutcome> {
  const { journal, toolbox, model, signal } = run;
  const { callId, server, tool, continuation } = call;
  if (server === SEARCH_TOOL_SLUG && model) {
    return { kind: "result", result: runToolSearch(run, model, call.arguments) };
  }
  const connection = findConnection(toolbox, server);
  if (!connection) {
    return { kind: "result", result: explainedResult(explain("call_server_gone", { server }), "tool_unavailable") };
  }

  call.state = "started";
  call.rounds++;
  if (connection.tools.find(({ name }) => name === tool)?.annotations?.readOnlyHint === true) call.readOnly = true;
  journal.emit({ type: "progress", stage: "tool", callId });
  journal.commit();
  return toolbox.call(
    connection,
    { callId, tool, arguments: call.editedArguments ?? call.arguments, continuation },
    {
      signal,
      onProgress: (report) => journal.emit({ type: "progress", stage: "tool", callId, ...report }),
      elicit: (elicitation, withdrawn) => awaitHeldElicitation(run, call, elicitation, withdrawn),
    },
  );
}

function addElicitation({ journal }: Run, call: PendingCall, { mode, ...fields }: Elicitation, key?: string): Question {
  return addQuestion(journal.turn, call, { kind: mode, ...fields }, key);
}

/**
 * Asks the user on behalf of a pre-2026 server, and waits for the answer. Such a server holds the call open meanwhile,
 * so its question lasts only as long as this run.
 */
function awaitHeldElicitation(
  run: Run,
  call: PendingCall,
  elicitation: Elicitation,
  withdrawn: AbortSignal,
): Promise<ElicitationAnswer> {
  const question = addElicitation(run, call, elicitation);
  const { id } = question.request;
  const answer = run.awaitAnswer(id);
  withdrawn.addEventListener("abort", () => {
    if (call.questions.includes(question)) {
      dropQuestions(run.journal.turn, call, [question]);
      run.journal.commit();
      reportResumed(run.journal, call);
    }
    run.deliverAnswer(id, { action: "cancel" });
  });
  run.journal.commit();
  run.wake();
  return answer;
}
