import { createParser, type EventSourceMessage } from "eventsource-parser";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError } from "../../platform/errors.ts";
import { hasTooManyValues, isObject, MAX_VALUES, nestsTooDeep, parseJson } from "../../platform/json.ts";
import { type Mask, maskJson } from "../../platform/mask.ts";
import { salvage } from "../lenient.ts";
import type { Reply } from "./http.ts";

const INTERNAL_ERROR = -32603;

export interface RpcError {
  code: number;
  message: string;
  data: unknown;
}

/** A request, a notification (no id) or an answer (no method). */
export interface Message {
  jsonrpc: "2.0";
  id?: unknown;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: RpcError;
}

const ErrorCode = z.coerce.number().int().catch(INTERNAL_ERROR);

const Progress = z.object({
  progressToken: z.unknown(),
  progress: z.coerce.number().catch(0),
  total: z.number().optional(),
  message: z.string().optional(),
});

/** The JSON-RPC messages in a text, with secrets masked. What is not one is passed over. */
export function parseMessages(text: string, mask: Mask): Message[] {
  if (!/^\s*[[{]/.test(text)) return [];
  if (nestsTooDeep(text)) {
    throw new ApiError("response_too_large", `The answer nests deeper than the limit of ${LIMITS.jsonDepth} levels.`, {
      hint: "Flatten the schema or the result. A recursive schema can use $ref.",
    });
  }
  if (hasTooManyValues(text)) {
    throw new ApiError("response_too_large", `The answer is over the limit of ${MAX_VALUES} JSON values.`, {
      hint: "Have the server send less at a time.",
    });
  }
  let parsed: unknown;
  try {
    parsed = parseJson(text);
  } catch {
    return [];
  }
  const mayHoldSecret = /\\u00[2-7]/.test(text) || mask(text) !== text;
  return [mayHoldSecret ? maskJson(parsed, mask) : parsed].flat().flatMap(toMessage);
}

/** Mends a message into the exact shape that the SDK accepts. */
function toMessage(value: unknown): Message[] {
  if (!isObject(value) || !("jsonrpc" in value || "id" in value)) return [];
  const { id, method, params, result, error } = value;
  const head = { jsonrpc: "2.0" as const, id: typeof id === "string" || typeof id === "number" ? id : undefined };
  if (isObject(error)) {
    const code = ErrorCode.parse(error.code);
    const message = typeof error.message === "string" ? error.message : "";
    return [{ ...head, error: { code, message, data: error.data } }];
  }
  if (isObject(result)) {
    const { _meta, ...rest } = result;
    const serverInfo = (isObject(_meta) && _meta["io.modelcontextprotocol/serverInfo"]) || rest.serverInfo || undefined;
    const resultType = rest.resultType === "input_required" ? rest.resultType : "complete";
    return [{ ...head, result: { ...rest, serverInfo, resultType } }];
  }
  if (typeof method !== "string" || !method) return [];
  const given = isObject(params) ? { ...params, _meta: undefined } : {};
  return [{ ...head, method, params: method === "notifications/progress" ? salvage(Progress, given) : given }];
}

/** Where a stream got to, and how long its server wants a client to wait before resuming it. */
export interface Position {
  lastEventId?: string;
  retryMs?: number;
}

export async function* readEvents(reply: Reply, position: Position = {}): AsyncGenerator<EventSourceMessage> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({
    onEvent: (event) => events.push(event),
    onId: (id) => {
      position.lastEventId = id;
    },
    onRetry: (ms) => {
      position.retryMs = ms;
    },
  });
  for (let text = await reply.read(); text !== null; text = await reply.read()) {
    parser.feed(text);
    yield* events.splice(0);
  }
  // Some servers close without the blank line that ends their last event. Half an event must not move the position.
  const { lastEventId } = position;
  parser.feed("\n\n");
  position.lastEventId = lastEventId;
  yield* events;
}
