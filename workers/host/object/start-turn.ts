import { modelChoicesQuery } from "../../accounts/model-keys/model-choices.ts";
import { type Actor, newEntry } from "../../audit/entries.ts";
import { findSuspension } from "../../bindings/toolbox/items.ts";
import type { Connection } from "../../bindings/types.ts";
import type { Dialogue, NewTurn } from "../../contract/chat/dialogues.ts";
import type { Content } from "../../contract/chat/records.ts";
import { givesMessage } from "../../contract/chat/turns.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { runQueries, runQuery } from "../../platform/storage/queries.ts";
import { markActiveQuery } from "../../quotas/objects.ts";
import { storageRefusalQuery } from "../../quotas/room.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import {
  checkChoices,
  deleteNewDialogue,
  dialogueConnectionsAmongQuery,
  dialogueConnectionsQuery,
  dialogueSourcesQuery,
  dialogueWithToolboxQuery,
  explainInsertFailure,
  insertDialogueQuery,
  noSuchDialogue,
  unavailableDialogueServersQuery,
} from "../database/dialogues.ts";
import { newestRecordsQuery, type StoredRecord } from "../database/records.ts";
import type { TurnOpening, TurnResources } from "../loop/runner.ts";
import { composeMessage, serversNamedIn } from "../message/message.ts";
import { stageFiles } from "../store/files.ts";
import { findPastTurn, setInstructions } from "../store/journal.ts";
import type { NewTraceEntry } from "../store/traces.ts";
import { newestRecord, recordsOfTurn, restoreTranscript } from "../store/transcript.ts";
import { openMessageSources } from "./message-sources.ts";
import type { DialogueParts } from "./parts.ts";

export type TurnInput = NewTurn & { id: string };

interface StartContext extends DialogueParts {
  key: DialogueKey;
  actor: Actor;
  /** The dialogue to make, if the turn is its first. */
  newDialogue?: Dialogue;
}

interface TurnSetup {
  dialogue: Dialogue;
  resources: TurnResources;
  /** The dialogue's servers that can no longer be used. */
  unavailable: { explanation: Explanation }[];
  /** The servers of the message's prompt and resources, which need not be among the dialogue's. */
  sources: Connection[];
  call: NewTurn["call"];
  /** Set if the server of a call by hand is suspended. */
  suspension?: ApiError;
  /** Set if the user's storage is full. */
  overQuota?: ApiError;
  /** Whether the history came from the object, and not from D1. */
  hadHistory: boolean;
}

/** How much history is loaded from D1 into an object that has none. It is enough for the largest context window. */
const RESTORED_CHARACTERS = 6_000_000;

/** Checks a new turn and starts it. A turn whose id is already known is ignored, and a refused turn stores nothing. */
export async function startTurn(context: StartContext, input: TurnInput): Promise<void> {
  const { env, store, runner, key } = context;
  const setup = await readTurnSetup(context, input);
  const { dialogue, resources, unavailable, call } = setup;
  if (!mayStart(context, input, setup)) return;

  const files = stageFiles(store, key.dialogueId);
  const exchanges: NewTraceEntry[] = [];
  const sources = openMessageSources(env, context.openSessions, setup.sources, (entry) => exchanges.push(entry));
  const content: Content[] = call
    ? [{ ...call, type: "tool_call", callId: `call_${crypto.randomUUID().replaceAll("-", "")}` }]
    : await composeMessage(input, replacedMessage(store, input), sources, files.save);

  // Another request may begin a turn during any wait.
  for (;;) {
    if (!mayStart(context, input, setup)) return;
    if (runner.journal?.status !== "waiting") break;
    await runner.stop();
  }

  // The history may have expired during a wait too.
  if (setup.hadHistory && !newestRecord(store)) return startTurn(context, input);

  files.commit();
  setInstructions(store, dialogue.instructions);
  const opening: TurnOpening = {
    id: input.id,
    model: call ? null : dialogue.model,
    dialogueModel: call && dialogue.model,
    servers: call ? [call.server] : dialogue.servers,
    toolbox: dialogue.toolbox,
    actor: context.actor,
    fresh: input.fresh ?? false,
    content,
    replaces: input.replaces,
    unavailable: unavailable.map(({ explanation }) => explanation),
  };
  runner.begin(key, opening, resources);
  for (const entry of exchanges) runner.journal?.trace(entry);
}

/**
 * Makes a dialogue and starts its first turn. The row is written in the turn's own round trip to D1, before anything is
 * known to be allowed, so a refusal deletes it again. A repeated request joins the turn.
 */
export async function startDialogue(context: StartContext, newDialogue: Dialogue, input: TurnInput): Promise<void> {
  const { env, runner, key } = context;
  try {
    await startTurn({ ...context, newDialogue }, input);
  } catch (error) {
    if (runner.journal) throw error;
    await deleteNewDialogue(env, key.userId, newDialogue);
    // A wrong model, server or toolbox is refused in the words of `POST /dialogues`.
    await checkChoices(env, key.userId, newDialogue);
    throw explainInsertFailure(error);
  }
}

