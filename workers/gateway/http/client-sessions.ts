import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { HANDSHAKE_VERSION } from "../../mcp/versions.ts";
import type { GatewayCaller } from "../caller.ts";
import type { Client } from "../relay/context.ts";
import { invalidParam, requireString, rpcFailure } from "../relay/errors.ts";
import type { ClientSession, GatewayStorage } from "../storage.ts";

const MAX_CAPABILITY_CHARACTERS = 16_000;
const MAX_ID_CHARACTERS = 100;

/** Names a token together with an endpoint. Nothing that one owner has opened can be reached by another. */
export function ownerOf({ via, toolbox, server }: GatewayCaller): string {
  return [via.id, toolbox.toolboxId, server ?? ""].join(" ");
}

/** Starts a session for `initialize`. A client whose version is unknown is offered the newest that has sessions. */
export function addClient(
  storage: GatewayStorage,
  caller: GatewayCaller,
  { protocolVersion, capabilities }: JsonObject,
): Client {
  const wanted = requireString(protocolVersion, "protocolVersion");
  if (!isJsonObject(capabilities)) throw invalidParam("capabilities", "object");
  if (JSON.stringify(capabilities).length > MAX_CAPABILITY_CHARACTERS) {
    throw rpcFailure("invalidParams", explain("gateway_capabilities_too_large", { limit: MAX_CAPABILITY_CHARACTERS }));
  }
  const version = SUPPORTED_PROTOCOL_VERSIONS.includes(wanted) ? wanted : HANDSHAKE_VERSION;
  return toClient(
    storage.addSession({
      id: crypto.randomUUID(),
      owner: ownerOf(caller),
      version,
      capabilities: withDoubles(capabilities),
    }),
  );
}

/**
 * Finds the client of a session id. One without an id, such as curl, is served as a client that has declared nothing.
 * At a merged endpoint, so is one whose session is no longer stored: many clients never send `initialize` again.
 */
export function findClient(storage: GatewayStorage, caller: GatewayCaller, id: string | null): Client {
  const session = id && id.length <= MAX_ID_CHARACTERS ? storage.findSession(id) : undefined;
  if (!id || (!session && caller.server === null)) return { isStateless: false, capabilities: {} };
  if (session?.owner !== ownerOf(caller) || session.isEnded) {
    throw rpcFailure("invalidRequest", explain("gateway_session_unknown"), { status: 404 });
  }
  storage.touchSession(session);
  return toClient(session);
}

function toClient(session: ClientSession): Client {
  return { isStateless: false, capabilities: session.capabilities, logLevel: session.logLevel, session };
}
