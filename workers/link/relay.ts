import { DurableObject } from "cloudflare:workers";
import type { Problem } from "../contract/errors.ts";
import { CLOSE_NO_RECONNECT, HEARTBEAT, type LinkRequest, type RequestFrame, ResponseFrame } from "../contract/link.ts";
import { explain } from "../contract/reasons/explain.ts";
import { logFailure } from "../platform/errors.ts";
import { createPendingResponse, type PendingResponse } from "./pending-response.ts";

/** The Worker gives the relay the hash of the socket's API token in this header. */
export const TOKEN_HASH_HEADER = "madang-token-hash";

const MAX_PENDING_REQUESTS = 64;
const CLOSE_MALFORMED = 1007;

const OFFLINE: Problem = explain("link_closed");
const BUSY: Problem = explain("link_busy", { limit: MAX_PENDING_REQUESTS });
const TOKEN_CHECK_FAILED: Problem = explain("storage_failed");
const CANCELLED: Problem = explain("link_request_cancelled");

/**
 * Holds the WebSocket of one link, and relays requests over it. The object is named by the link's URL and stores
 * nothing. It hibernates only while no request is pending, which is why pending responses can live in memory.
 */
export abstract class RelayObject extends DurableObject<Env> {
  readonly #requests = new Map<string, { socket: WebSocket; pending: PendingResponse }>();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(HEARTBEAT.ping, HEARTBEAT.pong));
  }

  /** This is called when the link at `url` has lost its socket, and no other has taken its place. */
  protected abstract onOffline(url: string): Promise<void>;

  /** Whether the API token that opened a socket still works. */
  protected abstract isTokenValid(tokenHash: string): Promise<boolean>;

  /** Accepts the CLI's WebSocket. This has to be `fetch`, because an RPC method cannot return a socket. */
  override fetch({ headers }: Request): Response {
    this.dismiss("Another madang link has taken this name.");
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    server.serializeAttachment(headers.get(TOKEN_HASH_HEADER));
    return new Response(null, { status: 101, webSocket: client });
  }

  /** Closes the socket, and tells the CLI not to reconnect. */
  dismiss(reason: string): void {
    for (const socket of this.#openSockets()) this.#close(socket, CLOSE_NO_RECONNECT, reason);
  }

  async send(request: LinkRequest): Promise<Response | Problem> {
    const [socket] = this.#openSockets();
    if (!socket || this.#missedHeartbeats(socket)) return OFFLINE;
    if (this.#requests.size >= MAX_PENDING_REQUESTS) return BUSY;
    const { id } = request;
    const pending = createPendingResponse((early) => {
      if (this.#requests.delete(id) && early) sendFrame(socket, { type: "cancel", id });
    });
    this.#requests.set(id, { socket, pending });
    try {
      // The request is registered before this wait, so that a cancellation in the meantime finds it.
      const isValid = await this.isTokenValid(socket.deserializeAttachment());
      if (!isValid) this.#close(socket, CLOSE_NO_RECONNECT, "Its API token has been revoked.");
      else if (this.#requests.has(id)) sendFrame(socket, request);
    } catch (error) {
      logFailure("A link's token could not be checked", error);
      pending.fail(TOKEN_CHECK_FAILED);
    }
    return pending.response;
  }

  cancel(id: string): void {
    this.#requests.get(id)?.pending.fail(CANCELLED);
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    const frame = parseFrame(message);
    if (!frame) return this.#handleDisconnect(socket, CLOSE_MALFORMED);
    const entry = this.#requests.get(frame.id);
    if (entry?.socket === socket) entry.pending.receive(frame);
  }

  override webSocketClose(socket: WebSocket): Promise<void> {
    return this.#handleDisconnect(socket);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.#handleDisconnect(socket);
  }

  #openSockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }

  /** A machine that goes to sleep does not close its socket, so missed pings are the only sign that it is gone. */
  #missedHeartbeats(socket: WebSocket): boolean {
    const lastPing = this.ctx.getWebSocketAutoResponseTimestamp(socket);
    return lastPing !== null && Date.now() - lastPing.getTime() > 3 * HEARTBEAT.everyMs;
  }

  #close(socket: WebSocket, code: number, reason?: string): void {
    if (socket.readyState !== WebSocket.CLOSED) socket.close(code, reason);
    for (const entry of this.#requests.values()) if (entry.socket === socket) entry.pending.fail(OFFLINE);
  }

  async #handleDisconnect(socket: WebSocket, code = 1000): Promise<void> {
    this.#close(socket, code);
    const url = this.ctx.id.name;
    if (url && this.#openSockets().length === 0) await this.onOffline(url);
  }
}

function sendFrame(socket: WebSocket, frame: RequestFrame): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

function parseFrame(message: string | ArrayBuffer): ResponseFrame | null {
  try {
    return typeof message === "string" ? ResponseFrame.parse(JSON.parse(message)) : null;
  } catch {
    return null;
  }
}
