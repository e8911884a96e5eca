import type { AuditOutbox } from "../../audit/outbox.ts";
import type { DialogueStatus } from "../../contract/chat/dialogues.ts";
import type { Content } from "../../contract/chat/records.ts";
import { logFailure } from "../../platform/errors.ts";
import { commitBatch, database, retryQuery } from "../../platform/storage/database.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { truncate } from "../../platform/text.ts";
import { touchDialogueStatement } from "../database/dialogues.ts";
import { deleteRecordsStatement, drainStatements, joinTextParts, type StoredRecord } from "../database/records.ts";
import type { Journal } from "../store/journal.ts";
import { isOutboxEmpty, markDrained, readOutbox } from "../store/transcript.ts";
import { reportStatement } from "./size-report.ts";

// The outbox is what the object has stored and D1 has not: the newest records, and the dialogue's status.

const BATCH_RECORDS = 40;
const TITLE_CHARACTERS = 60;

/**
 * `orphaned` means that the dialogue was deleted while a turn was starting, so the object is all that is left of it.
 */
type DrainResult = "done" | "failed" | "orphaned";

/**
 * Brings D1 up to date with the object. Every write is idempotent, so a batch whose outcome is unknown is sent again.
 * The object's size and the audit entries of the turn's calls go along, so that they cost no request of their own.
 */
export async function drainOutbox(
  env: Env,
  store: JsonStore,
  journal: Journal,
  audit: AuditOutbox,
  storage: DurableObjectStorage,
): Promise<DrainResult> {
  try {
    while (!store.writesDisabled && !isDrained(store, journal)) {
      const batch = readOutbox(store, { limit: BATCH_RECORDS });
      const { key, status } = journal;
      const touch = touchDialogueStatement(env, key, { status, title: titleFrom(batch.records) });
      const report = reportStatement(env, journal, { bytes: storage.sql.databaseSize });
      const entries = audit.nextBatch();
      const [touched] = await retryQuery(() =>
        database(env).batch([touch, report, ...drainStatements(env, key, batch), ...entries.statements]),
      );
      entries.markStored();
      if (touched.length === 0) {
        await commitBatch(env, [deleteRecordsStatement(env, [key.dialogueId])]);
        return "orphaned";
      }
      markDrained(store, batch);
      markStatusDrained(store, status);
    }
    return "done";
  } catch (error) {
    logFailure("A dialogue's records could not be written to D1 and will be tried again", error);
    return "failed";
  }
}

export function markStatusDrained(store: JsonStore, status: DialogueStatus): void {
  store.put("drained-status", status);
}

export function isDrained(store: JsonStore, { status }: Journal): boolean {
  return isOutboxEmpty(store) && store.get<DialogueStatus>("drained-status") === status;
}

function titleFrom(records: StoredRecord[]): string | null {
  const content = records.find(({ role }) => role === "user")?.content ?? [];
  const words = (joinTextParts(content) || content.map(nameOfPart).find(Boolean) || "").replace(/\s+/g, " ").trim();
  return (words.length > TITLE_CHARACTERS ? `${truncate(words, TITLE_CHARACTERS - 1)}…` : words) || null;
}

function nameOfPart(part: Content): string {
  if (part.type === "tool_call") return `${part.server}: ${part.tool}`;
  if (part.type === "prompt") return `${part.server}: ${part.name}`;
  return part.type === "attachment" ? part.name : "";
}

/**
 * Makes the next drain update the dialogue's row even if it has the same status, as when a turn pauses twice in quick
 * succession. Other tabs watch that row.
 */
export function markStatusChanged(store: JsonStore): void {
  store.delete("drained-status");
}
