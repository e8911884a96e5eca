import { toFormFieldError } from "../../api/field-errors.ts";
import type { Connection } from "../../bindings/types.ts";
import type { InputAnswer } from "../../contract/chat/dialogues.ts";
import type { JsonObject } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explainedResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { defaultsOf, withDefaults } from "../../mcp/elicitation.ts";
import type { ElicitationAnswer } from "../../mcp/types.ts";
import { findValidationErrors } from "../../models/schemas/validate.ts";
import { byteLength } from "../../platform/bytes.ts";
import { apiError, invalidFields } from "../../platform/errors.ts";
import { type PendingCall, type Question, type TurnState, wasRequestIssued } from "../store/checkpoint.ts";
import type { Journal } from "../store/journal.ts";
import { recordCallResult } from "./call-results.ts";
import { reportResumed } from "./endings.ts";
import { findConnection } from "./run.ts";
import { lapseHeldQuestion } from "./server-questions.ts";
import { resumeTask } from "./tasks.ts";

interface OpenQuestion {
  call: PendingCall;
  question: Question;
}

/** Finds the open question that an answer is for, and throws if the answer is invalid. It changes nothing. */
export function checkAnswer(turn: TurnState, answer: InputAnswer): OpenQuestion {
  const openQuestion = findQuestion(turn, answer.requestId);
  const { kind, schema } = openQuestion.question.request;
  if (answer.action === "accept" && schema) checkForm(schema, answer);
  if (answer.action === "accept" && kind === "approval" && answer.arguments) checkEditedArguments(answer.arguments);
  return openQuestion;
}

/**
 * Stores an answer, or throws if it is invalid. It returns the answer in the form that a server is sent. `connections`
 * are those that the user has now.
 */
export function applyAnswer(journal: Journal, answer: InputAnswer, connections: Connection[]): ElicitationAnswer {
  const { call, question } = checkAnswer(journal.turn, answer);
  const mayUseTool = findConnection({ connections }, call.server)?.tools.some(({ name }) => name === call.tool);
  // The answer to a call that is held open is no new request, so nothing else would keep it from the server.
  if (call.state === "started" && !mayUseTool) {
    lapseHeldQuestion(journal, call, question);
    return { action: "cancel" };
  }
  const { kind, schema } = question.request;
  const accepted = answer.action === "accept";
  const reply: ElicitationAnswer = { action: answer.action };
  if (accepted && schema) reply.content = answer.content;
  if (accepted && kind === "approval") {
    call.approved = true;
    call.editedArguments = answer.arguments;
  }

  call.questions = call.questions.filter((other) => other !== question);
  if (!accepted) call.inputRequest = "declined";
  if (!accepted && (kind === "approval" || kind === "auth")) {
    const connecting = call.rounds > 0 ? "connecting_declined_after_sending" : "connecting_declined";
    const explanation = kind === "auth" ? explain(connecting, { server: call.server }) : explain("call_declined");
    recordCallResult(journal, call, explainedResult(explanation, "declined"));
    return reply;
  }
  if (kind === "sampling") noteSamplingAnswer(call, question, accepted);
  else if (call.continuation && question.key !== undefined) {
    // A declined form or URL elicitation is passed on to the server, which decides the call's result.
    const defaults = schema && defaultsOf({ mode: "form", message: "", schema });
    const stored = call.task ? withDefaults(reply, defaults) : reply;
    call.continuation.answers = { ...call.continuation.answers, [question.key]: stored };
  }
  if (call.state === "waiting" && call.questions.length === 0) call.state = "ready";
  journal.commit();
  reportResumed(journal, call);
  if (call.task && call.questions.length === 0) {
    resumeTask(journal, call.callId, call.task);
    journal.commit();
  }
  return reply;
}

function noteSamplingAnswer(call: PendingCall, { request, key }: Question, accepted: boolean): void {
  const { id, messages = [], maxTokens = 0, systemPrompt } = request;
  if (accepted) {
    const sampling = { requestId: id, key, request: { messages, maxTokens, systemPrompt } };
    call.acceptedSamplings = [...(call.acceptedSamplings ?? []), sampling];
  } else if (call.continuation && key !== undefined) {
    call.continuation.samples = { ...call.continuation.samples, [key]: null };
    // A call that is not held open cannot go on without the model's message, so its other questions are pointless.
    if (call.state === "waiting") Object.assign(call, { questions: [], acceptedSamplings: [] });
  }
}

function findQuestion(turn: TurnState, requestId: string): OpenQuestion {
  for (const call of turn.ending ? [] : turn.calls) {
    const question = call.questions.find(({ request }) => request.id === requestId);
    if (question) return { call, question };
  }
  throw wasRequestIssued(turn, requestId) ? apiError("request_closed") : apiError("request_not_found");
}

/** Limits the size of edited arguments, because they are stored in the tool's record beside its result. */
function checkEditedArguments(edited: JsonObject): void {
  if (byteLength(JSON.stringify(edited)) <= LIMITS.inlineResultBytes) return;
  throw apiError("edited_arguments_too_large", { kilobytes: LIMITS.inlineResultBytes / 1024 });
}

/** Checks the values that the server will be sent, while the user can still correct them. */
function checkForm(schema: JsonObject, answer: InputAnswer): void {
  const { content = {} } = withDefaults(answer, defaultsOf({ mode: "form", message: "", schema }));
  const mismatch = findValidationErrors(schema, content).at(-1);
  if (mismatch) throw invalidFields([toFormFieldError(schema, mismatch)]);
}
