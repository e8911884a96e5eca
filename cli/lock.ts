import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

/**
 * This set keeps the connections alive. A lock that is never released would otherwise end when its connection is
 * garbage-collected.
 */
const held = new Set<DatabaseSync>();

/**
 * Takes an inter-process lock and returns the function that releases it, or null if another process has it. SQLite uses
 * the operating system's file lock, which ends with its process however that dies, so it is never stale.
 */
export function tryLock(path: string): (() => void) | null {
  const file = new DatabaseSync(path);
  try {
    file.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    file.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return null;
    throw error;
  }
  held.add(file);
  return () => {
    held.delete(file);
    file.close();
  };
}
