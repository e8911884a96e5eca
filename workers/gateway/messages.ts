import type { JsonObject } from "../contract/common.ts";
import { isJsonObject } from "../contract/json.ts";
import { withDoubles } from "../contract/numbers.ts";
import { parseJsonBody } from "../platform/body.ts";

/** The members of a request that MCP types as objects. PHP and Lua write an empty one as `[]`. */
const OBJECT_MEMBER = /^(params|arguments|_meta|capabilities|experimental|roots|sampling|elicitation)$/;

/**
 * Prepares a client's message, or batch of messages, for the SDK, whose schemas are strict and know only doubles. A
 * tool's arguments and the values of a form keep their digits and their nulls, since the SDK hands them on unread.
 */
export function toSdkMessage(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(toSdkMessage);
  if (!isJsonObject(message) || typeof message.method !== "string") return withDoubles(message);
  // A request whose id is null must stay invalid. Without the id it would be a notification, and get no answer.
  return { ...tightenMembers(message), ...(message.id === null && { id: null }) };
}

/** Leaves out the members that are null, as many languages write an absent one. */
function tightenMembers(object: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([name, written]) => {
      const value = name === "arguments" && typeof written === "string" ? parseArgumentsText(written) : written;
      if (value === null) return [];
      if (OBJECT_MEMBER.test(name) && Array.isArray(value) && value.length === 0) return [[name, {}]];
      if (!isJsonObject(value)) return [[name, withDoubles(value)]];
      return [[name, name === "arguments" || name === "inputResponses" ? value : tightenMembers(value)]];
    }),
  );
}

/** Reads arguments that a client passed on as its model wrote them. Text that is not JSON is left for the SDK to refuse. */
function parseArgumentsText(text: string): unknown {
  try {
    return text.trim() ? parseJsonBody(new TextEncoder().encode(text)) : null;
  } catch {
    return text;
  }
}
