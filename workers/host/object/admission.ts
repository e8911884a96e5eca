import { modelChoicesQuery } from "../../accounts/model-choices.ts";
import { connectionsQuery } from "../../bindings/connections.ts";
import type { Dialogue, NewTurn } from "../../contract/dialogues.ts";
import type { Content } from "../../contract/records.ts";
import { ApiError } from "../../platform/errors.ts";
import { read, readTogether } from "../../platform/queries.ts";
import type { Shelf } from "../../platform/shelf.ts";
import { dialogueConnectionsQuery, dialogueQuery, goneServersQuery } from "../dialogues.ts";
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

/** Enough history for the largest context window. */
const RESTORED_CHARACTERS = 6_000_000;

/** Accepts a turn and starts it, does nothing if its id is known, or refuses it and stores nothing. */
export async function admitTurn(admission: Admission, input: TurnInput): Promise<void> {
  const { env, shelf, runner, key } = admission;
  // Only a retry has to know the old message before it knows which servers it needs.
  if (input.replaces && !newestRecord(shelf))
    restore(shelf, await read(newestRecordsQuery(env, key, RESTORED_CHARACTERS)));
  const replaced = input.replaces ? (recordsOfTurn(shelf, input.replaces)[0]?.content ?? []) : [];
  const call = input.call ?? (input.text === undefined && !input.images ? replaced.find(isCall) : undefined);
  const { dialogue, equipment, gone } = await readSetting(admission, call);

  for (;;) {
    if (runner.journal?.turn.id === input.id || findPastTurn(shelf, input.id)) return;
    if (runner.journal?.status === "running") {
      throw new ApiError("conflict", "A turn is running in this dialogue.", {
        hint: "Wait for it to end, or stop it.",
      });
    }
    if (input.replaces && input.replaces !== newestRecord(shelf)?.turnId) {
      throw new ApiError("conflict", "replaces: Only the last turn can be retried or edited.");
    }
    if (call) checkCall(call, equipment);
    else checkModel(dialogue, equipment);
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

/** All that a turn needs from D1, in one request. */
async function readSetting({ env, shelf, key }: Admission, call: NewTurn["call"]) {
  const [dialogue, choices, connections, gone, ...history] = await readTogether(env, [
    dialogueQuery(env, key),
    modelChoicesQuery(env, key.userId),
    call ? connectionsQuery(env, key, [call.server]) : dialogueConnectionsQuery(env, key),
    goneServersQuery(env, key),
    ...(newestRecord(shelf) ? [] : [newestRecordsQuery(env, key, RESTORED_CHARACTERS)]),
  ]);
  restore(shelf, history.flat());
  return { dialogue, equipment: { connections, choices }, gone: call ? [] : gone };
}

/** An object that has been idle for long, or is new to a restored database, has no history of its own. */
function restore(shelf: Shelf, records: StoredRecord[]): void {
  const size = records.reduce((sum, { content }) => sum + JSON.stringify(content).length, 0);
  restoreTranscript(shelf, { records, hasOlder: size >= RESTORED_CHARACTERS });
}

function isCall(part: Content): part is Extract<Content, { type: "tool_call" }> {
  return part.type === "tool_call";
}

function checkCall({ server, tool }: NonNullable<NewTurn["call"]>, { connections: [connection] }: Equipment): void {
  if (!connection) throw new ApiError("not_found", `call.server: There is no server "${server}".`);
  if (connection.tools.some(({ name }) => name === tool)) return;
  throw new ApiError("not_found", `call.tool: ${server} has no tool "${tool}", or it is switched off in your toolbox.`);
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
