import type { DialogueStatus } from "../../contract/dialogues.ts";
import { commitBatch, database, retryQuery } from "../../platform/database.ts";
import { logFailure } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/json-store.ts";
import { truncate } from "../../platform/text.ts";
import { touchDialogueStatement } from "../dialogues.ts";
import { deleteRecordsStatement, drainStatements, joinTextParts, type StoredRecord } from "../records.ts";
import type { StoredJournal } from "../store/journal.ts";
import { markDrained, readOutbox } from "../store/transcript.ts";

/**
 * `orphaned` means that the dialogue was deleted while a turn was starting, so the object is all that is left of it.
 */
export type DrainResult = "done" | "failed" | "orphaned";

const BATCH_RECORDS = 40;
const TITLE_CHARACTERS = 60;

/**
 * Brings D1 up to date with the object. Every write is idempotent, so a batch whose outcome is unknown is sent again.
 */
export async function drainOutbox(env: Env, store: JsonStore, journal: StoredJournal): Promise<DrainResult> {
  try {
    while (!store.writesDisabled && !isDrained(store, journal)) {
      const batch = readOutbox(store, { limit: BATCH_RECORDS });
      const { key, status } = journal;
      const touch = touchDialogueStatement(env, key, { status, title: titleFrom(batch.records) });
      const [touched] = await retryQuery(() => database(env).batch([touch, ...drainStatements(env, key, batch)]));
      if (touched.length === 0) {
        await commitBatch(env, [deleteRecordsStatement(env, [key.dialogueId])]);
        return "orphaned";
      }
      markDrained(store, batch);
      store.put("drained-status", status);
    }
    return "done";
  } catch (error) {
    logFailure("A dialogue's records could not be written to D1 and will be tried again", error);
    return "failed";
  }
}

export function isDrained(store: JsonStore, { status }: StoredJournal): boolean {
  return readOutbox(store, { limit: 1 }).records.length === 0 && store.get<DialogueStatus>("drained-status") === status;
}

function titleFrom(records: StoredRecord[]): string | null {
  const content = records.find(({ role }) => role === "user")?.content ?? [];
  const call = content.find((part) => part.type === "tool_call");
  const words = (call ? `${call.server}: ${call.tool}` : joinTextParts(content)).replace(/\s+/g, " ").trim();
  return (words.length > TITLE_CHARACTERS ? `${truncate(words, TITLE_CHARACTERS - 1)}…` : words) || null;
}
