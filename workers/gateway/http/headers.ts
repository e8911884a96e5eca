import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { toDouble, toText } from "../../contract/numbers.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { findHeaderDeclarations } from "../../mcp/methods/param-headers.ts";
import { routingHeaders } from "../../mcp/wire/messages.ts";
import { decodeBase64, encodeBase64 } from "../../platform/bytes.ts";
import { type RpcFailure, rpcFailure } from "../relay/errors.ts";

// A 2026 request repeats parts of its body in headers, for whatever stands in front of a server and reads no body.
// Madang makes the headers anew for the next hop, so a server would never see that a client's had disagreed.

export function requireRoutingHeaders(headers: Headers, method: string, params: JsonObject): void {
  if (!headers.has("mcp-protocol-version")) throw mismatch("mcp-protocol-version");
  for (const [name, expected] of Object.entries(routingHeaders(method, params))) {
    if (decodeValue(headers.get(name)) !== decodeValue(expected)) throw mismatch(name);
  }
}

export function requireParamHeaders(headers: Headers, { inputSchema }: Tool, input: JsonObject): void {
  for (const { name, path } of findHeaderDeclarations(inputSchema)) {
    const value = path?.reduce<unknown>((parent, key) => (isJsonObject(parent) ? parent[key] : undefined), input);
    if (value === undefined || value === null || typeof name !== "string" || !/^[\w-]+$/.test(name)) continue;
    const header = `mcp-param-${name}`;
    const sent = decodeValue(headers.get(header));
    // A client gives no header for an integer that a double cannot hold.
    const isSame = isJsonNumber(value)
      ? Number(sent) === toDouble(value) || (sent === undefined && Math.abs(toDouble(value)) > Number.MAX_SAFE_INTEGER)
      : sent === toText(value);
    if (!isSame) throw mismatch(header);
  }
}

/** Returns undefined for a missing header, and for one whose base64 is not in its canonical form. */
function decodeValue(value: string | null): string | undefined {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(value ?? "")?.[1];
  if (encoded === undefined) return value ?? undefined;
  const bytes = decodeBase64(encoded);
  return encodeBase64(bytes) === encoded
    ? new TextDecoder("utf-8", { fatal: false, ignoreBOM: true }).decode(bytes)
    : undefined;
}

function mismatch(header: string): RpcFailure {
  return rpcFailure("headerMismatch", explain("gateway_header_mismatch", { header }), { status: 400 });
}
