import type { JsonObject } from "../../contract/common.ts";
import { openSessions, type Sessions } from "../../mcp/session/sessions.ts";
import type { GatewayStorage, Subscription } from "../storage.ts";

/** How long an idle scope stays open for the next request. An open stream keeps the object awake, and billed. */
const LINGER_MS = 2000;

/** A standing stream to a client: the GET of a session, or a `subscriptions/listen`. */
export interface Listener {
  sessionId?: string;
  subscriptions(): Subscription[];
  /** Passes on a server's notification, if the client wants it. */
  deliver(slug: string, method: string, params: JsonObject): void;
  /** Starts and stops listening to servers, after the subscriptions or the scope's `calledServers` have changed. */
  updateWatches(): Promise<void>;
}

/**
 * The sessions with servers that some of one token's requests share, and the streams that hear from them. A scope is
 * one client session's own, or is shared by the token's clients that have nothing to keep apart.
 */
export interface Scope {
  isShared: boolean;
  sessions: Sessions;
  listeners: Set<Listener>;
  /** The slugs of the session-based servers whose tools have been called since the scope was opened. */
  calledServers: Set<string>;
  /** Counts the standing streams in all of the caller's scopes. */
  countStreamsOfCaller(): number;
}

interface OpenScope extends Scope {
  openRequests: number;
  closeTimer?: ReturnType<typeof setTimeout>;
}

export class Scopes {
  readonly #storage: GatewayStorage;
  readonly #open = new Map<string, OpenScope>();

  constructor(storage: GatewayStorage) {
    this.#storage = storage;
  }

  /** Keeps a scope open while `work` runs. */
  async use<Result>(name: string, isShared: boolean, work: (scope: Scope) => Promise<Result>): Promise<Result> {
    const scope: OpenScope = this.#open.get(name) ?? {
      isShared,
      sessions: openSessions(this.#storage.serverSessionsOf(name)),
      listeners: new Set(),
      calledServers: new Set(),
      countStreamsOfCaller: () => [...this.#open.values()].reduce((sum, { listeners }) => sum + listeners.size, 0),
      openRequests: 0,
    };
    this.#open.set(name, scope);
    if (scope.closeTimer) clearTimeout(scope.closeTimer);
    scope.openRequests++;
    try {
      return await work(scope);
    } finally {
      if (--scope.openRequests === 0) scope.closeTimer = setTimeout(() => this.#close(name), LINGER_MS);
    }
  }

  /** Ends a scope's open sessions at their servers. */
  async end(name: string): Promise<void> {
    await this.#open.get(name)?.sessions.close({ endsSessions: true });
  }

  #close(name: string): void {
    void this.#open.get(name)?.sessions.close();
    this.#open.delete(name);
  }
}
