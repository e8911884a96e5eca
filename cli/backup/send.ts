import { type Cell, STEP_LIMITS } from "../../workers/contract/backup/steps.ts";
import { formatShare, type Progress } from "./progress.ts";
import type { Session } from "./session.ts";
import type { StagedBackup, StagedEntry } from "./staging.ts";

/** Replaces all that a Madang holds with a staged backup. The session must have begun a restore. */
export async function sendBackup({ step, madang }: Session, staged: StagedBackup, progress: Progress): Promise<void> {
  const tables = staged.tablesInOrder();
  progress.begin("Clearing samples and unfinished restores");
  for (const table of [null, ...tables.toReversed()]) {
    let isEmpty = false;
    while (!isEmpty) ({ isEmpty } = await step("clear", { table }));
  }

  progress.begin("Restoring the database");
  const countRows = counter(
    progress,
    tables.reduce((sum, table) => sum + staged.countRows(table), 0),
  );
  for (const table of tables) {
    const columns = madang.tables[table] ?? [];
    const maxRows = Math.floor(STEP_LIMITS.values / columns.length);
    for (const rows of inSteps(staged.rowsOf(table, columns), sizeOfCells, (taken) => taken.length >= maxRows)) {
      await step("writeRows", { table, columns, rows });
      countRows(rows.length);
    }
  }

  progress.begin("Restoring credentials, files and reports");
  const countEntries = counter(progress, staged.countEntries());
  const isFull = (taken: StagedEntry[]): boolean => taken.length >= STEP_LIMITS.objects;
  for (const store of staged.stores()) {
    for (const entries of inSteps(
      staged.entriesOf(store),
      ({ entry }) => sizeOfCells([entry.key, entry.value]),
      isFull,
    )) {
      const byName = Map.groupBy(entries, ({ name }) => name);
      const objects = Array.from(byName, ([name, own]) => ({ name, entries: own.map(({ entry }) => entry) }));
      await step("writeObjects", { store, objects });
      countEntries(entries.length);
    }
  }
  await step("endRestore", { sequences: staged.sequences() });
}

function sizeOfCells(cells: Cell[]): number {
  return cells.reduce<number>((sum, cell) => sum + Buffer.byteLength(String(cell)), 0);
}

/** Groups items so that each group fits one step. An item that is larger than a step goes alone. */
function* inSteps<Item>(
  items: Iterable<Item>,
  sizeOf: (item: Item) => number,
  isFull: (taken: Item[]) => boolean,
): Iterable<Item[]> {
  let taken: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (taken.length > 0 && (isFull(taken) || bytes + size > STEP_LIMITS.bytes)) {
      yield taken;
      [taken, bytes] = [[], 0];
    }
    taken.push(item);
    bytes += size;
  }
  if (taken.length > 0) yield taken;
}

function counter(progress: Progress, total: number): (more: number) => void {
  let done = 0;
  return (more) => {
    done += more;
    progress.update(formatShare(done, total));
  };
}
