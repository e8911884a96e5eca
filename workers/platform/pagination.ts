import { z } from "zod";
import type { Page, PageQuery } from "../contract/common.ts";
import { decodeBase64, encodeBase64Url } from "./bytes.ts";
import { invalidField } from "./errors.ts";

/** Returns the position that `toPage` put into the cursor, or undefined on the first page. */
export function readCursor<Position>({ cursor }: PageQuery, shape: z.ZodType<Position>): Position | undefined {
  if (!cursor) return undefined;
  try {
    return shape.parse(JSON.parse(new TextDecoder().decode(decodeBase64(cursor))));
  } catch {
    throw invalidField("cursor", "bad_cursor");
  }
}

/** Makes a page from up to `limit + 1` rows: the extra one shows that there is a next page. */
export function toPage<Row>(rows: Row[], { limit }: PageQuery, positionOf: (row: Row) => unknown): Page<Row> {
  const items = rows.slice(0, limit);
  const last = rows.length > limit ? items.at(-1) : undefined;
  const position = last !== undefined && new TextEncoder().encode(JSON.stringify(positionOf(last)));
  return { items, nextCursor: position ? encodeBase64Url(position) : null };
}

/** Returns one page of a list that is short enough to be held in memory. */
export function slicePage<Item>(all: Item[], query: PageQuery): Page<Item> {
  const start = readCursor(query, z.number().int().min(0)) ?? 0;
  return toPage(all.slice(start), query, () => start + query.limit);
}
