import { z } from "zod";

/** `bytes` counts the values in a table's rows, without its indexes. A large table is `estimated` from a sample. */
const TableSize = z.object({
  name: z.string(),
  rows: z.number().int(),
  bytes: z.number().int(),
  estimated: z.boolean(),
});
export type TableSize = z.infer<typeof TableSize>;

/** How full D1 is, and what fills it. */
export const StorageUse = z
  .object({
    bytes: z.number().int(),
    /** The most that a D1 database can hold on the Workers Paid plan. */
    limitBytes: z.number().int(),
    /** The largest comes first. */
    tables: z.array(TableSize),
    /** The setting DIALOGUE_DAYS. Null keeps dialogues for ever. */
    dialogueDays: z.number().nullable(),
  })
  .meta({ id: "StorageUse" });
export type StorageUse = z.infer<typeof StorageUse>;
