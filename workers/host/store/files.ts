import type { Content } from "../../contract/records.ts";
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
  remove(url: string): void;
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
    remove: (url) => store.delete(`file:${url.slice(base.length)}`),
  };
}

export interface NamedFile {
  url: string;
  /** Whether the file is a whole tool result in JSON, and not an image or a sound. */
  isResult: boolean;
}

/** Lists the files that records name. Only Madang writes the links of a truncated result, so no server can add one. */
export function filesNamedIn(content: Content[]): NamedFile[] {
  return content.flatMap((part) => {
    if (part.type === "image") return { url: part.url, isResult: false };
    if (part.type !== "tool_result" || !part.url) return [];
    const links = part.content.filter((block) => block.type === "resource_link");
    return [{ url: part.url, isResult: true }, ...links.map(({ uri }) => ({ url: uri, isResult: false }))];
  });
}
