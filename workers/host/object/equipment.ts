import { type ModelChoice, modelChoicesQuery } from "../../accounts/model-choices.ts";
import { callTool, countInvalidArguments, warmUp } from "../../bindings/call.ts";
import { connectionsQuery, type Wanted } from "../../bindings/connections.ts";
import { refreshConnections } from "../../bindings/refresh.ts";
import type { Connection } from "../../bindings/types.ts";
import type { Exchange } from "../../contract/trace.ts";
import { openSessions } from "../../mcp/sessions.ts";
import { readTogether } from "../../platform/queries.ts";
import type { Shelf } from "../../platform/shelf.ts";
import type { Journal, Toolbox } from "../loop/ports.ts";

/** What a user has to run a turn with. It is read anew for each run and never stored, so it follows their changes. */
export interface Equipment {
  connections: Connection[];
  choices: ModelChoice[];
}

export async function readEquipment(env: Env, userId: string, servers: Wanted): Promise<Equipment> {
  const [connections, choices] = await readTogether(env, [
    connectionsQuery(env, { userId }, servers),
    modelChoicesQuery(env, userId),
  ]);
  return { connections, choices };
}

/** Joins the loop to the bindings: sessions are kept in the object, and every exchange goes into the turn's trace. */
export function openToolbox(env: Env, shelf: Shelf, journal: Journal): Toolbox & { close(): void } {
  const sessions = openSessions({
    get: (key) => shelf.get(`session:${key}`),
    set: (key, value) => (value === undefined ? shelf.delete(`session:${key}`) : shelf.put(`session:${key}`, value)),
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
