import { isJsonObject } from "../../contract/json.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import type { Sessions } from "../../mcp/session/sessions.ts";
import { isKnownStateless } from "../../mcp/versions.ts";
import { valueWithin } from "../../platform/waits.ts";
import { requestViaConnection } from "../request.ts";
import type { Connection } from "../types.ts";

/** The longest that a call waits for the listening to be confirmed. After that, the listening is ahead of it anyway. */
const HEAD_START_MS = 100;
/** An announcement comes on another connection than the result of the call that caused it, and so may come after it. */
const LINGER_MS = 1000;

/** Keeps a way open for announcements of changed lists, from the servers that their owner calls in one run of a turn. */
export interface ListWatch {
  /** Resolves when a call may be sent. It does nothing for another user, or for a server that announces no changes. */
  add(connection: Connection): Promise<void>;
  /** Resolves when the sessions may be closed. */
  end(): Promise<void>;
}

export function openListWatch(env: Env, sessions: Sessions): ListWatch {
  const watched = new Map<string, Promise<void>>();
  const ended = new AbortController();

  /** `requestViaConnection` acts on what is announced. The first notification is the server's confirmation. */
  function listen(connection: Connection, filter: string[]): Promise<void> {
    const confirmed = new Promise<unknown>((resolve) => {
      const notifications = Object.fromEntries(filter.map((member) => [member, true]));
      requestViaConnection(
        env,
        connection,
        "subscriptions/listen",
        { notifications },
        { sessions, signal: ended.signal, timeouts: { timeoutMs: Number.POSITIVE_INFINITY }, onNotification: resolve },
      ).then(resolve, resolve);
    });
    return valueWithin(HEAD_START_MS, confirmed).then(() => {});
  }

  return {
    async add(connection) {
      const { serverId, callerManages } = connection;
      const filter = declaredChanges(connection);
      if (!callerManages || filter.length === 0) return;
      // An older server announces on its session's standalone stream, which the call itself opens.
      if (!watched.has(serverId)) {
        watched.set(serverId, isKnownStateless(connection) ? listen(connection, filter) : Promise.resolve());
      }
      await watched.get(serverId);
    },
    async end() {
      if (watched.size > 0) await scheduler.wait(LINGER_MS);
      ended.abort();
    },
  };
}

/** Lists the members of a `subscriptions/listen` filter for the lists whose changes a server says that it announces. */
function declaredChanges({ protocol }: Connection): string[] {
  return [...LIST_CHANGES.values()].filter((member) => {
    const capability = protocol?.capabilities[member.replace("ListChanged", "")];
    return isJsonObject(capability) && capability.listChanged;
  });
}
