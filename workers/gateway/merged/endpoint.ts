import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { APP_MIME_TYPE } from "../../contract/protocol/app-rules.ts";
import { APPS_EXTENSION, capabilitiesForEra, TASKS_EXTENSION } from "../../contract/protocol/capabilities.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { truncate } from "../../platform/text.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import type { EndpointHandler, RequestContext } from "../relay/context.ts";
import { invalidParam, RpcFailure, requireString, rpcFailure, unknownMethod } from "../relay/errors.ts";
import {
  qualifyLink,
  qualifyTasks,
  qualifyUriIn,
  unqualifyName,
  unqualifyTasks,
  unqualifyUri,
} from "../relay/names.ts";
import { resultOf, rpcErrorOf, toolboxUrl } from "../relay/outcomes.ts";
import { relay } from "../relay/relay.ts";
import { subscribe, unsubscribe } from "../streams/subscriptions.ts";
import { findConnection, readConnections } from "../toolbox.ts";
import { listFromEveryServer, MERGED_LISTS } from "./lists.ts";
import { toMergedResult } from "./results.ts";
import { callInSearchMode, listSearchTools } from "./search.ts";
import { callByAlias } from "./tool-calls.ts";
import { buildInstructions, listMergedTools } from "./tool-list.ts";

export const MADANG_INFO = { name: "madang", title: "Madang", version: "1" };

/** Every capability is declared, whatever the toolbox holds now, because a client reads it once and the toolbox can change. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
  tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
  extensions: { [TASKS_EXTENSION]: {}, [APPS_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } },
};

/** A whole toolbox as one server. Each request is renamed, relayed to one server, and its result renamed back. */
export const mergedEndpoint: EndpointHandler = {
  async introduce(context) {
    return {
      serverInfo: MADANG_INFO,
      capabilities: capabilitiesForEra(CAPABILITIES, context.client.isStateless ? "stateless" : "handshake"),
      instructions: buildInstructions(await readConnections(context), context.caller.toolbox.mode, toolboxUrl(context)),
    };
  },

  async answer(context, method, params) {
    const isSearched = context.caller.toolbox.mode === "search";
    const list = MERGED_LISTS.get(method);
    if (list) return listFromEveryServer(context, method, list, params);
    switch (method) {
      case "ping":
      case "logging/setLevel":
        return {};
      case "tools/list":
        return {
          tools: (isSearched ? listSearchTools : listMergedTools)(await readConnections(context), context.client),
        };
      case "tools/call":
        return (isSearched ? callInSearchMode : callByAlias)(context, params);
      case "prompts/get":
        return getPrompt(context, params);
      case "resources/read":
        return readResource(context, params);
      case "resources/subscribe":
        return subscribe(context, ...(await findByUri(context, params.uri)));
      case "resources/unsubscribe":
        return unsubscribe(context, ...(await findByUri(context, params.uri)));
      case "completion/complete":
        return complete(context, params);
      case "tasks/get":
      case "tasks/result":
      case "tasks/update":
      case "tasks/cancel":
        return askAboutTask(context, method, params);
      default:
        throw unknownMethod(method);
    }
  },
};

async function getPrompt(context: RequestContext, params: JsonObject): Promise<JsonObject> {
  const [connection, name] = await findByName(context, requireString(params.name, "name"));
  const result = await relayRenamed(context, connection, "prompts/get", { ...params, name });
  return mapItems(result, "messages", (message) =>
    isJsonObject(message) ? { ...message, content: qualifyLink(connection.slug, message.content) } : message,
  );
}

async function readResource(context: RequestContext, params: JsonObject): Promise<JsonObject> {
  const [connection, uri] = await findByUri(context, params.uri);
  const result = await relayRenamed(context, connection, "resources/read", { ...params, uri });
  return mapItems(result, "contents", (contents) => qualifyUriIn(connection.slug, contents));
}

async function complete(context: RequestContext, { ref, ...params }: JsonObject): Promise<JsonObject> {
  if (!isJsonObject(ref)) throw invalidParam("ref", "object");
  const isPrompt = ref.type === "ref/prompt";
  const [connection, own] = await (isPrompt
    ? findByName(context, requireString(ref.name, "ref.name"))
    : findByUri(context, ref.uri));
  const ownParams = { ...params, ref: { ...ref, [isPrompt ? "name" : "uri"]: own } };
  const outcome = await relay(context, { connection, method: "completion/complete", params: ownParams });
  // The gateway declares completions for all its servers, and so must answer for one that has none.
  return rpcErrorOf(outcome)?.code === RPC_CODES.methodNotFound
    ? { completion: { values: [] } }
    : resultOf(context, connection, outcome);
}

async function askAboutTask(context: RequestContext, method: string, params: JsonObject): Promise<JsonObject> {
  const taskId = requireString(params.taskId, "taskId");
  const [connection] = await findByName(context, taskId);
  if (context.client.isStateless !== isStatelessFor(context.client, connection)) throw notInToolbox(taskId);
  const { slug } = connection;
  const result = await relayRenamed(context, connection, method, unqualifyTasks(params));
  if (method === "tasks/result") return qualifyTasks(slug, toMergedResult(slug, result));
  return qualifyTasks(
    slug,
    isJsonObject(result.result) ? { ...result, result: toMergedResult(slug, result.result) } : result,
  );
}

/** Relays a request that has its server's names. The URI that an error is about is renamed. */
async function relayRenamed(
  context: RequestContext,
  connection: Connection,
  method: string,
  params: JsonObject,
): Promise<JsonObject> {
  const outcome = await relay(context, { connection, method, params });
  const error = rpcErrorOf(outcome);
  if (error)
    throw new RpcFailure({ code: error.code, message: error.message, data: qualifyUriIn(connection.slug, error.data) });
  return resultOf(context, connection, outcome);
}

async function findByName(context: RequestContext, name: string): Promise<[Connection, own: string]> {
  const found = unqualifyName(name);
  const connection = found && (await findConnection(context, found.slug));
  if (!connection) throw notInToolbox(name);
  return [connection, found.own];
}

async function findByUri(context: RequestContext, param: unknown): Promise<[Connection, own: string]> {
  const uri = requireString(param, "uri");
  const found = unqualifyUri(uri);
  const connection = found && (await findConnection(context, found.slug));
  if (!connection) throw notInToolbox(uri, { uri });
  return [connection, found.own];
}

function notInToolbox(name: string, data?: JsonObject): RpcFailure {
  return rpcFailure("invalidParams", explain("gateway_name_unknown", { name: truncate(name, 200) }), { data });
}

function mapItems(result: JsonObject, field: string, map: (item: unknown) => unknown): JsonObject {
  const items = result[field];
  return Array.isArray(items) ? { ...result, [field]: items.map(map) } : result;
}
