import { Buffer } from "node:buffer";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { encodeBase64 } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { hasTooManyValues, MAX_JSON_VALUES, nestsTooDeep, parseWellFormedJson } from "../../platform/json.ts";
import { type Mask, maskJson } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import type { ExchangeResponse } from "./http.ts";

export const RPC_CODES = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  urlElicitationRequired: -32042,
} as const;

const PROTOCOL_METHOD = /^(notifications|elicitation|sampling|roots|tasks)(\/[a-zA-Z_]+)+$/;
const RESULT_TYPE = /^(complete|input_required|task)$/;
const PROTOCOL_FIELD =
  /^(result(Type)?|method|params|contents?|structuredContent|isError|messages?|resources?|resourceTemplates|prompts|arguments|description|(input|output|requested)Schema|properties|required|annotations|mimeType|nextCursor|protocolVersion|supportedVersions|capabilities|serverInfo|version|instructions|progress(Token)?|inputRequests|requestState|taskId|status)$/;

export interface RpcError {
  code: number;
  message: string;
  data: unknown;
}

/** A JSON-RPC request, notification (no id) or response (no method). */
export interface RpcMessage {
  id?: string | JsonNumber;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: RpcError;
}

const ErrorCode = z.coerce.number().int().catch(RPC_CODES.internalError);
const ProgressCount = z.coerce.number().catch(0);

/** Parses the JSON-RPC messages in a text, with secrets masked. Anything else is skipped. No other place parses one. */
export function parseMessages(text: string, mask: Mask): RpcMessage[] {
  if (!/^\s*[[{]/.test(text)) return [];
  if (nestsTooDeep(text)) {
    throw apiError("answer_too_deep", { limit: LIMITS.jsonDepth });
  }
  if (hasTooManyValues(text)) {
    throw apiError("answer_too_many_values", { limit: MAX_JSON_VALUES });
  }
  let parsed: unknown;
  try {
    parsed = parseWellFormedJson(text);
  } catch {
    return [];
  }
  if (text.includes('"blob"')) maskBlobs(parsed, mask);
  const mayHoldSecret = /\\u00[2-7]/.test(text) || mask(text) !== text;
  const messages = [parsed].flat().flatMap(toMessage);
  return mayHoldSecret ? messages.map((message) => maskMessage(message, mask)) : messages;
}

/**
 * Masks inside the base64 of each resource's `blob`, in place. Madang decodes those: an app's HTML for all the server's
 * users, and an attachment for a model.
 */
function maskBlobs(value: unknown, mask: Mask): void {
  if (typeof value !== "object" || value === null) return;
  for (const item of Object.values(value)) maskBlobs(item, mask);
  if (!isJsonObject(value) || typeof value.blob !== "string") return;
  // Latin-1 gives each byte back as it was, so the rest of a binary file is unchanged.
  const bytes = Buffer.from(value.blob, "base64").toString("latin1");
  const masked = mask(bytes);
  if (masked !== bytes) value.blob = Buffer.from(masked, "latin1").toString("base64");
}

/** Masks what a message carries. Its envelope and MCP's own names stay, since a key may be a word such as `result`. */
function maskMessage({ id, method, params, result, error }: RpcMessage, mask: Mask): RpcMessage {
  const maskUnless = (kept: RegExp, text: string): string => (kept.test(text) ? text : mask(text));
  const maskValue = (value: unknown): unknown => maskJson(value, mask, (name) => maskUnless(PROTOCOL_FIELD, name));
  function maskObject(object: JsonObject = {}): JsonObject {
    const masked = maskValue(object);
    return isJsonObject(masked) ? masked : {};
  }
  if (error) return { id, error: { code: error.code, message: mask(error.message), data: maskValue(error.data) } };
  if (method) return { id, method: maskUnless(PROTOCOL_METHOD, method), params: maskObject(params) };
  return { id, result: { ...maskObject(result), resultType: maskUnless(RESULT_TYPE, String(result?.resultType)) } };
}

/** Reads one message, forgiving a null or a wrong type wherever the meaning stays clear. */
function toMessage(value: unknown): RpcMessage[] {
  if (!isJsonObject(value) || !("jsonrpc" in value || "id" in value)) return [];
  const { method, params, result, error } = value;
  const id = typeof value.id === "string" || isJsonNumber(value.id) ? value.id : undefined;
  if (isJsonObject(error)) {
    const message = typeof error.message === "string" ? error.message : "";
    return [{ id, error: { code: ErrorCode.parse(withDoubles(error.code)), message, data: error.data } }];
  }
  if (isJsonObject(result)) {
    const resultType = typeof result.resultType === "string" ? result.resultType : "complete";
    return [{ id, result: { ...withoutBadMeta(result), resultType } }];
  }
  if (typeof method !== "string" || !method) return [];
  return [{ id, method, params: isJsonObject(params) ? withoutBadMeta(params) : {} }];
}

function withoutBadMeta(object: JsonObject): JsonObject {
  if (object._meta === undefined || isJsonObject(object._meta)) return object;
  const { _meta, ...rest } = object;
  return rest;
}

/** Reads the params of `notifications/progress`, leaving out what is null or of the wrong type. */
export function parseProgress(params: JsonObject): {
  progress: number;
  total?: number;
  message?: string;
} {
  const { progress, total, message } = withDoubles(params);
  return {
    progress: ProgressCount.parse(progress),
    ...(typeof total === "number" && Number.isFinite(total) && { total }),
    ...(typeof message === "string" && { message: truncate(message, 500) }),
  };
}

/** The headers in which a 2026 request repeats its method, and the name of the thing that it is about. */
export function routingHeaders(method: string, params: JsonObject = {}): Record<string, string> {
  const isNamed = /^(tools\/call|prompts\/get|events\/.*)$/.test(method);
  const field = method === "resources/read" ? "uri" : method.startsWith("tasks/") ? "taskId" : isNamed && "name";
  const name = field && params[field];
  return { "mcp-method": method, ...(typeof name === "string" && { "mcp-name": toHeaderValue(name) }) };
}

/** Encodes a text in base64, as the specification says, unless a header can carry it as it is. */
function toHeaderValue(text: string): string {
  const isPlain = /^[\t\x20-\x7e]+$/.test(text) && text === text.trim() && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${encodeBase64(new TextEncoder().encode(text))}?=`;
}

/** Where a stream got to, and how long its server wants a client to wait before resuming it. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
  /** How much has been read, over all resumptions. */
  characters: number;
}

export async function* readSseEvents(
  response: ExchangeResponse,
  position: StreamPosition = { characters: 0 },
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
    position.characters += text.length;
    parser.feed(text);
    yield* events.splice(0);
  }
  // Some servers close without the blank line that ends their last event. Half an event must not move the position.
  const { lastEventId } = position;
  parser.feed("\n\n");
  position.lastEventId = lastEventId;
  yield* events;
}
