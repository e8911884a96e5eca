import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isSameJson } from "../../contract/numbers.ts";
import { byteLength } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";

const TOO_MANY_PAGES = { limit: LIMITS.toolListPages, unit: "pages" } as const;

export interface ListItems {
  items: unknown[];
  /** The limit at which reading stopped. */
  exceeded?: { limit: number; unit: "pages" | "megabytes" | "items" };
}

/** Reads every page of a list, up to the limits. `field` names the property that holds a page's items. */
export async function readList(
  field: string,
  readPage: (params: JsonObject) => Promise<JsonObject>,
): Promise<ListItems> {
  const items: unknown[] = [];
  let params: JsonObject = {};
  let previous = "";
  let bytes = 0;
  for (let count = 1; ; count++) {
    const page = await readPage(params);
    // Go writes an empty list as null.
    const found = page[field] ?? [];
    if (!Array.isArray(found)) {
      throw apiError("list_not_array", { field });
    }
    const { nextCursor } = page;
    const text = JSON.stringify(found);
    // A server that ignores the cursor would send this page until the limit.
    if (text === previous && isSameJson(nextCursor, params.cursor)) return { items, exceeded: TOO_MANY_PAGES };
    previous = text;
    bytes += byteLength(text);
    if (bytes > LIMITS.toolListBytes)
      return { items, exceeded: { limit: LIMITS.toolListBytes / 2 ** 20, unit: "megabytes" } };
    const room = LIMITS.toolsPerServer - items.length;
    items.push(...found.slice(0, room));
    if (found.length > room) return { items, exceeded: { limit: LIMITS.toolsPerServer, unit: "items" } };
    if (!isJsonNumber(nextCursor) && (typeof nextCursor !== "string" || !nextCursor)) return { items };
    if (count === LIMITS.toolListPages) return { items, exceeded: TOO_MANY_PAGES };
    params = { cursor: nextCursor };
  }
}
