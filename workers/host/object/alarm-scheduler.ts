import type { DialogueStatus } from "../../contract/dialogues.ts";
import { logFailure } from "../../platform/errors.ts";
import { commitBatch, database, retryQuery } from "../../platform/storage/database.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { truncate } from "../../platform/text.ts";
import { touchDialogueStatement } from "../database/dialogues.ts";
import { deleteRecordsStatement, drainStatements, joinTextParts, type StoredRecord } from "../database/records.ts";
import type { TurnRunner } from "../loop/runner.ts";
import type { Journal } from "../store/journal.ts";
import { expireTraces } from "../store/traces.ts";
import { clearTranscriptIfDrained, isOutboxEmpty, markDrained, newestRecord, readOutbox } from "../store/transcript.ts";

/** The heartbeat alarm keeps an unwatched turn in memory, and bounds how long an interrupted turn waits to resume. */
const HEARTBEAT_MS = 10_000;
/**
 * Expired traces are deleted this much later, so that one alarm deletes those of many consecutive turns. Readers never
 * see an expired entry meanwhile.
 */
const EXPIRY_SLACK_MS = 3_600_000;
const MAX_RETRY_DELAY_MS = 3_600_000;
const BATCH_RECORDS = 40;
const TITLE_CHARACTERS = 60;

/**
 * `orphaned` means that the dialogue was deleted while a turn was starting, so the object is all that is left of it.
 */
type DrainResult = "done" | "failed" | "orphaned";

interface AlarmSchedulerOptions {
  env: Env;
  storage: DurableObjectStorage;
  store: JsonStore;
  runner: TurnRunner;
  onOrphaned: () => void;
}

/** The only owner of the object's alarm. It runs the background work: recovery, draining the outbox, and expiry. */
export class AlarmScheduler {
  readonly #options: AlarmSchedulerOptions;
  #draining: Promise<void> = Promise.resolve();
  #orphaned = false;

  constructor(options: AlarmSchedulerOptions) {
    this.#options = options;
  }

  scheduleHeartbeat(): void {
    void this.#options.storage.setAlarm(Date.now() + HEARTBEAT_MS);
  }

  /**
   * Drains the outbox after any drain in progress, so D1 gets changes in order. The next heartbeat retries a failure.
   */
  drain(): Promise<void> {
    this.#draining = this.#draining.then(async () => {
      const { env, store, runner, onOrphaned } = this.#options;
      const { journal } = runner;
      if (!journal || this.#orphaned || store.writesDisabled) return;
      this.#orphaned = (await drainOutbox(env, store, journal)) === "orphaned";
      if (this.#orphaned) onOrphaned();
    });
    return this.#draining;
  }

  /**
   * Drains after a delay, so that work which someone is waiting for goes first. A drain takes CPU, and its storage
   * write holds back all of the object's output.
   */
  drainIn(ms: number): void {
    setTimeout(() => void this.drain(), ms);
  }

  /**
   * Makes the next drain update the dialogue's row even if it has the same status, as when a turn pauses twice in quick
   * succession. Other tabs watch that row.
   */
  markStatusChanged(): void {
    this.#options.store.delete("drained-status");
  }

  async onAlarm(): Promise<void> {
    const { storage, store, runner } = this.#options;
    this.scheduleHeartbeat();
    runner.recover();
    await this.drain();
    const { journal } = runner;
    if (journal?.active) return;
    if (journal && !isDrained(store, journal)) return storage.setAlarm(Date.now() + retryDelay(store));
    const expiresAt = expireTraces(store);
    if (expiresAt !== null) return storage.setAlarm(expiresAt + EXPIRY_SLACK_MS);
    if (journal?.status === "idle") clearTranscriptIfDrained(store);
    return storage.deleteAlarm();
  }
}

/**
 * Brings D1 up to date with the object. Every write is idempotent, so a batch whose outcome is unknown is sent again.
 */
async function drainOutbox(env: Env, store: JsonStore, journal: Journal): Promise<DrainResult> {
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

function isDrained(store: JsonStore, { status }: Journal): boolean {
  return isOutboxEmpty(store) && store.get<DialogueStatus>("drained-status") === status;
}

function titleFrom(records: StoredRecord[]): string | null {
  const content = records.find(({ role }) => role === "user")?.content ?? [];
  const call = content.find((part) => part.type === "tool_call");
  const words = (call ? `${call.server}: ${call.tool}` : joinTextParts(content)).replace(/\s+/g, " ").trim();
  return (words.length > TITLE_CHARACTERS ? `${truncate(words, TITLE_CHARACTERS - 1)}…` : words) || null;
}

/**
 * Returns the delay before a failed drain is retried: a tenth of the newest record's age, within bounds. This spreads
 * the objects' retries out during a long outage.
 */
function retryDelay(store: JsonStore): number {
  const newest = newestRecord(store);
  const waited = newest ? Date.now() - Date.parse(newest.createdAt) : 0;
  return Math.min(Math.max(waited / 10, HEARTBEAT_MS), MAX_RETRY_DELAY_MS);
}
