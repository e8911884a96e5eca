import { LIMITS } from "../../contract/limits.ts";
import type { SamplingRequest } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { InputOutcome } from "../../mcp/methods/continuation.ts";
import type { UserHooks } from "../../mcp/methods/server-requests.ts";
import { toSamplingAnswer } from "../../mcp/sampling.ts";
import type { Elicitation, ElicitationAnswer } from "../../mcp/types.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { addQuestion, dropQuestions, type PendingCall, type Question, type TurnState } from "../store/checkpoint.ts";
import type { Journal } from "../store/journal.ts";
import { reportResumed } from "./endings.ts";
import type { Run } from "./run.ts";
import { runSampling } from "./sampling.ts";

const TOO_MANY_SAMPLINGS = explain("sampling_limit_reached", { limit: LIMITS.samplingsPerTurn });

/** Stores the questions with which a server has answered a call. Returns the reason if they cannot be asked. */
export function addServerQuestions(
  turn: TurnState,
  call: PendingCall,
  { state, elicitations, samplings = {} }: InputOutcome,
): Explanation | undefined {
  call.continuation = { state, answers: {} };
  if (!hasRoomForSamplings(turn, Object.keys(samplings).length)) return TOO_MANY_SAMPLINGS;
  for (const [key, elicitation] of Object.entries(elicitations)) addElicitation(turn, call, elicitation, key);
  for (const [key, request] of Object.entries(samplings)) addSampling(turn, call, request, key);
  return undefined;
}

/** Makes the hooks through which a pre-2026 server asks the user while it holds the call open. */
export function heldQuestionHooks(run: Run, call: PendingCall): Pick<UserHooks, "elicit" | "sample"> {
  const { journal } = run;
  const { turn } = journal;
  // Only a task outlives its connection, and so can still take its answer after a restart.
  const keyIfTask = (key: string): string | undefined => (call.task ? key : undefined);
  return {
    elicit: (elicitation, withdrawn, key) =>
      awaitHeldAnswer(run, call, addElicitation(turn, call, elicitation, keyIfTask(key)), withdrawn),
    async sample(request, withdrawn, key) {
      if (!hasRoomForSamplings(turn, 1)) {
        return { error: { code: RPC_CODES.invalidRequest, message: TOO_MANY_SAMPLINGS.message } };
      }
      const question = addSampling(turn, call, request, keyIfTask(key));
      await awaitHeldAnswer(run, call, question, withdrawn);
      const accepted = call.acceptedSamplings?.find(({ requestId }) => requestId === question.request.id);
      if (!accepted) return toSamplingAnswer(null);
      const sampled = await runSampling(run, call, accepted, AbortSignal.any([run.signal, withdrawn]));
      if (turn.calls.includes(call)) {
        journal.commit();
        run.wake();
      }
      // The cause may name the user's spending or their provider's account, and so is not the server's to know.
      const failure = { code: RPC_CODES.internalError, message: "The client's model could not answer." };
      return "message" in sampled ? toSamplingAnswer(sampled.message) : { error: failure };
    },
  };
}

function hasRoomForSamplings({ samplingCount = 0 }: TurnState, count: number): boolean {
  return samplingCount + count <= LIMITS.samplingsPerTurn;
}

function addElicitation(turn: TurnState, call: PendingCall, { mode, ...fields }: Elicitation, key?: string): Question {
  return addQuestion(turn, call, { kind: mode, ...fields }, key);
}

function addSampling(turn: TurnState, call: PendingCall, request: SamplingRequest, key?: string): Question {
  turn.samplingCount = (turn.samplingCount ?? 0) + 1;
  return addQuestion(turn, call, { kind: "sampling", ...request, model: turn.model ?? turn.dialogueModel }, key);
}

/** Waits for the user's answer to a question whose server holds the call open, or until the server withdraws it. */
function awaitHeldAnswer(
  run: Run,
  call: PendingCall,
  question: Question,
  withdrawn: AbortSignal,
): Promise<ElicitationAnswer> {
  const { id } = question.request;
  const answer = run.awaitAnswer(id);
  withdrawn.addEventListener("abort", () => {
    if (call.questions.includes(question)) lapseHeldQuestion(run.journal, call, question);
    run.deliverAnswer(id, { action: "cancel" });
  });
  run.journal.commit();
  run.wake();
  return answer;
}

/** Closes a question without an answer, while its server still holds the call open. */
export function lapseHeldQuestion(journal: Journal, call: PendingCall, question: Question): void {
  dropQuestions(journal.turn, call, [question]);
  journal.commit();
  reportResumed(journal, call);
}
