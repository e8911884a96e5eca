import { SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { type Client, metaOf } from "../relay/context.ts";
import type { RpcFailure } from "../relay/errors.ts";

const SESSION_METHODS = [
  "initialize",
  "ping",
  "logging/setLevel",
  "resources/subscribe",
  "resources/unsubscribe",
  "tasks/result",
  "tasks/list",
];
const STATELESS_METHODS = ["server/discover", "subscriptions/listen", "tasks/update"];
const CACHEABLE_METHODS = [
  "server/discover",
  "tools/list",
  "prompts/list",
  "resources/list",
  "resources/templates/list",
  "resources/read",
];

/** Whether a method exists only in the era that the client does not speak. */
export function isOfOtherEra({ isStateless }: Client, method: string): boolean {
  return (isStateless ? SESSION_METHODS : STATELESS_METHODS).includes(method);
}

/** Gives a result of either era the form of the client's. `serverInfo` replaces the one that the result has. */
export function resultForEra(client: Client, method: string, result: JsonObject, serverInfo?: unknown): JsonObject {
  if (!client.isStateless) return toSessionResult(method, result);
  const typed = {
    resultType: "complete",
    ...result,
    ...(serverInfo !== undefined && { _meta: { ...metaOf(result), [SERVER_INFO_META_KEY]: serverInfo } }),
  };
  // What one caller may read through Madang says nothing of the next, so no cache is to be shared.
  const isCacheable = CACHEABLE_METHODS.includes(method) && typed.resultType === "complete";
  return isCacheable ? { ttlMs: 0, ...typed, cacheScope: "private" } : typed;
}

function toSessionResult(method: string, { resultType: _type, ...members }: JsonObject): JsonObject {
  const { ttlMs: _ttl, cacheScope: _scope, ...uncached } = members;
  const result = CACHEABLE_METHODS.includes(method) ? uncached : members;
  const { [SERVER_INFO_META_KEY]: serverInfo, ...meta } = metaOf(members);
  if (serverInfo !== undefined) result._meta = Object.keys(meta).length > 0 ? meta : undefined;
  return method === "tools/call" ? withObjectContent(result) : result;
}

/** Before 2026, structured content is an object, so any other value is wrapped in one. */
function withObjectContent(result: JsonObject): JsonObject {
  const { structuredContent: value, content } = result;
  if (value === undefined || value === null || isJsonObject(value)) return result;
  const blocks = Array.isArray(content) ? content : [];
  return { ...result, content: [...blocks, ...fallbackText(blocks, value)], structuredContent: { result: value } };
}

/** Repeats as text a structured value that is no object, unless there is text. Many clients would not show it. */
export function fallbackText(content: unknown[], value: unknown): { type: "text"; text: string }[] {
  const isShown =
    value === undefined || isJsonObject(value) || content.some((block) => isJsonObject(block) && block.type === "text");
  return isShown ? [] : [{ type: "text", text: JSON.stringify(value) }];
}

/** Gives an error the code and the HTTP status that the client's era has for it. */
export function errorForEra(
  client: Pick<Client, "isStateless">,
  failure: RpcFailure,
): { error: JsonObject; status: number } {
  const { message, data } = failure;
  const code =
    client.isStateless && failure.code === RPC_CODES.resourceNotFound ? RPC_CODES.invalidParams : failure.code;
  // To a session's client, a 404 would say that the session has ended.
  const notFoundStatus = client.isStateless ? 404 : 200;
  return {
    error: { code, message, data },
    status: code === RPC_CODES.methodNotFound ? notFoundStatus : failure.status,
  };
}
