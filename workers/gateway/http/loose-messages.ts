import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { parseJsonBody } from "../../platform/body.ts";

/** The members of a request whose own members are MCP's. What any other holds is the client's data, and is not touched. */
const PROTOCOL_MEMBER =
  /^(params|_meta|capabilities|clientInfo|experimental|extensions|roots|sampling|elicitation|ref|context|notifications|io\.modelcontextprotocol\/.*)$/;

/**
 * Gives a loosely written request its one reading. Many languages write an absent member as null, and PHP and Lua write
 * an empty object as `[]`. A tool's arguments and the values of a form keep their nulls, and every number its digits.
 */
export function tightenMessage(message: unknown): unknown {
  if (!isJsonObject(message) || typeof message.method !== "string") return message;
  // A request whose id is null must stay invalid. Without the id it would be a notification, and get no answer.
  return { ...tightenMembers(message), ...(message.id === null && { id: null }) };
}

function tightenMembers(object: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([name, written]) => {
      const value = name === "arguments" ? parseArgumentsText(written) : written;
      if (value === null) return [];
      const isProtocol = PROTOCOL_MEMBER.test(name);
      if ((isProtocol || name === "arguments") && Array.isArray(value) && value.length === 0) return [[name, {}]];
      return [[name, isProtocol && isJsonObject(value) ? tightenMembers(value) : value]];
    }),
  );
}

/** Reads arguments that a client passed on as its model wrote them. Text that is not JSON is returned, to be refused. */
export function parseArgumentsText(written: unknown): unknown {
  if (typeof written !== "string") return written;
  try {
    return written.trim() ? parseJsonBody(new TextEncoder().encode(written)) : null;
  } catch {
    return written;
  }
}
