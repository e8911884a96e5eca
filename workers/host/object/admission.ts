import { modelChoicesQuery } from "../../accounts/model-choices.ts";
import { connectionsQuery } from "../../bindings/connections.ts";
import type { Dialogue, NewTurn } from "../../contract/dialogues.ts";
import type { Content } from "../../contract/records.ts";
import { ApiError, invalidField } from "../../platform/errors.ts";
import { readTogether } from "../../platform/queries.ts";
import type { Shelf } from "../../platform/shelf.ts";
import { dialogueConnectionsQuery, dialogueQuery, goneServersQuery, noSuchDialogue } from "../dialogues.ts";
import type { DialogueKey } from "../key.ts";
import { addCall, newTurn } from "../loop/turn.ts";
import { newestRecordsQuery, type StoredRecord, textOf } from "../records.ts";
import type { Files } from "../store/files.ts";
import { findPastTurn } from "../store/journal.ts";
import { newestRecord, recordsOfTurn, removeTurn, restoreTranscript } from "../store/transcript.ts";
import type { Equipment } from "./equipment.ts";
import type { Runner } from "./runner.ts";

export type TurnInput = NewTurn & { id: string };

interface Admission {
  env: Env;
  shelf: Shelf;
  runner: Runner;
  key: DialogueKey;
}

interface Setting {
  dialogue: Dialogue;
  equipment: Equipment;
  /** The dialogue's servers that can no longer be used. */
  gone: { message: string }[];
  call: NewTurn["call"];
}

/** Enough history for the largest context window. */
const RESTORED_CHARACTERS = 6_000_000;

/** Accepts a turn and starts it, does nothing if its id is known, or refuses it and stores nothing. */
export async function admitTurn(admission: Admission, input: TurnInput): Promise<void> {
  const { shelf, runner, key } = admission;
  const { dialogue, equipment, gone, call } = await readSetting(admission, input);
  const replaced = replacedMessage(shelf, input);

  for (;;) {
    if (shelf.sealed) throw noSuchDialogue();
    if (runner.journal?.turn.id === input.id || findPastTurn(shelf, input.id)) return;
    if (runner.journal?.status === "running") {
      throw new ApiError("conflict", "A turn is running in this dialogue.", {
        hint: "Wait for it to end, or stop it.",
      });
    }
    if (input.replaces && input.replaces !== newestRecord(shelf)?.turnId) {
      throw new ApiError("conflict", "replaces: Only the last turn can be retried or edited.");
    }
    if (call) {
      checkCall(call, equipment);
    } else {
      checkMessage(input, replaced);
      checkModel(dialogue, equipment);
    }
    if (runner.journal?.status !== "waiting") break;
    await runner.stop();
  }

  const turn = newTurn({
    id: input.id,
    number: (runner.journal?.turn.number ?? 0) + 1,
    model: call ? null : dialogue.model,
    servers: call ? [call.server] : dialogue.servers,
    fresh: input.fresh ?? false,
  });
  runner.begin(key, turn, equipment, (journal) => {
    journal.emit({ type: "progress", stage: "accepted", turnId: turn.id });
    for (const { message } of gone) journal.emit({ type: "progress", stage: "server_unavailable", message });
    if (call) {
      const part = { ...call, type: "tool_call" as const, callId: `call_${crypto.randomUUID().replaceAll("-", "")}` };
      addCall(turn, part);
      journal.emit(part);
      journal.commit({ role: "user", content: [part] });
    } else {
      journal.commit({ role: "user", content: messageContent(input, replaced, journal.files) });
    }
    // After the new record, which thus gets a position that no removed one had.
    if (input.replaces) removeTurn(shelf, input.replaces);
  });
}

/** All that a message needs from D1, in one request. */
async function readSetting(admission: Admission, input: TurnInput): Promise<Setting> {
  const { env, shelf, key } = admission;
  const hadHistory = newestRecord(shelf) !== undefined;
  const call = callOf(shelf, input);
  const [dialogue, choices, connections, gone, ...history] = await readTogether(env, [
    dialogueQuery(env, key),
    modelChoicesQuery(env, key.userId),
    call ? connectionsQuery(env, key, [call.server]) : dialogueConnectionsQuery(env, key),
    goneServersQuery(env, key),
    ...(hadHistory ? [] : [newestRecordsQuery(env, key, RESTORED_CHARACTERS)]),
  ]);
  restore(shelf, history.flat());
  const expiredMeanwhile = hadHistory && !newestRecord(shelf);
  const provedToBeCall = !call && callOf(shelf, input);
  if (expiredMeanwhile || provedToBeCall) return readSetting(admission, input);
  return { dialogue, equipment: { connections, choices }, gone: call ? [] : gone, call };
}

/** An object that has been idle for long, or is new to a restored database, has no history of its own. */
function restore(shelf: Shelf, records: StoredRecord[]): void {
  const size = records.reduce((sum, { content }) => sum + JSON.stringify(content).length, 0);
  restoreTranscript(shelf, { records, hasOlder: size >= RESTORED_CHARACTERS });
}

function replacedMessage(shelf: Shelf, { replaces }: TurnInput): Content[] {
  return replaces ? (recordsOfTurn(shelf, replaces)[0]?.content ?? []) : [];
}

/** The call to make by hand: the input's own, or that of the turn which it retries. */
function callOf(shelf: Shelf, input: TurnInput): NewTurn["call"] {
  if (input.call || input.text !== undefined || input.images) return input.call;
  return replacedMessage(shelf, input).find((part) => part.type === "tool_call");
}

function checkCall({ server, tool }: NonNullable<NewTurn["call"]>, { connections: [connection] }: Equipment): void {
  if (!connection) throw new ApiError("not_found", `call.server: There is no server "${server}".`);
  if (connection.tools.some(({ name }) => name === tool)) return;
  throw new ApiError("not_found", `call.tool: ${server} has no tool "${tool}", or it is switched off in your toolbox.`);
}

/** The schema cannot see an edit that takes away the images of a message without text. */
function checkMessage({ text, images }: TurnInput, replaced: Content[]): void {
  if (images?.length === 0 && !(text ?? textOf(replaced)).trim())
    throw invalidField("text", "Send some text or an image");
}

function checkModel({ model }: Dialogue, { choices }: Equipment): void {
  if (choices.some(({ id }) => id === model)) return;
  throw new ApiError("conflict", `This dialogue's model, ${model}, is no longer available.`, {
    hint: "Choose another model for the dialogue.",
  });
}

/** What the input leaves out is kept from the message that it replaces. */
function messageContent(input: TurnInput, replaced: Content[], files: Files): Content[] {
  const text = input.text ?? textOf(replaced);
  const images =
    input.images?.map((image): Content => ({ type: "image", mimeType: image.mimeType, url: files.save(image) })) ??
    replaced.filter(({ type }) => type === "image");
  return text.trim() ? [{ type: "text", text }, ...images] : images;
}
