import type { AuditOutbox } from "../../audit/outbox.ts";
import type { DialogueStatus } from "../../contract/chat/dialogues.ts";
import type { Content } from "../../contract/chat/records.ts";
import { logFailure } from "../../platform/errors.ts";
import { commitBatch } from "../../platform/storage/database.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import { truncate } from "../../platform/text.ts";
import { type CountedCall, countCallQueries } from "../../registry/health/usage.ts";
import { touchDialogueQuery } from "../database/dialogues.ts";
import { deleteRecordsStatement, drainQueries, joinTextParts, type StoredRecord } from "../database/records.ts";
import type { Journal } from "../store/journal.ts";
import { isOutboxEmpty, markDrained, readOutbox } from "../store/transcript.ts";
import { reportQuery } from "./size-report.ts";

// The outbox is what the object has stored and D1 has not: the newest records, and the dialogue's status.

const BATCH_RECORDS = 40;
const TITLE_CHARACTERS = 60;

/**
 * `orphaned` means that the dialogue was deleted while a turn was starting, so the object is all that is left of it.
 */
type DrainResult = "done" | "failed" | "orphaned";

export interface OutboxParts {
  env: Env;
  storage: DurableObjectStorage;
  store: JsonStore;
  audit: AuditOutbox;
  /** The calls that have yet to be added to their servers' usage. A restart loses them. */
  counts: CountedCall[];
}

/**
 * Brings D1 up to date with the object. The object's size, and the audit entries and counts of the turn's calls, go
 * along and cost no request of their own. A batch whose outcome is unknown is sent again without its counts, which are
 * its only writes that are not idempotent.
 */
export async function drainOutbox(
  { env, storage, store, audit, counts }: OutboxParts,
  journal: Journal,
): Promise<DrainResult> {
  try {
    while (!store.writesDisabled && (counts.length > 0 || !isDrained(store, journal))) {
      const batch = readOutbox(store, { limit: BATCH_RECORDS });
      const { key, status } = journal;
      const entries = audit.nextBatch();
      const [exists] = await runQueries(
        env,
        [
          touchDialogueQuery(env, key, { status, title: titleFrom(batch.records) }),
          reportQuery(env, journal, { bytes: storage.sql.databaseSize }),
          ...drainQueries(env, key, batch),
          ...entries.queries,
        ],
        counts.splice(0, BATCH_RECORDS).flatMap((call) => countCallQueries(env, call)),
      );
      entries.markStored();
      if (!exists) {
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
