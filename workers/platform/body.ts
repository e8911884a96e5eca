import { Buffer } from "node:buffer";
import { LIMITS } from "../contract/limits.ts";
import { ApiError } from "./errors.ts";
import { nestsTooDeep, parseWellFormedJson } from "./json.ts";

/** Reads a request's whole body. The limit is enforced while reading, whatever Content-Length says. */
export async function readRequestBody(request: Request, limit: number = LIMITS.bodyBytes): Promise<Uint8Array> {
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
  return new ApiError("too_large", `The request body is over the limit of ${limit / 1024 / 1024} MB.`);
}

/** An empty body reads as `{}`, so that a request with only optional fields needs none. */
export function parseJsonBody(bytes: Uint8Array): unknown {
  const text = new TextDecoder().decode(bytes);
  if (!text.trim()) return {};
  if (nestsTooDeep(text)) {
    throw new ApiError(
      "invalid_request",
      `The request body nests deeper than the limit of ${LIMITS.jsonDepth} levels.`,
    );
  }
  try {
    return parseWellFormedJson(text);
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw new ApiError("invalid_request", "The request body is not valid JSON.");
  }
}
