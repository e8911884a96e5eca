import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import type { ClientAnswer } from "../../mcp/types.ts";
import { unlessAborted } from "../../platform/waits.ts";
import type { ServerRequest } from "../relay/context.ts";
import type { Reply } from "./reply.ts";

/** The requests that have been put to session-based clients. Each is answered in a POST of its own, which must find it. */
export class OpenQuestions {
  readonly #open = new Map<string, (answer: ClientAnswer) => void>();
  /** Some clients keep an id in 32 bits, and a session may outlive this object. */
  #nextId = 1 + Math.floor(Math.random() * 2 ** 30);

  async ask(
    sessionId: string,
    reply: Reply,
    request: ServerRequest,
    signal: AbortSignal,
  ): Promise<ClientAnswer | null> {
    const id = this.#nextId++;
    if (!reply.send({ id, ...request })) return null;
    const { promise, resolve } = Promise.withResolvers<ClientAnswer>();
    this.#open.set(`${sessionId} ${id}`, resolve);
    try {
      return await unlessAborted(promise, signal);
    } catch (error) {
      reply.send({ method: "notifications/cancelled", params: { requestId: id } });
      throw error;
    } finally {
      this.#open.delete(`${sessionId} ${id}`);
    }
  }

  /** Takes a client's response. One that nobody waits for any more is dropped. */
  answer(sessionId: string, { id, result, error }: JsonObject): void {
    const resolve = this.#open.get(`${sessionId} ${withDoubles(id)}`);
    if (isJsonObject(result)) resolve?.({ result });
    else if (isJsonObject(error)) {
      resolve?.({ error: { code: Number(withDoubles(error.code)), message: String(error.message), data: error.data } });
    }
  }
}
