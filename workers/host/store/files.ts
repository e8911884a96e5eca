import type { JsonStore } from "../../platform/storage/json-store.ts";

/** An image, or a result too large for its record. */
export interface StoredFile {
  mimeType: string;
  /** The content in base64. */
  data: string;
}

export interface FileStore {
  /** Stores a file and returns its URL. */
  save(file: StoredFile): string;
  /** Returns undefined for any URL that `save` did not return. */
  load(url: string): StoredFile | undefined;
}

export function fileUrl(dialogueId: string, fileId: string): string {
  return `/api/v1/dialogues/${dialogueId}/files/${fileId}`;
}

export function openFiles(store: JsonStore, dialogueId: string): FileStore {
  const base = fileUrl(dialogueId, "");
  return {
    save(file) {
      const id = crypto.randomUUID();
      store.put(`file:${id}`, file);
      return base + id;
    },
    load: (url) => (url.startsWith(base) ? store.get(`file:${url.slice(base.length)}`) : undefined),
  };
}
