import { Buffer } from "node:buffer";
import { LIMITS } from "../contract/limits.ts";
import { type ApiError, apiError } from "./errors.ts";
import { nestsTooDeep, parseWellFormedJson } from "./json.ts";

/** Reads a request's whole body. The limit is enforced while reading, whatever Content-Length says. */
export async function readRequestBody(
  request: Request,
  limit: number = LIMITS.bodyBytes,
): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.byteLength;
    if (size > limit) throw bodyTooLargeError(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function bodyTooLargeError(limit: number): ApiError {
  return apiError("body_too_large", { megabytes: limit / 1024 / 1024 });
}

/** An empty body reads as `{}`, so that a request with only optional fields needs none. */
export function parseJsonBody(bytes: Uint8Array): unknown {
  const text = new TextDecoder().decode(bytes);
  if (!text.trim()) return {};
  if (nestsTooDeep(text)) {
    throw apiError("body_too_deep", { limit: LIMITS.jsonDepth });
  }
  try {
    return parseWellFormedJson(text);
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw apiError("body_not_json");
  }
}
