import { logFailure } from "../platform/errors.ts";
import { ensureAlarmBy } from "../platform/storage/alarms.ts";
import { type PreparedQuery, runQueries } from "../platform/storage/queries.ts";
import { type NewEntry, storeEntriesQuery } from "./entries.ts";

const PREFIX = "audit:";
/** How long an entry waits for others, so that a burst of calls costs D1 one request. */
const DRAIN_DELAY_MS = 500;
/** How long after a restart or a failure of D1 the object's alarm drains what is left. */
const RETRY_MS = 10_000;
const MAX_RETRY_MS = 3_600_000;
const BATCH_ENTRIES = 500;

interface Queued {
  entry: NewEntry;
  heldUntil?: number;
}

/** Some entries on their way to D1. Call `markStored` once the queries have been run. */
interface OutboxBatch {
  queries: PreparedQuery<void>[];
  markStored(): void;
}

/**
 * The audit entries of tool calls that a Durable Object has stored and D1 has not. Nothing leaves an object before its
 * earlier writes are durable, so a call that was answered has its entry here. D1 skips an entry that it has, so each is
 * stored once however often it is sent. The object's alarm must call `drain`, and be set again for `nextDrainAt`.
 */
export class AuditOutbox {
  readonly #env: Env;
  readonly #storage: DurableObjectStorage;
  /** The keys of the calls that are running. After a restart there are none, so their entries go to D1 as they are. */
  readonly #running = new Set<string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(env: Env, storage: DurableObjectStorage) {
    this.#env = env;
    this.#storage = storage;
  }

  /** Stores an entry without starting a drain, for an object whose own next write to D1 includes `nextBatch`. */
  keep(entry: NewEntry): void {
    this.#put(entry.id, { entry });
  }

  /** Stores an entry, and drains it soon. */
  add(entry: NewEntry): void {
    this.keep(entry);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.drain();
    }, DRAIN_DELAY_MS);
  }

  /**
   * Stores the entry of a call that is about to be sent, as one whose outcome is unknown. That stands if the object
   * restarts before the returned function is given the finished entry.
   */
  begin(entry: NewEntry): (finished: NewEntry | null) => void {
    const key = PREFIX + entry.id;
    this.#running.add(key);
    this.#put(entry.id, { entry: { ...entry, outcome: "error", detail: "outcome_unknown" } });
    return (finished) => {
      this.#running.delete(key);
      if (finished) this.add(finished);
      else this.#storage.kv.delete(key);
    };
  }

  /** Keeps an entry back for a while under a name, because its call may go on. If it does, `drop` the entry. */
  hold(name: string, entry: NewEntry, ms: number): void {
    this.#put(name, { entry, heldUntil: Date.now() + ms });
  }

  drop(name: string): void {
    this.#storage.kv.delete(PREFIX + name);
  }

  /** Takes the next entries, for a caller that is writing to D1 anyway. */
  nextBatch(): OutboxBatch {
    const due = new Map<string, NewEntry>();
    for (const [key, { entry, heldUntil = 0 }] of this.#list()) {
      if (!this.#running.has(key) && heldUntil <= Date.now()) due.set(key, entry);
      if (due.size === BATCH_ENTRIES) break;
    }
    const entries = [...due.values()].sort((a, b) => a.at - b.at);
    return {
      queries: entries.length > 0 ? [storeEntriesQuery(this.#env, entries)] : [],
      markStored: () => {
        for (const key of due.keys()) this.#storage.kv.delete(key);
      },
    };
  }

  /** Sends D1 the entries that are due. It never rejects. */
  async drain(): Promise<void> {
    try {
      for (;;) {
        const { queries, markStored } = this.nextBatch();
        if (queries.length === 0) return;
        await runQueries(this.#env, queries);
        markStored();
      }
    } catch (error) {
      logFailure("Audit entries could not be written to D1 and will be tried again", error);
    }
  }

  /**
   * When the alarm must next call `drain`. It is infinity if nothing is left. The pause is a tenth of an
   * entry's age, which spreads the objects' retries out during a long outage.
   */
  nextDrainAt(): number {
    let next = Number.POSITIVE_INFINITY;
    for (const [, { entry, heldUntil }] of this.#list()) {
      next = Math.min(next, heldUntil ?? Date.now() + Math.min((Date.now() - entry.at) / 10, MAX_RETRY_MS));
    }
    return Math.max(next, Date.now() + RETRY_MS);
  }

  /** Deletes all else that the object stores. Deleting a dialogue or an account must not take entries with it. */
  async emptyObject(): Promise<void> {
    const { kv } = this.#storage;
    const drainAt = this.nextDrainAt();
    if (drainAt === Number.POSITIVE_INFINITY) return this.#storage.deleteAll();
    for (const key of Array.from(kv.list(), ([key]) => key)) if (!isOutboxKey(key)) kv.delete(key);
    await this.#storage.setAlarm(drainAt);
  }

  #put(name: string, queued: Queued): void {
    this.#storage.kv.put(PREFIX + name, queued);
    void ensureAlarmBy(this.#storage, Date.now() + RETRY_MS);
  }

  #list(): Iterable<[string, Queued]> {
    return this.#storage.kv.list<Queued>({ prefix: PREFIX });
  }
}

export function isOutboxKey(key: string): boolean {
  return key.startsWith(PREFIX);
}
