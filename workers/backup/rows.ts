import { placeholders, quoteName, quoteNames } from "../contract/backup/sql.ts";
import { type Cell, type ObjectRef, type Row, type RowsWithObjects, STEP_LIMITS } from "../contract/backup/steps.ts";
import { retryQuery } from "../platform/storage/database.ts";
import { STORES } from "./coverage.ts";
import type { Table } from "./schema.ts";

/** D1's limit on the parameters of one statement. */
const MAX_PARAMETERS = 100;
/** What a value takes in memory and in JSON besides its own bytes. */
const CELL_OVERHEAD_BYTES = 8;

/** A row as `selectRows` gives it. Its other keys are the table's columns, and `object:<store>` for each store. */
export type SelectedRow = Record<string, Cell> & { "row:id": number };

export function storesOwnedBy(table: Table): { store: string; name: string }[] {
  return Object.entries(STORES).flatMap(([store, { owner }]) =>
    owner?.table === table.name ? { store, name: owner.name } : [],
  );
}

/** The SQL for the approximate size of a row. `octet_length` does not load what it measures. */
export function sizeOfRow({ name, columns }: Table): string {
  const sizes = columns.map((column) => `ifnull(octet_length(${quoteName(name)}.${quoteName(column)}), 0)`);
  return [...sizes, columns.length * CELL_OVERHEAD_BYTES].join(" + ");
}

export function selectRows(table: Table, where: string): string {
  const objects = storesOwnedBy(table).map(({ store, name }) => `, ${name} as "object:${store}"`);
  return `select rowid as "row:id", ${quoteNames(table.columns)} ${objects.join("")}
    from ${quoteName(table.name)} where ${where} order by rowid`;
}

export function toRowsWithObjects(table: Table, selected: SelectedRow[], deleted: number[] = []): RowsWithObjects {
  const rows = selected.map((row): Row => [row["row:id"], ...table.columns.map((column) => row[column] ?? null)]);
  const objects = storesOwnedBy(table).flatMap(({ store }) =>
    selected.flatMap((row): ObjectRef[] => {
      const name = row[`object:${store}`];
      return typeof name === "string" ? [{ store, name, owner: { table: table.name, rowid: row["row:id"] } }] : [];
    }),
  );
  return { table: table.name, rows, deleted, objects };
}

/** The condition for the rows after the rowid `?1` that fill one step. It looks at no row beyond them. */
function isInPage(table: Table, maxRows: number): string {
  const name = quoteName(table.name);
  return `rowid > ?1 and rowid <= (
    with recursive page(last, bytes, count) as (
      select ?1, 0, 0
      union all
      select ${name}.rowid, page.bytes + ${sizeOfRow(table)}, page.count + 1 from page
      join ${name} on ${name}.rowid = (select min(rowid) from ${name} later where later.rowid > page.last)
      where page.bytes < ${STEP_LIMITS.bytes} and page.count < ${maxRows}
    ) select max(last) from page)`;
}

export async function readRows(
  env: Env,
  table: Table,
  after: number,
  maxRows: number = STEP_LIMITS.rows,
): Promise<RowsWithObjects> {
  const select = env.DB.prepare(selectRows(table, isInPage(table, maxRows))).bind(after);
  return toRowsWithObjects(table, (await retryQuery(() => select.all<SelectedRow>())).results);
}

export async function deleteRowsUpTo(env: Env, table: Table, rowid: number): Promise<void> {
  const deletion = env.DB.prepare(`delete from ${quoteName(table.name)} where rowid <= ?`).bind(rowid);
  await retryQuery(() => deletion.run());
}

/** Inserts rows in one batch. A row that is there already is skipped, so the batch can be sent again. */
export async function insertRows(env: Env, { name, columns }: Table, rows: Cell[][]): Promise<void> {
  const rowsPerStatement = Math.floor(MAX_PARAMETERS / columns.length);
  const statements: D1PreparedStatement[] = [];
  for (let start = 0; start < rows.length; start += rowsPerStatement) {
    const some = rows.slice(start, start + rowsPerStatement);
    const values = some.map(() => `(${placeholders(columns.length)})`).join(", ");
    const insert = `insert into ${quoteName(name)} (${quoteNames(columns)}) values ${values} on conflict do nothing`;
    statements.push(env.DB.prepare(insert).bind(...some.flat()));
  }
  if (statements.length > 0) await retryQuery(() => env.DB.batch(statements));
}
