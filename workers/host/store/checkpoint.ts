import type { Actor, Fact } from "../../audit/entries.ts";
import type { ToolCallContent, ToolResultContent, Usage } from "../../contract/chat/records.ts";
import type { JsonObject } from "../../contract/common.ts";
import type { ClosingEvent, InputRequest, TurnError } from "../../contract/events.ts";
import type { SamplingRequest } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { Continuation } from "../../mcp/types.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import type { LogState } from "../stream/event-log.ts";
import { recordsOfTurn } from "./transcript.ts";

/**
 * The version of the checkpoint's format. Raise it with any change that older code would misread, and have
 * `readCheckpoint` upgrade the version before.
 */
const CHECKPOINT_VERSION = 2;

/** The stored state of the latest turn, from which a restarted object continues. */
export interface Checkpoint extends CheckpointEnvelope {
  version: typeof CHECKPOINT_VERSION;
  turn: TurnState;
}

/**
 * The part of a checkpoint that every version must keep as it is. After a rollback, it is all that older code reads of
 * a newer checkpoint.
 */
interface CheckpointEnvelope {
  version: number;
  key: DialogueKey;
  turn: Pick<TurnState, "id" | "number" | "draftId">;
  log: LogState;
}

/** A checkpoint as Madang 0.1 stored it. */
type UnversionedCheckpoint = Omit<Checkpoint, "version">;

export type TurnOutcome = Extract<ClosingEvent, { type: "complete" }>["reason"] | TurnError;

/**
 * Everything that a new instance of the object needs to continue a turn. It is stored in the checkpoint with its calls
 * and questions, so their property names are a storage format. It holds no secret.
 */
export interface TurnState {
  id: string;
  /** The turn's position in its dialogue, counted from 1. */
  number: number;
  /** The model's id, or null for a call made by hand. */
  model: string | null;
  /** For a call made by hand, the id of the dialogue's model, which a server's sampling request runs on. */
  dialogueModel?: string;
  /** The slugs of the servers to use, or null for all that are enabled in the toolbox. */
  servers: string[] | null;
  /** The handle of the toolbox that the turn began with. A turn from before named toolboxes has none. */
  toolbox?: string;
  /** Who began the turn, for the audit entries of its calls. A turn from before the audit record has none. */
  actor?: Actor;
  /** Whether the servers' tools must still be listed again before the turn goes on. */
  fresh: boolean;
  steps: number;
  usage: Usage | null;
  /** The id that the model's next record will have. */
  draftId: string;
  /** The calls that have no result yet. */
  calls: PendingCall[];
  /** How many input requests the turn has issued. It numbers their ids. */
  requestCount: number;
  /** How many of those were sampling requests. */
  samplingCount?: number;
  /** The bytes of the results in the turn's records. */
  resultBytes?: number;
  /** How many restarts have interrupted the turn. */
  recoveries: number;
  /** How the turn ends, or null until that is decided. */
  ending: TurnOutcome | null;
}

/** A tool call that has no result yet. */
export interface PendingCall
  extends Omit<ToolCallContent, "type" | "needsApproval" | "repairs" | "original">,
    Pick<ToolResultContent, "readOnly" | "inputRequest" | "logs" | "logsOmitted" | "samplings"> {
  /**
   * A `started` call may have reached its server, so it is never sent again after a restart. A `sleeping` one waits for
   * its task's next poll.
   */
  state: "ready" | "waiting" | "started" | "sleeping";
  /** What the user is being asked. A `started` call has questions only while a pre-2026 server holds it open. */
  questions: Question[];
  /** Whether the user has approved the call. */
  approved?: boolean;
  /** Whose credential the call is sent with. */
  credential?: Fact["credential"];
  editedArguments?: JsonObject;
  continuation?: Continuation;
  /** How many times the call has been sent, and its task has had questions. */
  rounds: number;
  /** Set once the call goes on as a task. From then on, sending its `continuation` only polls that task. */
  task?: CallTask;
  /** The sampling requests that the user has accepted, and the model has yet to answer. */
  acceptedSamplings?: AcceptedSampling[];
}

/** The times of a task, in milliseconds, and the status that readers were last told. */
export interface CallTask {
  startedAt: number;
  limitMs: number;
  expiresAt: number;
  pollAt: number;
  message?: string;
}

export interface AcceptedSampling extends Pick<Question, "key"> {
  requestId: string;
  request: SamplingRequest;
}

/** A request for the user's input: an approval, a sign-in, or a server's elicitation or sampling request. */
export interface Question {
  request: InputRequest;
  /** The key under which the server sent this request, and expects its answer. */
  key?: string;
}

