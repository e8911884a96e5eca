import { DurableObject } from "cloudflare:workers";
import { openSessions } from "../mcp/sessions.ts";
import { settingsOf } from "../platform/settings.ts";

const USER_HEADER = "madang-user";
const SESSIONS_KEPT_MS = 86_400_000;

/** Hands a user's MCP request to their object, without the credentials that it came with. */
export function askGateway(env: Env, userId: string, request: Request, body: Uint8Array): Promise<Response> {
  const headers = new Headers(request.headers);
  headers.delete("authorization");
  headers.delete("cookie");
  headers.set(USER_HEADER, userId);
  const gateway = env.GATEWAY.getByName(userId, { locationHint: settingsOf(env).LOCATION_HINT });
  return gateway.fetch(request.url, { method: "POST", headers, body, signal: request.signal });
}

/**
 * One user's gateway. Two things make it an object: a 2025 client cancels a call in a request of its own, which must
 * find that call, and the sessions of 2025 servers should last from one call to the next.
 */
export class Gateway extends DurableObject<Env> {
  readonly #running = new Map<AbortController, string>();
  readonly #sessions = openSessions({
    get: (key) => this.ctx.storage.kv.get<string>(key),
    set: (key, value) => {
      const { storage } = this.ctx;
      // Never put off: each refreshed token brings a session of its own, so a daily user's would pile up for ever.
      const [earlier] = storage.kv.list({ limit: 1 });
      if (!earlier) void storage.setAlarm(Date.now() + SESSIONS_KEPT_MS);
      if (value === undefined) storage.kv.delete(key);
      else storage.kv.put(key, value);
    },
  });

  override async fetch(request: Request): Promise<Response> {
    const { answerMcp } = await import("./mcp-server.ts");
    return answerMcp(request, {
      env: this.env,
      userId: request.headers.get(USER_HEADER) ?? "",
      cancel: (key) => {
        for (const [call, itsKey] of this.#running) if (itsKey === key) call.abort();
      },
      run: async (key, work) => {
        const call = new AbortController();
        this.#running.set(call, key);
        try {
          return await work(call.signal, this.#sessions);
        } finally {
          this.#running.delete(call);
          // An open stream would keep the object awake, and billed.
          if (this.#running.size === 0) await this.#sessions.close();
        }
      },
    });
  }

  override async alarm(): Promise<void> {
    await this.ctx.storage.deleteAll();
  }
}
