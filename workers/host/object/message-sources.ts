import { readFromServer } from "../../bindings/request.ts";
import type { Connection } from "../../bindings/types.ts";
import type { Exchange } from "../../contract/chat/trace.ts";
import { getPrompt, listPrompts, readResource } from "../../mcp/methods/prompts-and-resources.ts";
import type { Sessions } from "../../mcp/session/sessions.ts";
import { apiError } from "../../platform/errors.ts";
import { findConnection } from "../loop/run.ts";
import type { MessageSources } from "../message/message.ts";
import type { NewTraceEntry } from "../store/traces.ts";

/**
 * Reads prompts and resources in the dialogue's own sessions, because a resource that a tool has linked to may exist
 * only in the session of that call.
 */
export function openMessageSources(
  env: Env,
  openSessions: () => Sessions,
  connections: Connection[],
  trace?: (entry: NewTraceEntry) => void,
): MessageSources {
  function read<Result>(server: string, method: Parameters<typeof readFromServer<Result>>[2]): Promise<Result> {
    const connection = findConnection({ connections }, server);
    if (!connection) throw apiError("server_not_usable", { slug: server });
    const onExchange = (exchange: Exchange): void => trace?.({ ...exchange, kind: "mcp", server });
    return readFromServer(env, connection, method, { sessions: openSessions(), onExchange, logLevel: "debug" });
  }
  return {
    getPrompt: (prompt) =>
      read(prompt.server, async (request) => {
        const { prompts, truncated } = await listPrompts(request);
        if (!truncated && !prompts.some(({ name }) => name === prompt.name)) throw apiError("prompt_not_listed");
        return getPrompt(request, prompt);
      }),
    readResource: ({ server, uri }) => read(server, (request) => readResource(request, uri)),
  };
}
