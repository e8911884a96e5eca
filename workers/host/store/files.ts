import { decodeText } from "../../contract/chat/file-kinds.ts";
import type { Content } from "../../contract/chat/records.ts";
import { decodeBase64 } from "../../platform/bytes.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";

/** An image, an attachment, or a result too large for its record. */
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

export function fileIdOf(url: string): string {
  return url.slice(url.lastIndexOf("/") + 1);
}

/** The id of a share's own copy of a file. */
export function sharedFileId(shareId: string, fileId: string): string {
  return `${shareId}.${fileId}`;
}

/** A file that is gone, as after D1 alone was restored, is skipped. */
export function copyFilesForShare(store: JsonStore, shareId: string, fileIds: string[]): void {
  for (const fileId of fileIds) {
    const file = store.get(`file:${fileId}`);
    if (file) store.put(`file:${sharedFileId(shareId, fileId)}`, file);
  }
}

export function removeFilesOfShare(store: JsonStore, shareId: string): void {
  store.clear(`file:${sharedFileId(shareId, "")}`);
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

/** Gives files their URLs at once, and stores them only at `commit`, so that a refused turn leaves none behind. */
export function stageFiles(store: JsonStore, dialogueId: string): Pick<FileStore, "save"> & { commit(): void } {
  const staged = new Map<string, StoredFile>();
  return {
    save(file) {
      const id = crypto.randomUUID();
      staged.set(id, file);
      return fileUrl(dialogueId, id);
    },
    commit() {
      for (const [id, file] of staged) store.put(`file:${id}`, file);
    },
  };
}

/** Reads a file that a record names as text. */
export function textOfFile({ data }: StoredFile): string {
  return decodeText(decodeBase64(data)) ?? "";
}

export interface NamedFile {
  url: string;
  /** Whether the file is text: an attachment's, or a whole tool result in JSON. */
  isText: boolean;
}

/** Lists the files that records name. Only Madang writes the links of a truncated result, so no server can add one. */
export function filesNamedIn(content: Content[]): NamedFile[] {
  return content.flatMap((part): NamedFile[] => {
    if (part.type === "image") return [{ url: part.url, isText: false }];
    if (part.type === "prompt") return filesNamedIn(part.messages.map((message) => message.content));
    if (part.type === "attachment") {
      const urls = new Set([part.url, part.text?.url ?? part.url]);
      return Array.from(urls, (url) => ({ url, isText: url === part.text?.url }));
    }
    if (part.type !== "tool_result" || !part.url) return [];
    const links = part.content.filter((block) => block.type === "resource_link");
    return [{ url: part.url, isText: true }, ...links.map(({ uri }) => ({ url: uri, isText: false }))];
  });
}
