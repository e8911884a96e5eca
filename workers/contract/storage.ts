import { z } from "zod";
import { UserRef } from "./common.ts";
import { ServerStatus } from "./market/servers.ts";

/** `bytes` counts the values in a table's rows, without its indexes. A large table is `estimated` from a sample. */
const TableSize = z.object({
  name: z.string(),
  rows: z.number().int(),
  bytes: z.number().int(),
  estimated: z.boolean(),
});
export type TableSize = z.infer<typeof TableSize>;

/** What a user or a team stores towards their quota. Exactly one of `user` and `team` is set. */
const OwnerSize = z.object({
  name: z.string(),
  user: UserRef.nullable(),
  team: z.string().nullable(),
  bytes: z.number().int(),
});
export type OwnerSize = z.infer<typeof OwnerSize>;

/** How full D1 is, and what fills it. */
export const StorageUse = z
  .object({
    bytes: z.number().int(),
    /** The most that a D1 database can hold on the Workers Paid plan. */
    limitBytes: z.number().int(),
    /** The largest comes first. */
    tables: z.array(TableSize),
    /** Those who store the most, in D1 and in Durable Objects together. */
    owners: z.array(OwnerSize),
    /** The setting DIALOGUE_DAYS. Null keeps dialogues for ever. */
    dialogueDays: z.number().nullable(),
  })
  .meta({ id: "StorageUse" });
export type StorageUse = z.infer<typeof StorageUse>;

const StoredKind = z.enum(["dialogue", "share", "server", "toolbox", "account"]);
export type StoredKind = z.infer<typeof StoredKind>;

/** How much of their quota a user or a team has used. Each list has the largest first. A null limit is not in force. */
export const QuotaUse = z
  .object({
    bytes: z.number().int(),
    limitBytes: z.number().int().nullable(),
    serverCount: z.number().int(),
    serverLimit: z.number().int().nullable(),
    kinds: z.array(z.object({ kind: StoredKind, count: z.number().int(), bytes: z.number().int() })),
    dialogues: z.array(
      z.object({ id: z.string(), title: z.string().nullable(), updatedAt: z.string(), bytes: z.number().int() }),
    ),
    servers: z.array(z.object({ slug: z.string(), name: z.string(), status: ServerStatus, bytes: z.number().int() })),
  })
  .meta({ id: "QuotaUse" });
export type QuotaUse = z.infer<typeof QuotaUse>;
