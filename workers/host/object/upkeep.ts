import type { Shelf } from "../../platform/shelf.ts";
import { expireTraces } from "../store/traces.ts";
import { forgetTranscript, newestRecord } from "../store/transcript.ts";
import { drainOutbox, isDrained } from "./outbox.ts";
import type { Runner } from "./runner.ts";

/** Keeps an unwatched turn in memory, and bounds how long an interrupted one lies before it resumes. */
const HEARTBEAT_MS = 10_000;
/** Lets one alarm expire the traces of a whole sitting. Readers never see an expired entry meanwhile. */
const EXPIRY_SLACK_MS = 3_600_000;
const LONGEST_RETRY_MS = 3_600_000;

interface UpkeepOptions {
  env: Env;
  storage: DurableObjectStorage;
  shelf: Shelf;
  runner: Runner;
  onOrphaned: () => void;
}

/** The one owner of the object's alarm, and of the work that nobody waits for: recovery, the outbox and expiry. */
export class Upkeep {
  readonly #options: UpkeepOptions;
  #draining: Promise<void> = Promise.resolve();
  #orphaned = false;

  constructor(options: UpkeepOptions) {
    this.#options = options;
  }

  beat(): void {
    void this.#options.storage.setAlarm(Date.now() + HEARTBEAT_MS);
  }

  /** Drains one at a time, so that D1 gets a dialogue's changes in order. A failure is left to the next heartbeat. */
  drain(): Promise<void> {
    this.#draining = this.#draining.then(async () => {
      const { env, shelf, runner, onOrphaned } = this.#options;
      const { journal } = runner;
      if (!journal || this.#orphaned || shelf.sealed) return;
      this.#orphaned = (await drainOutbox(env, shelf, journal)) === "orphaned";
      if (this.#orphaned) onOrphaned();
    });
    return this.#draining;
  }

  /** Gives a head start to what someone is waiting for: a drain takes CPU, and its own write holds back all output. */
  drainIn(ms: number): void {
    setTimeout(() => void this.drain(), ms);
  }

  async onAlarm(): Promise<void> {
    const { storage, shelf, runner } = this.#options;
    this.beat();
    runner.recover();
    await this.drain();
    const { journal } = runner;
    if (journal?.active) return;
    if (journal && !isDrained(shelf, journal)) return storage.setAlarm(Date.now() + retryDelay(shelf));
    const expiresAt = expireTraces(shelf);
    if (expiresAt !== null) return storage.setAlarm(expiresAt + EXPIRY_SLACK_MS);
    if (journal?.status === "idle") forgetTranscript(shelf);
    return storage.deleteAlarm();
  }
}

/** A tenth of the time for which the dialogue has lain undrained, so that a long outage is not met by every object at once. */
function retryDelay(shelf: Shelf): number {
  const newest = newestRecord(shelf);
  const waited = newest ? Date.now() - Date.parse(newest.createdAt) : 0;
  return Math.min(Math.max(waited / 10, HEARTBEAT_MS), LONGEST_RETRY_MS);
}
