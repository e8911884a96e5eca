import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { capabilitiesForEra } from "../../contract/protocol/capabilities.ts";
import { isKnownStateless } from "../../mcp/versions.ts";
import { valueWithin } from "../../platform/waits.ts";
import type { Introduction, RequestContext } from "../relay/context.ts";
import { inSession, senderFor } from "../relay/send.ts";

/** How long a client's handshake waits for the server's. After that it is answered from what Madang has stored. */
const HANDSHAKE_WAIT_MS = 5000;

/** Introduces a server by its own name and capabilities, and with the instructions of the caller's revision. */
export async function introduceServer(context: RequestContext, connection: Connection): Promise<Introduction> {
  const [usual, ofSession] = await Promise.all([discover(context, connection), tryClientsEra(context, connection)]);
  const { serverInfo, capabilities } = ofSession ?? usual ?? {};
  const isNamed = isJsonObject(serverInfo) && typeof serverInfo.name === "string";
  const own = isJsonObject(capabilities) ? capabilities : (connection.protocol?.capabilities ?? {});
  const served = capabilitiesForEra(own, context.client.isStateless ? "stateless" : "handshake");
  // Madang announces a change of the rules or of the revision, whether or not the server announces its own.
  const changing = (capability: unknown): JsonObject => ({
    ...(isJsonObject(capability) && capability),
    listChanged: true,
  });
  return {
    serverInfo: { name: connection.slug, version: String(connection.revision), ...(isNamed && serverInfo) },
    capabilities: {
      ...served,
      ...((served.tools || connection.tools.length > 0) && { tools: changing(served.tools) }),
      ...((served.prompts || connection.prompts?.length) && { prompts: changing(served.prompts) }),
      ...(connection.credential === "shared" && isJsonObject(served.tasks) && { tasks: withoutList(served.tasks) }),
      ...(served.resources ? { resources: changing(served.resources) } : {}),
    },
    instructions: connection.instructions ?? undefined,
  };
}

function withoutList({ list: _list, ...tasks }: JsonObject): JsonObject {
  return tasks;
}

async function discover(context: RequestContext, connection: Connection): Promise<JsonObject | undefined> {
  const late = new AbortController();
  const outcome = await valueWithin(
    HANDSHAKE_WAIT_MS,
    senderFor(context, connection)("server/discover", {}, { signal: late.signal }),
  );
  late.abort();
  return outcome?.kind === "result" ? outcome.result : undefined;
}

/**
 * A server of both eras may do in a session what it cannot without one, such as asking in the middle of a call. So if
 * it grants a session, a session's client is served through that, as it would be without Madang.
 */
async function tryClientsEra(context: RequestContext, connection: Connection): Promise<JsonObject | undefined> {
  const { session } = context.client;
  if (!session || connection.pinnedProtocol || !isKnownStateless(connection)) return undefined;
  const handshake = await discover(context, inSession(connection));
  if (!handshake?.hasSession) return undefined;
  context.storage.updateSession(session.id, { hasServerSession: true });
  return handshake;
}
