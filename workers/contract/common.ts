import { z } from "zod";
import { LIMITS } from "./limits.ts";
import type { Reason } from "./reasons/explain.ts";

export const Time = z.iso.datetime();

export const JsonObject = z.record(z.string(), z.unknown());
export type JsonObject = z.infer<typeof JsonObject>;

export const Slug = z.string().regex(/^[a-z0-9-]{2,24}$/, "bad_slug" satisfies Reason);

/** The user who made or stored something. */
export const UserRef = z.object({ id: z.string(), email: z.string() });
export type UserRef = z.infer<typeof UserRef>;

export const PageQuery = z.object({
  cursor: z.string().max(1000).optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageItems).default(50),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}
