import { modelChoicesQuery } from "../../accounts/model-keys/model-choices.ts";
import { findSuspension } from "../../bindings/toolbox/items.ts";
import type { Dialogue, NewTurn } from "../../contract/dialogues.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import type { Content } from "../../contract/records.ts";
import { type ApiError, apiError, invalidField } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import {
  dialogueConnectionsAmongQuery,
  dialogueConnectionsQuery,
  dialogueQuery,
  dialogueToolboxQuery,
  noSuchDialogue,
  unavailableDialogueServersQuery,
} from "../database/dialogues.ts";
import { joinTextParts, newestRecordsQuery, type StoredRecord } from "../database/records.ts";
import type { TurnOpening, TurnResources, TurnRunner } from "../loop/runner.ts";
import { type FileStore, openFiles } from "../store/files.ts";
import { findPastTurn } from "../store/journal.ts";
import { newestRecord, recordsOfTurn, restoreTranscript } from "../store/transcript.ts";

export type TurnInput = NewTurn & { id: string };

interface StartContext {
  env: Env;
  store: JsonStore;
  runner: TurnRunner;
  key: DialogueKey;
}

interface TurnSetup {
  dialogue: Dialogue;
  resources: TurnResources;
  /** The dialogue's servers that can no longer be used. */
  unavailable: { explanation: Explanation }[];
  call: NewTurn["call"];
  /** Set if the server of a call by hand is suspended. */
  suspension?: ApiError;
}

/** How much history is loaded from D1 into an object that has none. It is enough for the largest context window. */
const RESTORED_CHARACTERS = 6_000_000;

/** Checks a new turn and starts it. A turn whose id is already known is ignored, and a refused turn stores nothing. */
export async function startTurn(context: StartContext, input: TurnInput): Promise<void> {
  const { store, runner, key } = context;
  const { dialogue, resources, unavailable, call, suspension } = await readTurnSetup(context, input);
  const replaced = replacedMessage(store, input);

  for (;;) {
    if (store.writesDisabled) throw noSuchDialogue();
    if (runner.journal?.turn.id === input.id || findPastTurn(store, input.id)) return;
    if (runner.journal?.status === "running") {
      throw apiError("turn_running");
    }
    if (input.replaces && input.replaces !== newestRecord(store)?.turnId) {
      throw apiError("not_last_turn");
    }
    if (call) {
      if (suspension) throw suspension;
      checkCall(call, resources);
    } else {
      checkMessage(input, replaced);
      checkModel(dialogue, resources);
    }
    if (runner.journal?.status !== "waiting") break;
    await runner.stop();
  }

  const content: Content[] = call
    ? [{ ...call, type: "tool_call", callId: `call_${crypto.randomUUID().replaceAll("-", "")}` }]
    : messageContent(input, replaced, openFiles(store, key.dialogueId));
  const opening: TurnOpening = {
    id: input.id,
    model: call ? null : dialogue.model,
    dialogueModel: call && dialogue.model,
    servers: call ? [call.server] : dialogue.servers,
    toolbox: dialogue.toolbox,
    fresh: input.fresh ?? false,
    content,
    replaces: input.replaces,
    unavailable: unavailable.map(({ explanation }) => explanation),
  };
  runner.begin(key, opening, resources);
}

/** Reads all that a new turn needs from D1, normally in one round trip. */
async function readTurnSetup(context: StartContext, input: TurnInput): Promise<TurnSetup> {
  const { env, store, key } = context;
  const hadHistory = newestRecord(store) !== undefined;
  const call = findManualCall(store, input);
  const caller = { ...key, callerId: key.userId };
  const [dialogue, toolbox, modelChoices, connections, unavailable, ...history] = await runQueries(env, [
    dialogueQuery(env, key),
    dialogueToolboxQuery(env, key),
    modelChoicesQuery(env, key.userId),
    call
      ? dialogueConnectionsAmongQuery(env, { ...caller, slugs: JSON.stringify([call.server]) })
      : dialogueConnectionsQuery(env, caller),
    unavailableDialogueServersQuery(env, caller),
    ...(hadHistory ? [] : [newestRecordsQuery(env, key, RESTORED_CHARACTERS)]),
  ]);
  restoreHistory(store, history.flat());
  const expiredMeanwhile = hadHistory && !newestRecord(store);
  const turnedOutToBeCall = !call && findManualCall(store, input);
  if (expiredMeanwhile || turnedOutToBeCall) return readTurnSetup(context, input);
  const suspension = call && connections.length === 0 ? await findSuspension(env, toolbox, call.server) : undefined;
  return { dialogue, resources: { connections, modelChoices }, unavailable: call ? [] : unavailable, call, suspension };
}

/**
 * Fills an empty transcript from D1. An object has no transcript after it has been idle for long, or when it is new
 * because the database was restored.
 */
function restoreHistory(store: JsonStore, records: StoredRecord[]): void {
  const size = records.reduce((sum, { content }) => sum + JSON.stringify(content).length, 0);
  restoreTranscript(store, { records, hasOlder: size >= RESTORED_CHARACTERS });
}

function replacedMessage(store: JsonStore, { replaces }: TurnInput): Content[] {
  return replaces ? (recordsOfTurn(store, replaces)[0]?.content ?? []) : [];
}

/** Finds the call to make by hand, if any: the input's own, or that of the turn which the input retries. */
function findManualCall(store: JsonStore, input: TurnInput): NewTurn["call"] {
  if (input.call || input.text !== undefined || input.images) return input.call;
  return replacedMessage(store, input).find((part) => part.type === "tool_call");
}

function checkCall({ server, tool }: NonNullable<NewTurn["call"]>, { connections: [connection] }: TurnResources): void {
  if (!connection) throw apiError("call_server_not_found", { slug: server });
  if (connection.tools.some(({ name }) => name === tool)) return;
  throw apiError("call_tool_not_found", { slug: server, tool });
}

/** Refuses an edit that removes the images of a message without text, which the schema alone cannot detect. */
function checkMessage({ text, images }: TurnInput, replaced: Content[]): void {
  if (images?.length === 0 && !(text ?? joinTextParts(replaced)).trim()) throw invalidField("text", "message_empty");
}

function checkModel({ model }: Dialogue, { modelChoices }: TurnResources): void {
  if (modelChoices.some(({ id }) => id === model)) return;
  throw apiError("dialogue_model_gone", { model });
}

/** Builds the user's message. Text or images that the input leaves out are kept from the message that it replaces. */
function messageContent(input: TurnInput, replaced: Content[], files: FileStore): Content[] {
  const text = input.text ?? joinTextParts(replaced);
  const images =
    input.images?.map((image): Content => ({ type: "image", mimeType: image.mimeType, url: files.save(image) })) ??
    replaced.filter(({ type }) => type === "image");
  return text.trim() ? [{ type: "text", text }, ...images] : images;
}
