import { clear, del, get, set } from "idb-keyval";

/** `sessionStorage` belongs to one tab, and ends with it. */
type StorageArea = "localStorage" | "sessionStorage";

/**
 * Reads a text. Storage can be full or blocked, and the app keeps only conveniences there, so no function
 * in this file throws.
 */
export function readStored(key: string, area: StorageArea = "localStorage"): string | null {
  try {
    return window[area].getItem(`madang.${key}`);
  } catch {
    return null;
  }
}

/** Writes a text. An empty value removes the key. */
export function writeStored(key: string, value: string, area: StorageArea = "localStorage"): void {
  try {
    if (value) window[area].setItem(`madang.${key}`, value);
    else window[area].removeItem(`madang.${key}`);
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
    sessionStorage.clear();
  } catch {}
  writeStored(keptKey, value ?? "");
  try {
    await clear();
  } catch {}
}