const STORED_BY_NEWER_VERSION: TurnError = { ...explain("turn_from_newer_version"), retryable: true };

export function createCheckpoint(key: DialogueKey, turn: TurnState): Checkpoint {
  return { version: CHECKPOINT_VERSION, key, turn, log: { nextSerial: 1, closing: null } };
}

/** Reads the latest turn's checkpoint in today's format, whichever version stored it. */
export function readCheckpoint(store: JsonStore): Checkpoint | undefined {
  const stored = store.get<CheckpointEnvelope | UnversionedCheckpoint>("checkpoint");
  if (!stored) return undefined;
  // Every version so far has only added fields and states, so an older checkpoint is a valid one of today.
  if (!("version" in stored) || isKnownVersion(stored)) return { ...stored, version: CHECKPOINT_VERSION };
  return abandonNewerTurn(store, stored);
}

function isKnownVersion(stored: CheckpointEnvelope): stored is Checkpoint {
  return stored.version <= CHECKPOINT_VERSION;
}

/**
 * Stands in for a checkpoint that a newer version stored. A turn that had ended stays as it ended. Any other looks
 * interrupted and has an error as its outcome, so recovery ends it. Its pending calls are found in its records, and
 * count as started, since any of them may have been.
 */
function abandonNewerTurn(
  store: JsonStore,
  { key, turn: { id, number, draftId }, log }: CheckpointEnvelope,
): Checkpoint {
  const turn: TurnState = {
    ...createTurnState({ id, number, model: null, servers: null, fresh: false }),
    draftId,
    // It is not known how many requests the turn made, so an answer to any is told that it is no longer open.
    requestCount: Number.MAX_SAFE_INTEGER,
    ending: STORED_BY_NEWER_VERSION,
  };
  const checkpoint = createCheckpoint(key, turn);
  const closedWith = log.closing?.event.type;
  if (closedWith === "complete" || closedWith === "error") return { ...checkpoint, log };

  const parts = recordsOfTurn(store, id).flatMap(({ content }) => content);
  const answered = new Set(parts.flatMap((part) => (part.type === "tool_result" ? part.callId : [])));
  for (const part of parts) {
    if (part.type === "tool_call" && !answered.has(part.callId)) {
      Object.assign(addCall(turn, part), { state: "started", rounds: 1 });
    }
  }
  return { ...checkpoint, log: { ...log, closing: null } };
}

export function createTurnState(
  fields: Pick<TurnState, "id" | "number" | "model" | "dialogueModel" | "servers" | "toolbox" | "actor" | "fresh">,
): TurnState {
  const draftId = crypto.randomUUID();
  return { ...fields, steps: 0, usage: null, draftId, calls: [], requestCount: 0, recoveries: 0, ending: null };
}

export function addUsage(sum: Usage | null, step: Usage | null): Usage | null {
  if (!sum || !step) return sum ?? step;
  return { inputTokens: sum.inputTokens + step.inputTokens, outputTokens: sum.outputTokens + step.outputTokens };
}

export function addCall(turn: TurnState, { callId, server, tool, arguments: input }: ToolCallContent): PendingCall {
  const call: PendingCall = { callId, server, tool, arguments: input, state: "ready", questions: [], rounds: 0 };
  turn.calls.push(call);
  return call;
}

type QuestionFields = Omit<InputRequest, "id" | "callId" | "server">;

export function addQuestion(turn: TurnState, call: PendingCall, fields: QuestionFields, key?: string): Question {
  const id = `request-${turn.number}-${++turn.requestCount}`;
  const question = { request: { id, callId: call.callId, server: call.server, ...fields }, key };
  call.questions.push(question);
  call.inputRequest = undefined;
  return question;
}

/** Closes questions that have no answer. They count as declined if the user stopped the turn, and otherwise as lapsed. */
export function dropQuestions(turn: TurnState, call: PendingCall, dropped = call.questions): void {
  if (dropped.length === 0) return;
  call.questions = call.questions.filter((question) => !dropped.includes(question));
  call.inputRequest = turn.ending === "stopped" ? "declined" : "lapsed";
}

/** Tells whether this turn or an earlier one can have issued a request id, whether or not the request is still open. */
export function wasRequestIssued(turn: TurnState, requestId: string): boolean {
  const [, number, count] = /^request-(\d+)-(\d+)$/.exec(requestId) ?? [];
  return Number(number) < turn.number || (Number(number) === turn.number && Number(count) <= turn.requestCount);
}
