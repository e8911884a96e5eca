import type { DialogueStatus } from "../../contract/dialogues.ts";
import { commit, database, retrying } from "../../platform/database.ts";
import { logFailure } from "../../platform/errors.ts";
import type { Shelf } from "../../platform/shelf.ts";
import { cut } from "../../platform/text.ts";
import { touchStatement } from "../dialogues.ts";
import { deleteRecordsStatement, type StoredRecord, textOf, writeStatements } from "../records.ts";
import type { StoredJournal } from "../store/journal.ts";
import { markDrained, readOutbox } from "../store/transcript.ts";

/** `orphaned`: the dialogue was deleted while a turn was starting, and the object is all that is left of it. */
export type Drained = "done" | "failed" | "orphaned";

const BATCH_RECORDS = 40;
const TITLE_CHARACTERS = 60;

/** Brings D1 up to date with the object. Every write is idempotent, so a batch whose fate is unknown is sent again. */
export async function drainOutbox(env: Env, shelf: Shelf, journal: StoredJournal): Promise<Drained> {
  try {
    while (!shelf.sealed && !isDrained(shelf, journal)) {
      const batch = readOutbox(shelf, { limit: BATCH_RECORDS });
      const { key, status } = journal;
      const touch = touchStatement(env, key, { status, title: titleFrom(batch.records) });
      const [touched] = await retrying(() => database(env).batch([touch, ...writeStatements(env, key, batch)]));
      if (touched.length === 0) {
        await commit(env, [deleteRecordsStatement(env, [key.dialogueId])]);
        return "orphaned";
      }
      markDrained(shelf, batch);
      shelf.put("drained-status", status);
    }
    return "done";
  } catch (error) {
    logFailure("A dialogue's records could not be written to D1 and will be tried again", error);
    return "failed";
  }
}

export function isDrained(shelf: Shelf, { status }: StoredJournal): boolean {
  return readOutbox(shelf, { limit: 1 }).records.length === 0 && shelf.get<DialogueStatus>("drained-status") === status;
}

function titleFrom(records: StoredRecord[]): string | null {
  const content = records.find(({ role }) => role === "user")?.content ?? [];
  const call = content.find((part) => part.type === "tool_call");
  const words = (call ? `${call.server}: ${call.tool}` : textOf(content)).replace(/\s+/g, " ").trim();
  return (words.length > TITLE_CHARACTERS ? `${cut(words, TITLE_CHARACTERS - 1)}…` : words) || null;
}
