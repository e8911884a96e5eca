import { type ObjectRef, type RowsWithObjects, STEP_LIMITS } from "../../workers/contract/backup/steps.ts";
import { CliError } from "../errors.ts";
import type { Frame } from "./file.ts";
import type { Session, TakeStep } from "./session.ts";

/** Stands for the time at which D1 was read, while it is going to be read again. */
const NOT_YET = Number.MAX_SAFE_INTEGER;
/** The most times that the end of a backup is put off because something was deleted just as it was being read. */
const MAX_ROUNDS = 10;

/**
 * Reads a running Madang as the frames of a backup. It copies every table, with the objects of its rows, and then what
 * has changed meanwhile. The session must have begun a backup at the position `start` of the log.
 */
export async function* copyMadang({ step, madang }: Session, start: number): AsyncGenerator<Frame> {
  const { migrations, tables, stores } = madang;
  yield { type: "start", createdAt: new Date().toISOString(), migrations, tables };
  for (const table of Object.keys(tables)) yield* copyTable(step, table);

  const end = yield* copyChanges(step, start);
  if (end.migrations.join() !== migrations.join()) {
    throw new CliError("Madang was upgraded during the backup. Run the command again.");
  }
  // These come after D1's last read, so that every client which D1 names has its tokens.
  const unowned = stores.filter(({ hasOwner }) => !hasOwner).map(({ name }) => ({ store: name, name: "" }));
  yield* copyObjects(step, unowned, end.readAt);
  yield { type: "end", sequences: end.sequences };
}

async function* copyTable(step: TakeStep, table: string): AsyncGenerator<Frame> {
  let after = Number.MIN_SAFE_INTEGER;
  for (;;) {
    const { objects, ...page } = await step("readRows", { table, after });
    const last = page.rows.at(-1);
    if (!last) return;
    yield { type: "rows", ...page };
    yield* copyObjects(step, objects, NOT_YET);
    [after] = last;
  }
}

/**
 * Copies the changed rows until it has D1 as it was at one moment, and then reads their objects again. An object is
 * emptied when its row is deleted. If that happened just after the moment, a later moment is taken.
 */
async function* copyChanges(step: TakeStep, start: number) {
  let changes = await step("readChanges", { after: start });
  for (let round = 1; ; round++) {
    const objectsByRow = new Map<string, ObjectRef[]>();
    for (;;) {
      for (const { objects, ...changed } of changes.tables) {
        yield { type: "rows" as const, ...changed };
        const rowids = [...changed.deleted, ...changed.rows.map(([rowid]) => rowid)];
        for (const rowid of rowids) objectsByRow.delete(rowKey(changed.table, rowid));
        const byRow = Map.groupBy(objects, ({ owner }) => rowKey(changed.table, owner?.rowid));
        for (const [row, ofRow] of byRow) objectsByRow.set(row, ofRow);
      }
      if (changes.isComplete) break;
      changes = await step("readChanges", { after: changes.position });
    }
    yield* copyObjects(step, [...objectsByRow.values()].flat(), changes.readAt);

    const later = await step("readChanges", { after: changes.position });
    if (round === MAX_ROUNDS || !later.tables.some((changed) => removesAny(changed, objectsByRow))) return changes;
    changes = later;
  }
}

const rowKey = (table: string, rowid?: number): string => `${table} ${rowid}`;

/** Whether the changes remove one of these objects. A rowid may be used again, so its row may now have another. */
function removesAny({ table, rows, deleted, objects }: RowsWithObjects, objectsByRow: Map<string, ObjectRef[]>) {
  const present = new Set(objects.map(({ name }) => name));
  return [...deleted, ...rows.map(([rowid]) => rowid)].some((rowid) =>
    objectsByRow.get(rowKey(table, rowid))?.some(({ name }) => !present.has(name)),
  );
}

async function* copyObjects(step: TakeStep, refs: ObjectRef[], tablesReadAt: number): AsyncGenerator<Frame> {
  for (const [store, ofStore] of Map.groupBy(refs, (ref) => ref.store)) {
    const queue = ofStore.map((ref): { ref: ObjectRef; cursor: string | null } => ({ ref, cursor: null }));
    while (queue.length > 0) {
      const objects = queue.slice(0, STEP_LIMITS.objects).map(({ ref, cursor }) => ({ name: ref.name, cursor }));
      const { pages } = await step("readObjects", { store, objects, tablesReadAt });
      const read = queue.splice(0, pages.length).map(({ ref }, index) => ({ ref, entries: [], ...pages[index] }));
      queue.unshift(...read.flatMap(({ ref, next }) => (next ? { ref, cursor: next } : [])));
      const filled = read.flatMap(({ ref, entries }) => (entries.length > 0 ? { ...ref, entries } : []));
      if (filled.length > 0) yield { type: "objects", objects: filled };
    }
  }
}
