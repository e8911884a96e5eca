import type { JsonObject } from "../../contract/common.ts";
import type { Answer } from "../../contract/dialogues.ts";
import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/mcp.ts";
import { defaultsOf, withDefaults } from "../../mcp/elicitation.ts";
import type { ElicitationAnswer } from "../../mcp/types.ts";
import { faultsOf } from "../../models/schemas/validate.ts";
import { byteLength } from "../../platform/bytes.ts";
import { ApiError, invalidField } from "../../platform/errors.ts";
import type { Journal, Run } from "./ports.ts";
import { settleCall } from "./results.ts";
import { type Call, type Question, type Turn, wasAsked } from "./turn.ts";

interface Asking {
  call: Call;
  question: Question;
}

/** Finds the question that an answer is to, or refuses the answer. It changes nothing. */
export function checkAnswer(turn: Turn, answer: Answer): Asking {
  const asking = findQuestion(turn, answer.requestId);
  const { kind, schema } = asking.question.request;
  if (answer.action === "accept" && schema) checkForm(schema, answer);
  if (answer.action === "accept" && kind === "approval" && answer.arguments) checkEdited(answer.arguments);
  return asking;
}

/** Stores an answer, or refuses it. `held` is that of the run in progress, if there is one. */
export function applyAnswer(journal: Journal, answer: Answer, held: Run["held"] | undefined): void {
  const { call, question } = checkAnswer(journal.turn, answer);
  const { kind, id, schema } = question.request;
  const accepted = answer.action === "accept";
  const reply: ElicitationAnswer = { action: answer.action };
  if (accepted && schema) reply.content = answer.content;
  if (accepted && kind === "approval") call.editedArguments = answer.arguments;

  call.questions = call.questions.filter((other) => other !== question);
  if (!accepted && (kind === "approval" || kind === "auth")) {
    const declined = kind === "auth" ? `to connect to ${call.server}` : "this call";
    settleCall(journal, call, failedResult(`The user declined ${declined}. The tool did not run.`, "declined"));
    return;
  }
  // A declined form or page is the server's to hear, and its result stands.
  if (call.continuation && question.key !== undefined) {
    call.continuation.answers = { ...call.continuation.answers, [question.key]: reply };
  }
  if (call.state === "waiting" && call.questions.length === 0) call.state = "ready";
  journal.commit();
  held?.get(id)?.(reply);
}

function findQuestion(turn: Turn, requestId: string): Asking {
  for (const call of turn.ending ? [] : turn.calls) {
    const question = call.questions.find(({ request }) => request.id === requestId);
    if (question) return { call, question };
  }
  throw wasAsked(turn, requestId)
    ? new ApiError("conflict", "This request is no longer open: it has been answered, or its turn has ended.")
    : new ApiError("not_found", "This dialogue has made no such request.");
}

/** Edited arguments are stored in the tool's record, beside its result. */
function checkEdited(edited: JsonObject): void {
  if (byteLength(JSON.stringify(edited)) <= LIMITS.inlineResultBytes) return;
  throw new ApiError(
    "too_large",
    `arguments: Over the limit of ${LIMITS.inlineResultBytes / 1024} KB for edited arguments.`,
  );
}

/** Checks the values that the server will be sent, while the user can still correct them. */
function checkForm(schema: JsonObject, answer: Answer): void {
  const { content = {} } = withDefaults(answer, defaultsOf({ mode: "form", message: "", schema }));
  const mismatch = faultsOf(schema, content).at(-1);
  if (mismatch) throw invalidField(`content${mismatch.instanceLocation.slice(1).replaceAll("/", ".")}`, mismatch.error);
}