/** Throws if the turn cannot start now, and returns false if it has started already. */
function mayStart({ store, runner, actor, audit }: StartContext, input: TurnInput, setup: TurnSetup): boolean {
  if (store.writesDisabled) throw noSuchDialogue();
  if (runner.journal?.turn.id === input.id || findPastTurn(store, input.id)) return false;
  if (runner.journal?.status === "running") throw apiError("turn_running");
  if (setup.overQuota) throw setup.overQuota;
  if (input.replaces && input.replaces !== newestRecord(store)?.turnId) throw apiError("not_last_turn");
  const { call, dialogue, resources } = setup;
  if (!call) checkModel(dialogue, resources);
  const refusal = call && (setup.suspension ?? refusalOfCall(call, resources));
  if (!refusal) return true;
  const fact = { action: "tool.called", toolbox: dialogue.toolbox, server: call.server, tool: call.tool } as const;
  audit.add(newEntry(actor, { ...fact, outcome: "denied", detail: "tool_unavailable" }));
  throw refusal;
}

/** Reads all that a new turn needs from D1, normally in one round trip. */
async function readTurnSetup(context: StartContext, input: TurnInput): Promise<TurnSetup> {
  const { env, store, key } = context;
  const hadHistory = newestRecord(store) !== undefined;
  const call = findManualCall(store, input);
  const caller = { ...key, callerId: key.userId };
  const named = serversNamedIn(input);
  const newDialogue = context.runner.journal ? undefined : context.newDialogue;
  const maybeSettled = !hadHistory && context.runner.journal;
  const [overQuota, , { dialogue, toolbox }, modelChoices, connections, unavailable, sources, history] =
    await runQueries(env, [
      storageRefusalQuery(env, key.userId),
      newDialogue && insertDialogueQuery(env, key.userId, newDialogue),
      dialogueWithToolboxQuery(env, key),
      modelChoicesQuery(env, key.userId),
      call
        ? dialogueConnectionsAmongQuery(env, { ...caller, slugs: JSON.stringify([call.server]) })
        : dialogueConnectionsQuery(env, caller),
      unavailableDialogueServersQuery(env, caller),
      named.length > 0 ? dialogueSourcesQuery(env, { ...caller, slugs: JSON.stringify(named) }) : undefined,
      hadHistory ? undefined : newestRecordsQuery(env, key, RESTORED_CHARACTERS),
      maybeSettled ? markActiveQuery(env, key) : undefined,
    ]);
  if (newDialogue) checkModel(dialogue, { connections, modelChoices });
  if (newDialogue?.servers && unavailable[0])
    throw apiError("dialogue_server_not_found", { slug: unavailable[0].slug });
  // No turn begins past the quota, so no drain would count this copy, and no alarm would delete it.
  if (!overQuota) restoreHistory(store, history ?? []);
  const replacedHasExpired = input.replaces && hadHistory && !newestRecord(store);
  const turnedOutToBeCall = !call && findManualCall(store, input);
  if (replacedHasExpired || turnedOutToBeCall) return readTurnSetup(context, input);
  const suspension = call && connections.length === 0 ? await findSuspension(env, toolbox, call.server) : undefined;
  return {
    dialogue,
    resources: { connections, modelChoices },
    unavailable: call ? [] : unavailable,
    sources: sources ?? [],
    call,
    suspension,
    overQuota,
    hadHistory,
  };
}

/**
 * Fills an empty transcript from D1. An object has no transcript after it has been idle for long, or when it is new
 * because the database was restored.
 */
function restoreHistory(store: JsonStore, records: StoredRecord[]): void {
  const size = records.reduce((sum, { content }) => sum + JSON.stringify(content).length, 0);
  restoreTranscript(store, { records, hasOlder: size >= RESTORED_CHARACTERS });
}

/** Fills an empty transcript with a read of its own. */
export async function loadHistory(env: Env, store: JsonStore, key: DialogueKey): Promise<void> {
  restoreHistory(store, await runQuery(newestRecordsQuery(env, key, RESTORED_CHARACTERS)));
}

function replacedMessage(store: JsonStore, { replaces }: TurnInput): Content[] {
  return replaces ? (recordsOfTurn(store, replaces)[0]?.content ?? []) : [];
}

/** Finds the call to make by hand, if any: the input's own, or that of the turn which the input retries. */
function findManualCall(store: JsonStore, input: TurnInput): NewTurn["call"] {
  if (input.call || givesMessage(input)) return input.call;
  return replacedMessage(store, input).find((part) => part.type === "tool_call");
}

function refusalOfCall(
  { server, tool }: NonNullable<NewTurn["call"]>,
  { connections: [connection] }: TurnResources,
): ApiError | undefined {
  if (!connection) return apiError("call_server_not_found", { slug: server });
  if (connection.tools.some(({ name }) => name === tool)) return undefined;
  return apiError("call_tool_not_found", { slug: server, tool });
}

function checkModel({ model }: Dialogue, { modelChoices }: TurnResources): void {
  if (modelChoices.some(({ id }) => id === model)) return;
  throw apiError("dialogue_model_gone", { model });
}
