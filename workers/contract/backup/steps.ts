import { z } from "zod";

/** The version of the backup file, and of the steps that fill and restore it. docs/backup.md describes both. */
export const BACKUP_FORMAT = 1;

/** What one step may ask of the Worker. These keep a request inside Cloudflare's limits on memory and subrequests. */
export const STEP_LIMITS = {
  /** The data that one step aims to carry. A single larger row or entry goes alone. */
  bytes: 2 * 2 ** 20,
  /** The largest request. */
  bodyBytes: 32 * 2 ** 20,
  rows: 10_000,
  /** The values that one step inserts. D1 takes 100 in a statement, so this is at most 800 statements. */
  values: 40_000,
  /** The objects that one step reads, and the entries that it writes. Each may take a few subrequests. */
  objects: 200,
} as const;

const Cell = z.union([z.string(), z.number(), z.null()]);
export type Cell = z.infer<typeof Cell>;

/** A row of D1: its rowid, and then the value of each column. */
const Row = z.tuple([z.number()], Cell);
export type Row = z.infer<typeof Row>;

/** An entry of a store other than D1. Only that store knows what its key and value mean. */
export const StoreEntry = z.object({ key: z.string(), value: z.union([z.string(), z.number()]) });
export type StoreEntry = z.infer<typeof StoreEntry>;

const StorePage = z.object({ entries: z.array(StoreEntry), next: z.string().nullable() });
export type StorePage = z.infer<typeof StorePage>;

/** Rows of one table as they are now, and the rowids of those that have been deleted. */
export const TableRows = z.object({ table: z.string(), rows: z.array(Row), deleted: z.array(z.number()) });

/** An object of a store, with the row of D1 that it belongs to. */
export const ObjectRef = z.object({
  store: z.string(),
  name: z.string(),
  owner: z.object({ table: z.string(), rowid: z.number() }).optional(),
});
export type ObjectRef = z.infer<typeof ObjectRef>;

const RowsWithObjects = TableRows.extend({ objects: z.array(ObjectRef) });
export type RowsWithObjects = z.infer<typeof RowsWithObjects>;

/** The names of the migrations that have been applied, in order, and the columns of each table that is carried. */
export const Schema = z.object({ migrations: z.array(z.string()), tables: z.record(z.string(), z.array(z.string())) });
export type Schema = z.infer<typeof Schema>;

/** The highest key that each table with AUTOINCREMENT has handed out. */
export const Sequences = z.record(z.string(), z.number());
export type Sequences = z.infer<typeof Sequences>;

/** A position in the log of changed rows. */
const LogPosition = z.object({ position: z.number() });

const Nothing = z.object({});

/** What `madang backup` and `madang restore` ask of a Madang, in the order in which they do. */
const STEPS = {
  describe: {
    input: Nothing,
    output: Schema.extend({
      format: z.number(),
      stores: z.array(z.object({ name: z.string(), hasOwner: z.boolean() })),
    }),
  },

  beginBackup: { input: Nothing, output: LogPosition },
  readRows: { input: z.object({ table: z.string(), after: z.number() }), output: RowsWithObjects },
  readObjects: {
    input: z.object({
      store: z.string(),
      objects: z.array(z.object({ name: z.string(), cursor: z.string().nullable() })).max(STEP_LIMITS.objects),
      tablesReadAt: z.number(),
    }),
    /** There is a page for each of the first objects, as many as fit. */
    output: z.object({ pages: z.array(StorePage) }),
  },
  readChanges: {
    input: z.object({ after: z.number() }),
    /** With `isComplete`, these changes bring a copy to exactly what D1 held at one moment. */
    output: LogPosition.extend({
      tables: z.array(RowsWithObjects),
      readAt: z.number(),
      isComplete: z.boolean(),
      migrations: z.array(z.string()),
      sequences: Sequences,
    }),
  },
  endBackup: { input: Nothing, output: Nothing },

  checkEmpty: { input: Nothing, output: Nothing },
  beginRestore: { input: Nothing, output: Nothing },
  clear: { input: z.object({ table: z.string().nullable() }), output: z.object({ isEmpty: z.boolean() }) },
  writeRows: {
    input: z.object({ table: z.string(), columns: z.array(z.string()).min(1), rows: z.array(z.array(Cell)) }),
    output: Nothing,
  },
  writeObjects: {
    input: z.object({
      store: z.string(),
      objects: z.array(z.object({ name: z.string(), entries: z.array(StoreEntry) })).max(STEP_LIMITS.objects),
    }),
    output: Nothing,
  },
  endRestore: { input: z.object({ sequences: Sequences }), output: Nothing },
};

export type StepName = keyof typeof STEPS;
export type StepInput<Name extends StepName> = z.infer<(typeof STEPS)[Name]["input"]>;
export type StepOutput<Name extends StepName> = z.infer<(typeof STEPS)[Name]["output"]>;

/** `STEPS`, typed so that a step's name gives that step's own input and output. */
export const STEP_SCHEMAS: {
  [Name in StepName]: { input: z.ZodType<StepInput<Name>>; output: z.ZodType<StepOutput<Name>> };
} = STEPS;
