import { openSessions, type Sessions } from "../../mcp/session/sessions.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";

/**
 * Returns the function that gives a run or an app's request the dialogue's MCP sessions. They must share them: two
 * clients in one session would use the same request ids, and compete for its stream. The last to close closes the streams.
 */
export function shareSessions(store: JsonStore): () => Sessions {
  let current: { sessions: Sessions; users: Set<Sessions> } | undefined;
  return () => {
    current ??= { sessions: openStoredSessions(store), users: new Set() };
    const { sessions, users } = current;
    const lent: Sessions = {
      ...sessions,
      async close() {
        if (!users.delete(lent) || users.size > 0) return;
        current = undefined;
        await sessions.close();
      },
    };
    users.add(lent);
    return lent;
  };
}

function openStoredSessions(store: JsonStore): Sessions {
  return openSessions({
    get: (key) => store.get(`session:${key}`),
    set: (key, value) => (value === undefined ? store.delete(`session:${key}`) : store.put(`session:${key}`, value)),
  });
}

export function forgetSessions(store: JsonStore): void {
  store.clear("session:");
}
