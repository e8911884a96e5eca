import { DurableObject } from "cloudflare:workers";
import { openSessions } from "../mcp/session/sessions.ts";
import { settingsOf } from "../platform/settings.ts";
import type { GatewayCaller } from "./caller.ts";

/** An object of the first release reads this header, and may still be running during an upgrade. */
const USER_HEADER = "madang-user";
const CALLER_HEADER = "madang-caller";
const SESSION_RETENTION_MS = 86_400_000;

/** Forwards a user's MCP request to their `GatewayObject`, without the credentials that it came with. */
export function forwardToGateway(
  env: Env,
  caller: GatewayCaller,
  request: Request,
  body: Uint8Array,
): Promise<Response> {
  const headers = new Headers(request.headers);
  headers.delete("authorization");
  headers.delete("cookie");
  headers.set(USER_HEADER, caller.userId);
  headers.set(CALLER_HEADER, encodeURIComponent(JSON.stringify(caller)));
  // workerd ignores an incoming request's own signal on a subrequest, but not a signal that follows it.
  const signal = AbortSignal.any([request.signal]);
  return gatewayOf(env, caller.userId).fetch(request.url, { method: "POST", headers, body, signal });
}

export function gatewayOf(env: Env, userId: string): DurableObjectStub<GatewayObject> {
  return env.GATEWAY.getByName(userId, { locationHint: settingsOf(env).LOCATION_HINT });
}

/**
 * One user's gateway. It is a Durable Object for two reasons. A 2025 client cancels a call in a separate request, which
 * must find the running call. And sessions with 2025 servers should last from one call to the next.
 */
export class GatewayObject extends DurableObject<Env> {
  readonly #runningCalls = new Map<AbortController, string>();
  readonly #sessions = openSessions({
    get: (key) => this.ctx.storage.kv.get<string>(key),
    set: (key, value) => {
      const { storage } = this.ctx;
      // The alarm that deletes the sessions is never postponed. Each refreshed token gets a new session, so a daily
      // user's sessions would otherwise pile up for ever.
      const [earlier] = storage.kv.list({ limit: 1 });
      if (!earlier) void storage.setAlarm(Date.now() + SESSION_RETENTION_MS);
      if (value === undefined) storage.kv.delete(key);
      else storage.kv.put(key, value);
    },
  });

  override async fetch(request: Request): Promise<Response> {
    const { handleMcpRequest } = await import("./mcp-server.ts");
    return handleMcpRequest(request, {
      env: this.env,
      caller: JSON.parse(decodeURIComponent(request.headers.get(CALLER_HEADER) ?? "")),
      cancel: (key) => {
        for (const [call, callKey] of this.#runningCalls) if (callKey === key) call.abort();
      },
      run: async (key, work) => {
        const call = new AbortController();
        this.#runningCalls.set(call, key);
        try {
          return await work(call.signal, this.#sessions);
        } finally {
          this.#runningCalls.delete(call);
          // An open stream would keep the object awake, and billed.
          if (this.#runningCalls.size === 0) await this.#sessions.close();
        }
      },
    });
  }

  /** Cancels the user's running calls, and deletes their sessions. */
  async empty(): Promise<void> {
    for (const call of this.#runningCalls.keys()) call.abort();
    await this.ctx.storage.deleteAll();
  }

  override async alarm(): Promise<void> {
    await this.ctx.storage.deleteAll();
  }
}
