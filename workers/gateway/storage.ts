import { AuditOutbox, isOutboxKey } from "../audit/outbox.ts";
import type { JsonObject } from "../contract/common.ts";
import type { SessionStore } from "../mcp/types.ts";
import { ensureAlarmBy } from "../platform/storage/alarms.ts";
import { DAY_MS } from "../platform/time.ts";

/** How long a client's session is kept after its last use. */
const IDLE_MS = 30 * DAY_MS;
/** The most sessions that one caller's clients have. Past it, the one that has been idle for longest ends. */
const MAX_SESSIONS = 500;
const SESSION_PREFIX = "client/";
const SWEEP_KEY = "sweep-at";
const CALLS_KEY = "calls";

/** A resource that a client has subscribed to, by its server's own URI. */
export type Subscription = [slug: string, uri: string];

/** Digests of what an endpoint lists. When one changes, the client is told to list again. */
export interface ListVersions {
  tools: string;
  promptsAndResources: string;
}

/** What the gateway remembers of a client that began with `initialize`. */
export interface ClientSession {
  id: string;
  /** The token and the endpoint that opened the session. No other can use it. */
  owner: string;
  version: string;
  capabilities: JsonObject;
  logLevel?: string;
  subscriptions: Subscription[];
  /** The lists as the client last knew them. */
  lists?: ListVersions;
  /** Set when the server speaks both eras, and this client's requests go to it in a session. */
  hasServerSession?: boolean;
  /** Set once the client has ended the session. The next sweep deletes it. */
  isEnded?: boolean;
  usedAt: number;
}

/** All that a `GatewayObject` stores: its clients' sessions, its own sessions with servers, and its calls' entries. */
export class GatewayStorage {
  readonly audit: AuditOutbox;
  readonly #storage: DurableObjectStorage;

  constructor(env: Env, storage: DurableObjectStorage) {
    this.audit = new AuditOutbox(env, storage);
    this.#storage = storage;
  }

  findSession(id: string): ClientSession | undefined {
    return this.#storage.kv.get<ClientSession>(SESSION_PREFIX + id);
  }

  addSession(fields: Pick<ClientSession, "id" | "owner" | "version" | "capabilities">): ClientSession {
    const newestFirst = this.#listSessions().sort((a, b) => b.usedAt - a.usedAt);
    for (const { id } of newestFirst.slice(MAX_SESSIONS - 1)) this.#storage.kv.delete(SESSION_PREFIX + id);
    const session = { ...fields, subscriptions: [], usedAt: Date.now() };
    this.#put(SESSION_PREFIX + session.id, session);
    return session;
  }

  /** Changes a session, unless it has ended meanwhile. */
  updateSession(id: string, changes: Partial<ClientSession>): void {
    const session = this.findSession(id);
    if (session && !session.isEnded) this.#put(SESSION_PREFIX + id, { ...session, usedAt: Date.now(), ...changes });
  }

  /** Notes that a session is in use. It writes at most once an hour. */
  touchSession({ id, usedAt }: ClientSession): void {
    if (Date.now() - usedAt > 3_600_000) this.updateSession(id, {});
  }

  endSession(id: string): void {
    this.updateSession(id, { isEnded: true, usedAt: 0 });
  }

  /** Returns where a scope keeps its sessions with servers. A client's own scope is named by the id of its session. */
  serverSessionsOf(scope: string): SessionStore {
    return {
      get: (key) => this.#storage.kv.get<string>(`${scope}/${key}`),
      set: (key, value) => {
        if (value === undefined) this.#storage.kv.delete(`${scope}/${key}`);
        else this.#put(`${scope}/${key}`, value);
      },
    };
  }

  /** Counts tool calls, unless they would pass `limit`. It then returns when the daily sweep sets the count back. */
  countCalls(calls: number, limit: number): number | undefined {
    const { kv } = this.#storage;
    const count = (kv.get<number>(CALLS_KEY) ?? 0) + calls;
    if (count > limit) return kv.get<number>(SWEEP_KEY) ?? Date.now() + DAY_MS;
    this.#put(CALLS_KEY, count);
    return undefined;
  }

  async onAlarm(): Promise<void> {
    const { kv } = this.#storage;
    await this.audit.drain();
    if ((kv.get<number>(SWEEP_KEY) ?? 0) <= Date.now()) this.#sweep();
    const next = Math.min(kv.get<number>(SWEEP_KEY) ?? Number.POSITIVE_INFINITY, this.audit.nextDrainAt());
    await (Number.isFinite(next) ? this.#storage.setAlarm(next) : this.#storage.deleteAll());
  }

  /**
   * Runs once a day. It deletes the clients' sessions that have ended or expired, and each session with a server that is
   * not a remaining client's own. Each refreshed token gets a new session with its server, so those would pile up.
   */
  #sweep(): void {
    const { kv } = this.#storage;
    const kept = new Set(this.#listSessions().flatMap(({ id, usedAt }) => (Date.now() - usedAt < IDLE_MS ? id : [])));
    for (const [key] of [...kv.list()]) {
      const [sessionId = ""] = key.replace(SESSION_PREFIX, "").split("/");
      if (!kept.has(sessionId) && !isOutboxKey(key)) kv.delete(key);
    }
    if (kept.size > 0) kv.put(SWEEP_KEY, Date.now() + DAY_MS);
  }

  #listSessions(): ClientSession[] {
    return Array.from(this.#storage.kv.list<ClientSession>({ prefix: SESSION_PREFIX }), ([, session]) => session);
  }

  #put(key: string, value: unknown): void {
    const { kv } = this.#storage;
    if (kv.get(SWEEP_KEY) === undefined) {
      kv.put(SWEEP_KEY, Date.now() + DAY_MS);
      void ensureAlarmBy(this.#storage, Date.now() + DAY_MS);
    }
    kv.put(key, value);
  }
}
