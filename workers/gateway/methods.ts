import type { JsonObject } from "../contract/common.ts";
import { STATELESS_VERSION } from "../mcp/versions.ts";
import { isOfOtherEra, resultForEra } from "./http/eras.ts";
import type { ClientCall } from "./http/inbound.ts";
import { MADANG_INFO, mergedEndpoint } from "./merged/endpoint.ts";
import { isStatelessFor } from "./relay/capabilities.ts";
import { isMerged, type RequestContext } from "./relay/context.ts";
import { invalidParam, unknownMethod } from "./relay/errors.ts";
import { LOG_LEVELS } from "./relay/notifications.ts";
import { senderFor } from "./relay/send.ts";
import { listen } from "./streams/subscriptions.ts";
import { findConnection, readToolboxState } from "./toolbox.ts";
import { requireEnabledServer, transparentEndpoint } from "./transparent/endpoint.ts";

const REOPEN_TIMEOUT_MS = 3000;

/** Answers a client's request in its era. The handshakes and the log level are handled here, and the rest by the endpoint. */
export async function answerRequest(context: RequestContext, { id, method, params }: ClientCall): Promise<JsonObject> {
  const { client, caller, storage } = context;
  const endpoint = caller.server === null ? mergedEndpoint : transparentEndpoint(caller.server);
  const inEra = (result: JsonObject, serverInfo: unknown = isMerged(context) ? MADANG_INFO : undefined) =>
    resultForEra(client, method, result, serverInfo);
  if (isOfOtherEra(client, method) || method.startsWith("notifications/")) throw unknownMethod(method);
  switch (method) {
    case "initialize": {
      const [introduction, { lists }] = await Promise.all([endpoint.introduce(context), readToolboxState(context)]);
      if (client.session) storage.updateSession(client.session.id, { lists });
      return { protocolVersion: client.session?.version, ...introduction };
    }
    case "server/discover": {
      const { serverInfo, ...introduction } = await endpoint.introduce(context);
      return inEra({ supportedVersions: [STATELESS_VERSION], ...introduction }, serverInfo);
    }
    case "subscriptions/listen":
      if (caller.server !== null) await requireEnabledServer(context, caller.server);
      return inEra(await listen(context, id, params));
    case "logging/setLevel": {
      const logLevel = LOG_LEVELS.find((level) => level === params.level);
      if (!logLevel) throw invalidParam("level", `one of ${LOG_LEVELS.join(", ")}`);
      if (client.session) storage.updateSession(client.session.id, { logLevel });
    }
  }
  return inEra(await endpoint.answer(context, method, params));
}

/** Passes a session's notification, such as that its roots have changed, to the servers that keep a session with it. */
export async function passOnNotification(context: RequestContext, { method, params }: ClientCall): Promise<void> {
  const { caller, scope, client } = context;
  if (scope.isShared || !method.startsWith("notifications/") || method === "notifications/initialized") return;
  const slugs =
    caller.server !== null
      ? [caller.server]
      : method === "notifications/roots/list_changed"
        ? [...scope.calledServers]
        : [];
  await Promise.all(
    slugs.map(async (slug) => {
      const connection = await findConnection(context, slug);
      if (connection && !isStatelessFor(client, connection)) await senderFor(context, connection)(method, params);
    }),
  );
}

/** Opens a client's stored session with the transparent endpoint's server, since only an open session can be ended there. */
export async function reopenServerSession(context: RequestContext): Promise<void> {
  const { caller, client } = context;
  const connection = caller.server !== null && (await findConnection(context, caller.server));
  if (!connection || isStatelessFor(client, connection)) return;
  await senderFor(context, connection)("ping", {}, { signal: AbortSignal.timeout(REOPEN_TIMEOUT_MS) });
}
