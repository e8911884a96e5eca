import type { Shelf } from "../../platform/shelf.ts";

/** An image, or a result too large for its record. */
export interface StoredFile {
  mimeType: string;
  /** Base64. */
  data: string;
}

export interface Files {
  /** Returns the file's URL. */
  save(file: StoredFile): string;
  /** Undefined for any URL that `save` did not return. */
  load(url: string): StoredFile | undefined;
}

export function fileUrl(dialogueId: string, fileId: string): string {
  return `/api/v1/dialogues/${dialogueId}/files/${fileId}`;
}

export function openFiles(shelf: Shelf, dialogueId: string): Files {
  const base = fileUrl(dialogueId, "");
  return {
    save(file) {
      const id = crypto.randomUUID();
      shelf.put(`file:${id}`, file);
      return base + id;
    },
    load: (url) => (url.startsWith(base) ? shelf.get(`file:${url.slice(base.length)}`) : undefined),
  };
}
