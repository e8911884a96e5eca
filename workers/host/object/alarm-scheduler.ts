import { ensureAlarmBy } from "../../platform/storage/alarms.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import type { TurnRunner } from "../loop/runner.ts";
import { expireTraces } from "../store/traces.ts";
import { clearTranscriptIfDrained, newestRecord } from "../store/transcript.ts";
import { drainOutbox, isDrained, type OutboxParts } from "./outbox.ts";
import { forgetSessions } from "./shared-sessions.ts";
import { describeObject, isReportDue, markReportDue, reportIfDue } from "./size-report.ts";

/** The heartbeat alarm keeps an unwatched turn in memory, and bounds how long an interrupted turn waits to resume. */
const HEARTBEAT_MS = 10_000;
/**
 * Expired traces are deleted this much later, so that one alarm deletes those of many consecutive turns. Readers never
 * see an expired entry meanwhile.
 */
const EXPIRY_SLACK_MS = 3_600_000;
const MAX_RETRY_DELAY_MS = 3_600_000;
/** How long sessions that were prepared for a first turn are kept, if it does not come. */
const PREPARED_MS = 900_000;

interface AlarmSchedulerOptions extends OutboxParts {
  runner: TurnRunner;
  onOrphaned: () => void;
}

/** The only owner of the object's alarm. It runs the background work: recovery, polls, the outbox and expiry. */
export class AlarmScheduler {
  readonly #options: AlarmSchedulerOptions;
  #draining: Promise<void> = Promise.resolve();
  #orphaned = false;

  constructor(options: AlarmSchedulerOptions) {
    this.#options = options;
  }

  scheduleHeartbeat(): void {
    const { storage, runner } = this.#options;
    void storage.setAlarm(Math.min(Date.now() + HEARTBEAT_MS, runner.journal?.pollAt ?? Number.POSITIVE_INFINITY));
  }

  /** Sets the alarm for a task's next poll. A turn that is asleep needs no heartbeat until then. */
  schedulePoll(): void {
    const { storage, runner, audit } = this.#options;
    const { journal } = runner;
    if (journal?.pollAt && !journal.active) void storage.setAlarm(Math.min(journal.pollAt, audit.nextDrainAt()));
    else this.scheduleHeartbeat();
  }

  /** Has the object's size reported by the next drain, and makes sure that one comes within a heartbeat. */
  async scheduleReport(): Promise<void> {
    const { storage, store, runner } = this.#options;
    if (!runner.journal) return;
    markReportDue(store);
    await ensureAlarmBy(storage, Date.now() + HEARTBEAT_MS);
  }

  /** Makes sure that an alarm will come for an object that has had no turn, and so may belong to no dialogue. */
  async expirePreparation(): Promise<void> {
    const { storage, runner } = this.#options;
    if ((await storage.getAlarm()) === null && !runner.journal) await storage.setAlarm(Date.now() + PREPARED_MS);
  }

  /**
   * Drains the outbox after any drain in progress, so D1 gets changes in order. The next heartbeat retries a failure.
   */
  drain(): Promise<void> {
    this.#draining = this.#draining.then(async () => {
      const { env, storage, store, runner, onOrphaned } = this.#options;
      const { journal } = runner;
      if (!journal || this.#orphaned || store.writesDisabled) return;
      this.#orphaned = (await drainOutbox(this.#options, journal)) === "orphaned";
      if (this.#orphaned) onOrphaned();
      else await reportIfDue(env, storage, store, journal);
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

  async onAlarm(): Promise<void> {
    const { storage, store, runner, audit } = this.#options;
    runner.recover();
    runner.wake();
    this.scheduleHeartbeat();
    await this.drain();
    await audit.drain();
    const { journal } = runner;
    if (journal?.active) return;
    if (journal?.pollAt) return this.schedulePoll();
    const isBehind = journal && (!isDrained(store, journal) || isReportDue(store));
    if (isBehind) return storage.setAlarm(Date.now() + retryDelay(store));
    const drainAt = audit.nextDrainAt();
    if (Number.isFinite(drainAt)) return storage.setAlarm(drainAt);
    const before = describeObject(storage, store, journal);
    const expiresAt = expireTraces(store);
    if (expiresAt === null && journal?.status === "idle") clearTranscriptIfDrained(store);
    const after = describeObject(storage, store, journal);
    if (after.bytes < before.bytes || after.isSettled !== before.isSettled) {
      markReportDue(store);
      // A turn may begin while the report is sent, so all of the above is decided again after it.
      return this.onAlarm();
    }
    if (expiresAt !== null) return storage.setAlarm(expiresAt + EXPIRY_SLACK_MS);
    if (!journal) forgetSessions(store);
    const [anyEntry] = storage.kv.list({ limit: 1 });
    // Only `deleteAll` gives back all of an object's storage. It deletes the alarm too.
    return anyEntry ? storage.deleteAlarm() : storage.deleteAll();
  }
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
