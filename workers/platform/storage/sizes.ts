import type { StorageUse, TableSize } from "../../contract/storage.ts";
import { retryQuery } from "./database.ts";

const D1_LIMIT_BYTES = 10 * 1024 ** 3;

/**
 * D1 runs one query at a time and has no statistics of its tables, so reading a large table whole would stall everyone.
 * Such a table is sampled instead: this many runs of consecutive row ids, spread evenly from its first to its last.
 */
const SAMPLE_RUNS = 50;
const RUN_LENGTH = 100;

/** Lists the tables that migrations made. D1 refuses any query of its own, which start with `_cf_`. */
const LIST_TABLES = `select name from sqlite_master
  where type = 'table' and name not glob '_cf_*' and name not glob 'sqlite_*' and name <> 'd1_migrations'`;

interface TableShape {
  /** The columns' names, as a JSON array. */
  columns: string;
  first: number | null;
  last: number | null;
}

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Measures D1 and each of its tables, in three round trips that read a bounded number of rows. */
export async function measureDatabase({ DB }: Env): Promise<Pick<StorageUse, "bytes" | "limitBytes" | "tables">> {
  const { results, meta } = await retryQuery(() => DB.prepare(LIST_TABLES).all<{ name: string }>());
  const names = results.map(({ name }) => name);
  const shapes = await retryQuery(() => DB.batch<TableShape>(names.map((name) => shapeQuery(DB, name))));
  const samples = names.flatMap(
    (name, index) => shapes[index]?.results.map((shape) => sampleOf(DB, name, shape)) ?? [],
  );
  const sums = await retryQuery(() => DB.batch<{ rows: number; bytes: number }>(samples.map(({ query }) => query)));
  const tables = samples.map(({ name, scale }, index): TableSize => {
    const { rows = 0, bytes = 0 } = sums[index]?.results[0] ?? {};
    return { name, rows: Math.round(rows * scale), bytes: Math.round(bytes * scale), estimated: scale > 1 };
  });
  return { bytes: meta.size_after, limitBytes: D1_LIMIT_BYTES, tables: tables.sort((a, b) => b.bytes - a.bytes) };
}

function shapeQuery(db: D1Database, table: string): D1PreparedStatement {
  return db
    .prepare(
      `select (select json_group_array(name) from pragma_table_info(?)) as columns,
        (select min(rowid) from ${quote(table)}) as first, (select max(rowid) from ${quote(table)}) as last`,
    )
    .bind(table);
}

/** Builds the query that sums a table's sample. `scale` is how many row ids each sampled one stands for. */
function sampleOf(db: D1Database, name: string, shape: TableShape) {
  const first = shape.first ?? 0;
  const span = (shape.last ?? 0) - first + 1;
  const stride = Math.max(span / SAMPLE_RUNS, RUN_LENGTH);
  const starts = Array.from({ length: SAMPLE_RUNS }, (_, run) => first + Math.floor(run * stride));
  const columns: string[] = JSON.parse(shape.columns);
  // `octet_length` does not load the value that it measures.
  const bytes = columns.map((column) => `total(octet_length(sampled.${quote(column)}))`).join(" + ");
  const query = db
    .prepare(
      `select count(*) as "rows", ${bytes} as bytes from json_each(?) run cross join ${quote(name)} sampled
        where sampled.rowid between run.value and run.value + ${RUN_LENGTH - 1}`,
    )
    .bind(JSON.stringify(starts));
  return { name, query, scale: stride / RUN_LENGTH };
}
