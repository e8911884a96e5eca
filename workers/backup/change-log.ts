import { quoteName } from "../contract/backup/sql.ts";
import { STEP_LIMITS, type StepOutput } from "../contract/backup/steps.ts";
import { retryQuery } from "../platform/storage/database.ts";
import { type SelectedRow, selectRows, sizeOfRow, toRowsWithObjects } from "./rows.ts";
import { readTables, SELECT_MIGRATIONS, type Table } from "./schema.ts";
import { deleteExpiredSessions } from "./sessions.ts";

// D1 has no transaction that outlasts a request, so a backup reads its pages at different moments. While one runs,
// triggers note the rowid of every row that is written. Reading those rows again, the last of them in one batch, brings
// the copy to what D1 held at the moment of that batch. The triggers name no column, so they obstruct no migration.

const TRIGGER_PREFIX = "backup_log_";

/** The rowids that each kind of write logs. An update moves a row if it changes a primary key that is an integer. */
const LOGGED_ROWIDS = { insert: ["new"], update: ["old", "new"], delete: ["old"] };

/** How many changes may be logged between measuring a page and reading it, and still be read with it. */
const LATE_CHANGES = 1000;

const SELECT_LOG_END = "select ifnull(max(position), 0) as position from backup_changes";

const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function createTriggers({ name }: Table): string[] {
  return Object.entries(LOGGED_ROWIDS).map(([write, rows]) => {
    const logged = rows.map((row) => `select ${quoteText(name)}, ${row}.rowid`).join(" union ");
    return `CREATE TRIGGER IF NOT EXISTS ${quoteName(`${TRIGGER_PREFIX}${write}_${name}`)} AFTER ${write} ON ${quoteName(name)}
      BEGIN insert into backup_changes (table_name, row_id) ${logged}; END`;
  });
}

/** Starts the log, unless another backup has, and returns the position after which it holds every change. */
export async function startLog(env: Env): Promise<number> {
  const statements = [...(await readTables(env)).flatMap(createTriggers), SELECT_LOG_END];
  const results = await retryQuery(() =>
    env.DB.batch<{ position: number }>(statements.map((statement) => env.DB.prepare(statement))),
  );
  return results.at(-1)?.results[0]?.position ?? 0;
}

/** Drops the triggers and empties the log, unless a backup is running. */
export async function stopLogIfUnused(env: Env): Promise<void> {
  const isNeeded = "exists (select 1 from backup_sessions where purpose = 'backup')";
  const triggers = await env.DB.prepare(
    `select name from sqlite_master where type = 'trigger' and name glob '${TRIGGER_PREFIX}*' and not ${isNeeded}`,
  ).raw<[string]>();
  if (triggers.length === 0) return;
  await env.DB.batch(
    [
      // A backup may have begun since the read above. Its session ends with the log, so that it cannot miss a change.
      "delete from backup_sessions where purpose = 'backup'",
      ...triggers.map(([name]) => `drop trigger if exists ${quoteName(name)}`),
      "delete from backup_changes",
    ].map((statement) => env.DB.prepare(statement)),
  );
}

/** Removes what a backup left behind when its command was killed. */
export async function endAbandonedBackups(env: Env): Promise<void> {
  await deleteExpiredSessions(env);
  await stopLogIfUnused(env);
}

/** Finds the position up to which the changed rows fill one step. It is beyond the log's end if they all fit. */
async function findPageEnd(env: Env, tables: Table[], after: number): Promise<number> {
  const sizes = tables.map(
    (table) => `when ${quoteText(table.name)} then
      (select ${sizeOfRow(table)} from ${quoteName(table.name)} where rowid = change.row_id)`,
  );
  const measure = env.DB.prepare(`
    select min(position) as first, ifnull(case table_name ${sizes.join(" ")} end, 0)
    from (select * from backup_changes where position > ? order by position limit ${STEP_LIMITS.rows}) change
    group by table_name, row_id order by first`).bind(after);
  let bytes = 0;
  for (const [position, size] of await retryQuery(() => measure.raw<[number, number]>())) {
    bytes += size;
    if (bytes >= STEP_LIMITS.bytes) return position;
  }
  const logEnd = (await retryQuery(() => env.DB.prepare(SELECT_LOG_END).first<number>("position"))) ?? 0;
  return Math.min(after + STEP_LIMITS.rows, logEnd + LATE_CHANGES);
}

/** Reads the present state of the rows that were written after a position of the log, in one batch. */
export async function readChanges(env: Env, after: number): Promise<StepOutput<"readChanges">> {
  const tables = await readTables(env);
  const pageEnd = await findPageEnd(env, tables, after);
  const changes = `backup_changes where position > ${after} and position <= ${pageEnd}`;
  const statements = [
    SELECT_LOG_END,
    SELECT_MIGRATIONS,
    "select name, seq from sqlite_sequence",
    `select distinct table_name, row_id from ${changes}`,
    ...tables.map((table) =>
      selectRows(table, `rowid in (select row_id from ${changes} and table_name = ${quoteText(table.name)})`),
    ),
  ].map((statement) => env.DB.prepare(statement));
  const readAt = Date.now();
  const results = await retryQuery(() => env.DB.batch<SelectedRow>(statements));
  const [[end] = [], migrations = [], sequences = [], logged = [], ...rowsByTable] = results.map(
    (each) => each.results,
  );

  const loggedByTable = Map.groupBy(logged, (change) => change.table_name);
  const logEnd = Number(end?.position);
  return {
    tables: tables.flatMap((table, index) => {
      const rows = rowsByTable[index] ?? [];
      const present = new Set(rows.map((row) => row["row:id"]));
      const rowids = loggedByTable.get(table.name)?.map((change) => Number(change.row_id));
      const deleted = rowids?.filter((rowid) => !present.has(rowid));
      return deleted ? toRowsWithObjects(table, rows, deleted) : [];
    }),
    position: Math.min(pageEnd, logEnd),
    readAt,
    isComplete: logEnd <= pageEnd,
    migrations: migrations.map(({ name }) => String(name)),
    sequences: Object.fromEntries(sequences.map(({ name, seq }) => [String(name), Number(seq)])),
  };
}
