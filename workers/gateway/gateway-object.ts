import { DurableObject } from "cloudflare:workers";
import { settingsOf } from "../platform/settings.ts";
import type { GatewayCaller } from "./caller.ts";
import type { GatewayServer } from "./http/server.ts";
import { GatewayStorage } from "./storage.ts";

/** An object of the first release reads this header, and may still be running during an upgrade. */
const USER_HEADER = "madang-user";
const CALLER_HEADER = "madang-caller";

/**
 * Forwards a user's MCP request to their `GatewayObject`. Only a standing stream keeps its token, with which the object
 * checks that the stream may go on.
 */
export function forwardToGateway(
  env: Env,
  caller: GatewayCaller,
  request: Request,
  body: Uint8Array | null,
): Promise<Response> {
  const headers = new Headers(request.headers);
  const isStanding = request.method === "GET" || headers.get("mcp-method") === "subscriptions/listen";
  if (!isStanding) headers.delete("authorization");
  headers.delete("cookie");
  headers.set(USER_HEADER, caller.toolbox.callerId);
  headers.set(CALLER_HEADER, encodeURIComponent(JSON.stringify(caller)));
  // workerd ignores an incoming request's own signal on a subrequest, but not a signal that follows it.
  const signal = AbortSignal.any([request.signal]);
  return gatewayOf(env, caller.toolbox.callerId).fetch(request.url, { method: request.method, headers, body, signal });
}

export function gatewayOf(env: Env, callerId: string): DurableObjectStub<GatewayObject> {
  return env.GATEWAY.getByName(callerId, { locationHint: settingsOf(env).LOCATION_HINT });
}

/**
 * The gateway of one user or team token. It is a Durable Object because separate requests must find each other: a
 * cancellation its call, and an answer its question. It also keeps the sessions of 2025 clients and with 2025 servers,
 * and the audit entries that have not reached D1.
 */
export class GatewayObject extends DurableObject<Env> {
  readonly #storage = new GatewayStorage(this.env, this.ctx.storage);
  #server: GatewayServer | undefined;

  override async fetch(request: Request): Promise<Response> {
    if (!this.#server) {
      // The MCP SDK builds its schemas as it loads, which the Worker's start-up must not pay for.
      const { GatewayServer } = await import("./http/server.ts");
      this.#server ??= new GatewayServer(this.env, this.#storage);
    }
    return this.#server.fetch(request, JSON.parse(decodeURIComponent(request.headers.get(CALLER_HEADER) ?? "")));
  }

  /** Cancels the user's running calls and streams, and deletes their sessions. */
  async empty(): Promise<void> {
    this.#server?.cancelAll();
    await this.#storage.audit.emptyObject();
  }

  override alarm(): Promise<void> {
    return this.#storage.onAlarm();
  }
}
