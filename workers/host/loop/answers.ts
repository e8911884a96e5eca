import type { JsonObject } from "../../contract/common.ts";
import type { Answer } from "../../contract/dialogues.ts";
import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/mcp.ts";
import type { ElicitationAnswer } from "../../mcp/types.ts";
import { faultsOf } from "../../models/schemas/validate.ts";
import { byteLength } from "../../platform/bytes.ts";
import { ApiError, invalidField } from "../../platform/errors.ts";
import { isObject } from "../../platform/json.ts";
import type { Journal, Run } from "./ports.ts";
import { settleCall } from "./results.ts";
import { type Call, type Question, type Turn, wasAsked } from "./turn.ts";

export function findQuestion(turn: Turn | undefined, requestId: string): { call: Call; question: Question } {
  for (const call of turn && !turn.ending ? turn.calls : []) {
    const question = call.questions.find(({ request }) => request.id === requestId);
    if (question) return { call, question };
  }
  throw turn && wasAsked(turn, requestId)
    ? new ApiError("conflict", "This request is no longer open: it has been answered, or its turn has ended.")
    : new ApiError("not_found", "This dialogue has made no such request.");
}

/** Stores an answer, or refuses it and changes nothing. `held` is that of the run in progress, if there is one. */
export function applyAnswer(journal: Journal, answer: Answer, held: Run["held"] | undefined): void {
  const { call, question } = findQuestion(journal.turn, answer.requestId);
  const { kind, id, schema } = question.request;
  const accepted = answer.action === "accept";
  const reply: ElicitationAnswer = { action: answer.action };
  if (accepted && schema) reply.content = formValues(schema, answer.content ?? {});
  if (accepted && kind === "approval" && answer.arguments) call.editedArguments = withinLimit(answer.arguments);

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

/** Edited arguments are stored in the tool's record, beside its result. */
function withinLimit(edited: JsonObject): JsonObject {
  if (byteLength(JSON.stringify(edited)) <= LIMITS.inlineResultBytes) return edited;
  throw new ApiError(
    "too_large",
    `arguments: Over the limit of ${LIMITS.inlineResultBytes / 1024} KB for edited arguments.`,
  );
}

/** The user's values over the form's defaults, checked now while the user can still correct them. */
function formValues(schema: JsonObject, content: JsonObject): JsonObject {
  const fields = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const defaults = fields.flatMap(([name, field]) =>
    isObject(field) && field.default != null ? [[name, field.default]] : [],
  );
  const values = { ...Object.fromEntries(defaults), ...content };
  const mismatch = faultsOf(schema, values).at(-1);
  if (mismatch) throw invalidField(`content${mismatch.instanceLocation.slice(1).replaceAll("/", ".")}`, mismatch.error);
  return values;
}
