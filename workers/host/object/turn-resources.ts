import { type ModelChoice, modelChoicesQuery } from "../../accounts/model-choices.ts";
import { callTool, countInvalidArguments } from "../../bindings/call.ts";
import { connectionsQuery, type ServerSelection } from "../../bindings/connections.ts";
import { refreshConnections } from "../../bindings/refresh.ts";
import { warmUp } from "../../bindings/request.ts";
import { defaultToolboxOf } from "../../bindings/toolboxes.ts";
import type { Connection } from "../../bindings/types.ts";
import type { Exchange } from "../../contract/trace.ts";
import { openSessions } from "../../mcp/sessions.ts";
import type { JsonStore } from "../../platform/json-store.ts";
import { runQueries } from "../../platform/queries.ts";
import type { Journal, Toolbox } from "../loop/ports.ts";

/**
 * The connections and models that a turn can use. They are read again for each run and never stored, so the user's
 * changes take effect.
 */
export interface TurnResources {
  connections: Connection[];
  modelChoices: ModelChoice[];
}

export async function readTurnResources(env: Env, userId: string, servers: ServerSelection): Promise<TurnResources> {
  const [connections, modelChoices] = await runQueries(env, [
    connectionsQuery(env, defaultToolboxOf(userId), servers),
    modelChoicesQuery(env, userId),
  ]);
  return { connections, modelChoices };
}

/**
 * Implements the loop's `Toolbox` on the bindings. MCP sessions are kept in the object, and every exchange is traced.
 */
export function openToolbox(env: Env, store: JsonStore, journal: Journal): Toolbox & { close(): void } {
  const sessions = openSessions({
    get: (key) => store.get(`session:${key}`),
    set: (key, value) => (value === undefined ? store.delete(`session:${key}`) : store.put(`session:${key}`, value)),
  });
  const tracer = (server: string, callId?: string) => (exchange: Exchange) =>
    journal.trace({ ...exchange, kind: "mcp", server, callId });

  const toolbox: Toolbox & { close(): void } = {
    connections: [],
    async refresh() {
      const refreshed = await refreshConnections(env, toolbox.connections, (exchange, { slug }) =>
        tracer(slug)(exchange),
      );
      toolbox.connections = refreshed.map(({ connection }) => connection);
      return refreshed.flatMap(({ connection, problem }) => (problem ? `${connection.slug}: ${problem.message}` : []));
    },
    warmUp: (connection) => void warmUp(env, connection, { sessions, onExchange: tracer(connection.slug) }),
    call: (connection, { callId, ...request }, hooks) =>
      callTool(env, connection, request, { ...hooks, sessions, onExchange: tracer(connection.slug, callId) }),
    countInvalidArguments: (connection, tool) => countInvalidArguments(env, connection, tool),
    close: () => void sessions.close(),
  };
  return toolbox;
}
