import { z } from "zod";
import { Time } from "../common.ts";
import { LIMITS } from "../limits.ts";

/**
 * The `_meta` key for an entry's status. The shapes under /v0.1 are the official MCP Registry's, so that its clients
 * and mirrors can read this market.
 */
export const OFFICIAL_META_KEY = "io.modelcontextprotocol.registry/official";

/**
 * The response header in which the last page of an `updated_since` query says how many servers the whole list has. A
 * deleted server leaves no entry, so this is how a mirror notices that it has one too many.
 */
export const LISTED_SERVERS_HEADER = "Madang-Listed-Servers";

const Input = z.object({ description: z.string(), isRequired: z.boolean(), isSecret: z.boolean() });

const ServerJson = z.object({
  $schema: z.string(),
  name: z.string().regex(/^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/),
  version: z.string(),
  description: z.string().min(1).max(100),
  title: z.string().min(1).max(100).optional(),
  websiteUrl: z.string().optional(),
  icons: z.array(z.object({ src: z.url({ protocol: /^https$/ }).max(255) })).optional(),
  remotes: z
    .array(
      z.object({
        type: z.enum(["streamable-http", "sse"]),
        url: z.string(),
        headers: z.array(Input.extend({ name: z.string() })).optional(),
        /** What each `{name}` in `url` stands for. */
        variables: z.record(z.string(), Input).optional(),
      }),
    )
    .optional(),
});
export type ServerJson = z.infer<typeof ServerJson>;

export const DirectoryEntry = z.object({
  server: ServerJson,
  _meta: z.object({
    [OFFICIAL_META_KEY]: z.object({
      status: z.enum(["active", "deleted"]),
      publishedAt: Time,
      updatedAt: Time,
      isLatest: z.boolean(),
    }),
  }),
});
export type DirectoryEntry = z.infer<typeof DirectoryEntry>;

export const DirectoryPage = z.object({
  servers: z.array(DirectoryEntry),
  metadata: z.object({ count: z.number().int(), nextCursor: z.string().optional() }),
});
export type DirectoryPage = z.infer<typeof DirectoryPage>;

export const DirectoryEntryQuery = z.object({ include_deleted: z.stringbool().optional() });

export const DirectoryQuery = DirectoryEntryQuery.extend({
  cursor: z.string().max(1000).optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageItems).default(30),
  search: z.string().max(2000).optional(),
  updated_since: z.iso.datetime({ offset: true }).optional(),
  version: z.string().max(255).optional(),
});
export type DirectoryQuery = z.infer<typeof DirectoryQuery>;
