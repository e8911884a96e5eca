import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { byteLength } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";

/** A server that ignores the cursor may still make up a new one each time. Reading stops after this many such pages. */
const MAX_REPEATED_PAGES = 3;

export interface ListItems {
  items: unknown[];
  /** The limit at which reading stopped. */
  exceeded?: { limit: number; unit: "pages" | "megabytes" | "items" };
  /** Set when the server sent a page again. Its items are in `items` once. */
  repeats?: boolean;
}

/** Reads every page of a list, up to the limits. `field` names the property that holds a page's items. */
export async function readList(
  field: string,
  readPage: (params: JsonObject) => Promise<JsonObject>,
): Promise<ListItems> {
  const items: unknown[] = [];
  let params: JsonObject = {};
  const [seenItems, seenCursors] = [new Set<string>(), new Set<string>()];
  let repeatedPages = 0;
  let bytes = 0;
  for (let count = 1; ; count++) {
    const page = await readPage(params);
    // Go writes an empty list as null.
    const found = page[field] ?? [];
    if (!Array.isArray(found)) {
      throw apiError("list_not_array", { field });
    }
    const { nextCursor } = page;
    const isLast = !isJsonNumber(nextCursor) && (typeof nextCursor !== "string" || !nextCursor);
    const leadsBack = seenCursors.has(JSON.stringify(nextCursor));
    seenCursors.add(JSON.stringify(nextCursor));
    const texts = found.map((item) => JSON.stringify(item));
    const isRepeat = (found.length > 0 || leadsBack) && texts.every((text) => seenItems.has(text));
    if (isRepeat && (leadsBack || ++repeatedPages === MAX_REPEATED_PAGES)) return { items, repeats: true };
    const fresh = isRepeat ? [] : found;
    for (const text of texts) seenItems.add(text);
    bytes += byteLength(JSON.stringify(fresh));
    if (bytes > LIMITS.toolListBytes)
      return { items, exceeded: { limit: LIMITS.toolListBytes / 2 ** 20, unit: "megabytes" } };
    const room = LIMITS.toolsPerServer - items.length;
    items.push(...fresh.slice(0, room));
    if (fresh.length > room) return { items, exceeded: { limit: LIMITS.toolsPerServer, unit: "items" } };
    if (isLast) return { items, repeats: repeatedPages > 0 };
    if (count === LIMITS.toolListPages) return { items, exceeded: { limit: LIMITS.toolListPages, unit: "pages" } };
    params = { cursor: nextCursor };
  }
}
