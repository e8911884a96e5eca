import type { JsonObject } from "../../contract/common.ts";
import type { RequestContext } from "./context.ts";

/** What a client is told in answer to `initialize` or `server/discover`. */
export interface Introduction {
  serverInfo: unknown;
  capabilities: JsonObject;
  instructions?: string;
}

/** The part of the gateway that differs between one server and a whole toolbox. A refusal is thrown as an `RpcFailure`. */
export interface GatewayEndpoint {
  introduce(context: RequestContext): Promise<Introduction>;
  answer(context: RequestContext, method: string, params: JsonObject): Promise<JsonObject>;
}
