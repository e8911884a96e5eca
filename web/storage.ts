import { clear, del, get, set } from "idb-keyval";

/**
 * Reads from `localStorage`. Storage can be full or blocked, and the app keeps only conveniences there, so no function
 * in this file throws.
 */
export function readStored(key: string): string | null {
  try {
    return localStorage.getItem(`madang.${key}`);
  } catch {
    return null;
  }
}

/** Writes to `localStorage`. An empty value removes the key. */
export function writeStored(key: string, value: string): void {
  try {
    if (value) localStorage.setItem(`madang.${key}`, value);
    else localStorage.removeItem(`madang.${key}`);
  } catch {}
}

/** Reads a list from IndexedDB, which holds what is too large for `localStorage`. */
export async function readStoredList<Item>(key: string): Promise<Item[]> {
  try {
    return (await get<Item[]>(`madang.${key}`)) ?? [];
  } catch {
    return [];
  }
}

/** Writes a list to IndexedDB. An empty list removes the key. */
export async function writeStoredList(key: string, items: unknown[]): Promise<void> {
  try {
    await (items.length > 0 ? set(`madang.${key}`, items) : del(`madang.${key}`));
  } catch {}
}

/** Clears all storage except one key, so that the browser's next user finds nothing private, such as unsent text. */
export async function clearStorageExcept(keptKey: string): Promise<void> {
  const value = readStored(keptKey);
  try {
    localStorage.clear();
  } catch {}
  writeStored(keptKey, value ?? "");
  try {
    await clear();
  } catch {}
}
