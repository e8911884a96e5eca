import type { StoreEntry, StorePage } from "../../contract/backup/steps.ts";

/**
 * How a backup carries a store other than D1. A store is a set of named objects, each with entries. The entries are a
 * stored format: `write` must go on taking all that any release's `read` gave.
 */
export interface BackedUpStore {
  /**
   * The D1 table that has a row for each object, and the SQL for the object's name in that row, which is null if the row
   * has no object. A store without an owner has one object, whose name is empty.
   */
  owner?: { table: string; name: string };
  /** Reads one page of an object, of about `PAGE_CHARACTERS`. */
  read(env: Env, name: string, position: ReadPosition): Promise<StorePage>;
  /** Adds entries to an object, once D1 has been restored. They come in any order, and may come twice. */
  write(env: Env, name: string, entries: StoreEntry[]): Promise<void>;
  /** Removes what an unfinished restore wrote. It must tell nobody outside Madang. */
  clear(env: Env, name: string): Promise<void>;
}

export interface ReadPosition {
  /** The `next` of the page before, or null for the first page. */
  cursor: string | null;
  /** When the backup last read D1, in milliseconds. What has changed since then may be missing from its copy. */
  tablesReadAt: number;
}

export const PAGE_CHARACTERS = 1_000_000;

/** Takes entries until they fill a page. The last one's key is then the cursor of the next page. */
export function takePage(entries: Iterable<StoreEntry>): StorePage {
  const taken: StoreEntry[] = [];
  let size = 0;
  for (const entry of entries) {
    taken.push(entry);
    size += characterCountOf([entry]);
    if (size >= PAGE_CHARACTERS) return { entries: taken, next: entry.key };
  }
  return { entries: taken, next: null };
}

export function characterCountOf(entries: StoreEntry[]): number {
  return entries.reduce((sum, { key, value }) => sum + key.length + String(value).length, 0);
}
