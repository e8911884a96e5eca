import { createParser, type EventSourceMessage } from "eventsource-parser";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError } from "../../platform/errors.ts";
import { hasTooManyValues, MAX_JSON_VALUES, nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { type Mask, maskJson } from "../../platform/mask.ts";
import { parseLeniently } from "../lenient.ts";
import type { ExchangeResponse } from "./http.ts";

const INTERNAL_ERROR = -32603;

export interface RpcError {
  code: number;
  message: string;
  data: unknown;
}

/** A JSON-RPC request, notification (no id) or response (no method). */
export interface RpcMessage {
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

/** Parses the JSON-RPC messages in a text, with secrets masked. Anything else is skipped. */
export function parseMessages(text: string, mask: Mask): RpcMessage[] {
  if (!/^\s*[[{]/.test(text)) return [];
  if (nestsTooDeep(text)) {
    throw new ApiError("response_too_large", `The answer nests deeper than the limit of ${LIMITS.jsonDepth} levels.`, {
      hint: "Flatten the schema or the result. A recursive schema can use $ref.",
    });
  }
  if (hasTooManyValues(text)) {
    throw new ApiError("response_too_large", `The answer is over the limit of ${MAX_JSON_VALUES} JSON values.`, {
      hint: "Have the server send less at a time.",
    });
  }
  let parsed: unknown;
  try {
    parsed = parseWellFormedJson(text);
  } catch {
    return [];
  }
  const mayHoldSecret = /\\u00[2-7]/.test(text) || mask(text) !== text;
  return [mayHoldSecret ? maskJson(parsed, mask) : parsed].flat().flatMap(toMessage);
}

/** Normalizes a message into the exact shape that the SDK accepts. */
function toMessage(value: unknown): RpcMessage[] {
  if (!isJsonObject(value) || !("jsonrpc" in value || "id" in value)) return [];
  const { id, method, params, result, error } = value;
  const head = { jsonrpc: "2.0" as const, id: typeof id === "string" || typeof id === "number" ? id : undefined };
  if (isJsonObject(error)) {
    const code = ErrorCode.parse(error.code);
    const message = typeof error.message === "string" ? error.message : "";
    return [{ ...head, error: { code, message, data: error.data } }];
  }
  if (isJsonObject(result)) {
    const { _meta, ...rest } = result;
    const serverInfo =
      (isJsonObject(_meta) && _meta["io.modelcontextprotocol/serverInfo"]) || rest.serverInfo || undefined;
    const resultType = rest.resultType === "input_required" ? rest.resultType : "complete";
    return [{ ...head, result: { ...rest, serverInfo, resultType } }];
  }
  if (typeof method !== "string" || !method) return [];
  const given = isJsonObject(params) ? { ...params, _meta: undefined } : {};
  return [{ ...head, method, params: method === "notifications/progress" ? parseLeniently(Progress, given) : given }];
}

/** Where a stream got to, and how long its server wants a client to wait before resuming it. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export async function* readSseEvents(
  response: ExchangeResponse,
  position: StreamPosition = {},
): AsyncGenerator<EventSourceMessage> {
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
  for (let text = await response.read(); text !== null; text = await response.read()) {
    parser.feed(text);
    yield* events.splice(0);
  }
  // Some servers close without the blank line that ends their last event. Half an event must not move the position.
  const { lastEventId } = position;
  parser.feed("\n\n");
  position.lastEventId = lastEventId;
  yield* events;
}
