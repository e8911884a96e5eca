import type { CallOutcome } from "../../bindings/types.ts";
import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/mcp.ts";
import type { Elicitation, ElicitationAnswer } from "../../mcp/types.ts";
import { pauseTurn } from "./closing.ts";
import { loadTools, OWN_SLUG } from "./offer.ts";
import { findConnection, type Run } from "./ports.ts";
import { settleCall } from "./results.ts";
import { addQuestion, type Call, type Question } from "./turn.ts";

/** How often one call may be sent, for a server that answers every answer with another question. */
const MAX_ROUNDS = 10;

/** Runs the calls that are ready, and those that answers make ready meanwhile, until none is running. */
export async function runCalls(run: Run): Promise<void> {
  const { turn } = run.journal;
  const running = new Map<Call, Promise<void>>();
  for (;;) {
    const woken = new Promise<void>((resolve) => {
      run.wake = resolve;
    });
    for (const call of [...turn.calls]) {
      if (turn.ending || running.size === LIMITS.parallelCalls) break;
      if (call.state !== "ready" || running.has(call)) continue;
      running.set(
        call,
        runCall(run, call).finally(() => running.delete(call)),
      );
    }
    if (running.size === 0) return;
    const allHeld = [...running.keys()].every((call) => call.state === "started" && call.questions.length > 0);
    if (allHeld && !turn.ending) pauseTurn(run.journal);
    await Promise.race([woken, ...running.values()]);
  }
}

async function runCall(run: Run, call: Call): Promise<void> {
  const { journal } = run;
  const startedAt = Date.now();
  const outcome = await send(run, call);
  // After an internal error the turn is ended without waiting for its calls.
  if (!journal.turn.calls.includes(call)) return;
  call.questions = [];
  if (outcome.kind === "result") return settleCall(journal, call, outcome.result, Date.now() - startedAt);
  if (call.rounds >= MAX_ROUNDS) {
    const text = `The server was still asking for input after ${MAX_ROUNDS} rounds.`;
    return settleCall(journal, call, failedResult(text, "too_many_rounds"));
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

async function send(run: Run, call: Call): Promise<CallOutcome> {
  const { journal, toolbox, signal } = run;
  const { callId, server, tool, continuation } = call;
  if (server === OWN_SLUG) return { kind: "result", result: loadTools(run, call.arguments) };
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
      elicit: (elicitation, lapse) => hold(run, call, elicitation, lapse),
    },
  );
}

function addElicitation({ journal }: Run, call: Call, { mode, ...asked }: Elicitation, key?: string): Question {
  return addQuestion(journal.turn, call, { kind: mode, ...asked }, key);
}

/** An old server waits on the open call, so its question lives only as long as this run. */
function hold(run: Run, call: Call, elicitation: Elicitation, lapse: AbortSignal): Promise<ElicitationAnswer> {
  const question = addElicitation(run, call, elicitation);
  const { id } = question.request;
  const { promise, resolve } = Promise.withResolvers<ElicitationAnswer>();
  const changed = (): void => {
    run.journal.commit();
    run.wake();
  };
  run.held.set(id, resolve);
  lapse.addEventListener("abort", () => {
    resolve({ action: "cancel" });
    if (!call.questions.includes(question)) return;
    call.questions = call.questions.filter((other) => other !== question);
    changed();
  });
  changed();
  return promise;
}
