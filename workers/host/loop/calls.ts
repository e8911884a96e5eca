import type { CallOutcome } from "../../bindings/types.ts";
import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/mcp.ts";
import type { Elicitation, ElicitationAnswer } from "../../mcp/types.ts";
import { addQuestion, type PendingCall, type Question } from "../store/checkpoint.ts";
import { pauseTurn, recordCallResult } from "./endings.ts";
import { findConnection, type Run } from "./run.ts";
import { runToolSearch, SEARCH_TOOL_SLUG } from "./tool-selection.ts";

/** The most times that one call is sent. It stops a server that meets every answer with another question. */
const MAX_ROUNDS = 10;

/** Runs the calls that are ready, and any that the user's answers make ready meanwhile, until none is running. */
export async function runCalls(run: Run): Promise<void> {
  const { turn } = run.journal;
  const running = new Map<PendingCall, Promise<void>>();
  for (;;) {
    const woken = run.woken();
    for (const call of [...turn.calls]) {
      if (turn.ending || running.size === LIMITS.parallelCalls) break;
      if (call.state !== "ready" || running.has(call)) continue;
      running.set(
        call,
        runCall(run, call).finally(() => running.delete(call)),
      );
    }
    if (running.size === 0) return;
    const allAwaitUser = [...running.keys()].every((call) => call.state === "started" && call.questions.length > 0);
    if (allAwaitUser && !turn.ending) pauseTurn(run.journal);
    await Promise.race([woken, ...running.values()]);
  }
}

async function runCall(run: Run, call: PendingCall): Promise<void> {
  const { journal } = run;
  const startedAt = Date.now();
  const outcome = await sendCall(run, call);
  // An internal error ends the turn without waiting for its calls, so this call may already have a result.
  if (!journal.turn.calls.includes(call)) return;
  call.questions = [];
  if (outcome.kind === "result") return recordCallResult(journal, call, outcome.result, Date.now() - startedAt);
  if (call.rounds >= MAX_ROUNDS) {
    const text = `The server was still asking for input after ${MAX_ROUNDS} rounds.`;
    return recordCallResult(journal, call, failedResult(text, "too_many_rounds"));
  }
  if (outcome.kind === "auth") {
    addQuestion(journal.turn, call, { kind: "auth", message: outcome.message, url: outcome.url });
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
    return { kind: "result", result: failedResult(`The server ${server} is no longer available.`, "tool_unavailable") };
  }

  call.state = "started";
  call.rounds++;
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
      call.questions = call.questions.filter((other) => other !== question);
      run.journal.commit();
    }
    run.deliverAnswer(id, { action: "cancel" });
  });
  run.journal.commit();
  run.wake();
  return answer;
}
