import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { ClientAnswer } from "../../mcp/types.ts";
import type { GatewayCaller } from "../caller.ts";
import type { ClientSession, GatewayStorage } from "../storage.ts";
import type { Scope } from "./scopes.ts";

/** What the gateway knows of a client: from its session, or from the `_meta` of a 2026 request. */
export interface Client {
  isStateless: boolean;
  capabilities: JsonObject;
  /** The least severe level of log message that the client has asked for. */
  logLevel?: string;
  session?: ClientSession;
}

/** A request that a server makes of its client, such as an elicitation. */
export interface ServerRequest {
  method: string;
  params: JsonObject;
}

/** How the code for a request reaches its client, which each era does in its own way. */
export interface ClientHooks {
  /** Aborts when the client cancels the request. */
  signal: AbortSignal;
  notify(method: string, params?: JsonObject): void;
  /** Puts a request to the client. It gives null if the client cannot be reached, and rejects once `signal` aborts. */
  ask(request: ServerRequest, signal: AbortSignal): Promise<ClientAnswer | null>;
}

/** All that the code for one of a client's requests is given. */
export interface RequestContext extends ClientHooks {
  env: Env;
  caller: GatewayCaller;
  client: Client;
  storage: GatewayStorage;
  scope: Scope;
  /** The HTTP request. Its body has been read, and only that of a standing stream still has its token. */
  request: Request;
}

/** What a client is told in answer to `initialize` or `server/discover`. */
export interface Introduction {
  serverInfo: unknown;
  capabilities: JsonObject;
  instructions?: string;
}

/** The part of the gateway that differs between one server and a whole toolbox. A refusal is thrown as an `RpcFailure`. */
export interface EndpointHandler {
  introduce(context: RequestContext): Promise<Introduction>;
  answer(context: RequestContext, method: string, params: JsonObject): Promise<JsonObject>;
}

/** Whether the request came to an endpoint of a whole toolbox, and not to the transparent endpoint of one server. */
export function isMerged({ caller }: Pick<RequestContext, "caller">): boolean {
  return caller.server === null;
}

export function extensionsOf({ extensions }: JsonObject): JsonObject {
  return isJsonObject(extensions) ? extensions : {};
}

export function metaOf({ _meta }: JsonObject): JsonObject {
  return isJsonObject(_meta) ? _meta : {};
}

/** Copies the members of an object that have one of the names and a value. */
export function pickMembers(object: JsonObject, names: string[]): JsonObject {
  return Object.fromEntries(names.flatMap((name) => (object[name] === undefined ? [] : [[name, object[name]]])));
}
