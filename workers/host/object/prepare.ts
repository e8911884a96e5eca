import { connectionsQuery } from "../../bindings/connections.ts";
import { warmUp } from "../../bindings/request.ts";
import type { Dialogue } from "../../contract/chat/dialogues.ts";
import type { Sessions } from "../../mcp/session/sessions.ts";
import { runQuery } from "../../platform/storage/queries.ts";

/** A Worker has six connections at once, and a turn that begins meanwhile must not wait for one. */
const PARALLEL_HANDSHAKES = 3;

/** Whose servers to shake hands with, and which. */
export interface Preparation extends Pick<Dialogue, "toolbox" | "servers"> {
  userId: string;
}

/** Opens and stores the sessions that a turn's tool calls would otherwise wait for. A failure is left for a call to meet. */
export async function prepareSessions(
  env: Env,
  openSessions: () => Sessions,
  { userId, toolbox, servers }: Preparation,
): Promise<void> {
  const connections = await runQuery(connectionsQuery(env, { callerId: userId, toolboxHandle: toolbox }, servers));
  // An HTTP+SSE session ends with its stream, so it cannot be kept for a later turn.
  const pending = connections.filter(({ protocol }) => protocol?.transport !== "sse").values();
  const sessions = openSessions();
  const work = async (): Promise<void> => {
    for (const connection of pending) await warmUp(env, connection, { sessions, logLevel: "debug" });
  };
  await Promise.all(Array.from({ length: PARALLEL_HANDSHAKES }, work)).finally(() => sessions.close());
}
