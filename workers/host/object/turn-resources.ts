import { modelChoicesQuery } from "../../accounts/model-keys/model-choices.ts";
import { advanceToolCall, cancelToolTask } from "../../bindings/call.ts";
import { connectionsQuery } from "../../bindings/connections.ts";
import { openListWatch } from "../../bindings/refresh/list-watch.ts";
import { refreshConnections } from "../../bindings/refresh/refresh.ts";
import { type SessionOptions, warmUp } from "../../bindings/request.ts";
import type { Connection } from "../../bindings/types.ts";
import type { Exchange } from "../../contract/chat/trace.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { taskOf } from "../../mcp/methods/continuation.ts";
import { settingsOf } from "../../platform/settings.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import type { TurnToolbox } from "../loop/run.ts";
import type { TurnResources } from "../loop/runner.ts";
import type { Journal } from "../store/journal.ts";

export async function readTurnResources(env: Env, { key: { userId }, turn }: Journal): Promise<TurnResources> {
  const [connections, modelChoices] = await runQueries(env, [
    connectionsQuery(env, { callerId: userId, toolboxHandle: turn.toolbox ?? DEFAULT_TOOLBOX }, turn.servers),
    modelChoicesQuery(env, userId),
  ]);
  return { connections, modelChoices };
}

/**
 * Implements the loop's `Toolbox` on the bindings. MCP sessions are kept in the object, and every exchange is traced.
 */
export function openToolbox(
  env: Env,
  journal: Journal,
  connections: Connection[],
  { sessions, onCount }: Required<Pick<SessionOptions, "sessions" | "onCount">>,
): TurnToolbox {
  const tracer = (server: string, callId?: string) => (exchange: Exchange) =>
    journal.trace({ ...exchange, kind: "mcp", server, callId });
  const via = journal.turn.actor?.via;
  const optionsFor = ({ slug }: Connection, callId?: string): SessionOptions => ({
    sessions,
    onCount,
    onExchange: tracer(slug, callId),
    logLevel: "debug",
    recheckAccess: { tokenId: via?.type === "token" ? via.id : null },
  });

  const lists = openListWatch(env, sessions);

  const toolbox: TurnToolbox = {
    connections,
    async refresh(signal) {
      const refreshed = await refreshConnections(env, toolbox.connections, {
        onExchange: (exchange, { slug }) => tracer(slug)(exchange),
        signal,
      });
      toolbox.connections = refreshed.map(({ connection }) => connection);
      return refreshed.flatMap(({ connection, problem }) =>
        problem ? explain("server_not_refreshed", { slug: connection.slug, cause: problem }) : [],
      );
    },
    warmUp: (connection) => void warmUp(env, connection, optionsFor(connection)),
    async call(connection, { callId, ...request }, hooks) {
      // Nothing is to stay open between the polls of a task.
      if (!taskOf(request.continuation)) await lists.add(connection);
      return advanceToolCall(env, connection, request, { ...hooks, ...optionsFor(connection, callId) });
    },
    cancelTask: (connection, callId, continuation) =>
      cancelToolTask(env, connection, continuation, optionsFor(connection, callId)),
    taskLimitMs: settingsOf(env).TASK_TIMEOUT_MS,
    countInvalidArguments: ({ serverId }, tool) => onCount({ serverId, tool, outcome: "invalid" }),
    close: () => void lists.end().then(() => sessions.close()),
  };
  return toolbox;
}
