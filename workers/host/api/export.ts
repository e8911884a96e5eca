import type { Dialogue } from "../../contract/chat/dialogues.ts";
import { type Chunk, streamJsonArray } from "../../platform/download.ts";
import { truncate } from "../../platform/text.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";
import { fileIdOf, filesNamedIn, type NamedFile, type StoredFile, textOfFile } from "../store/files.ts";
import { type DialogueWithRecords, iterateDialoguesWithRecords, iterateRecords, readAllEndings } from "./live-reads.ts";

/** At three bytes a character, a name of this length is within every file system's 255 bytes. */
const FILE_NAME_CHARACTERS = 80;

/** Returns undefined for a file that is gone, as after D1 alone was restored from a backup. */
export type FileReader = (url: string) => Promise<StoredFile | undefined>;

/** Names an export after its dialogue's title, without the characters that a file system refuses or a reader cannot see. */
export function fileNameOf({ id, title }: Dialogue): string {
  const words = (title ?? "").replace(/[\p{C}\s\\/:*?"<>|]+/gu, " ");
  return truncate(words, FILE_NAME_CHARACTERS).replace(/^[ .]+|[ .…]+$/g, "") || `dialogue-${id}`;
}

/** Yields the JSON text of `{dialogue, records, files, turns}` in chunks. */
export async function* dialogueAsJson(env: Env, userId: string, dialogue: Dialogue): AsyncGenerator<Chunk> {
  yield "{";
  yield* jsonFields(env, { dialogue, records: iterateRecords(env, { userId, dialogueId: dialogue.id }) });
  yield `,"turns":${JSON.stringify(await readAllEndings(env, dialogue.id))}}`;
}

/** Yields, in chunks, a JSON array of all of a user's dialogues with their records and files. */
export function dialoguesAsJson(env: Env, userId: string): AsyncGenerator<Chunk> {
  return streamJsonArray(iterateDialoguesWithRecords(env, userId), async function* (dialogue) {
    yield "{";
    yield* jsonFields(env, dialogue);
    yield "}";
  });
}

async function* jsonFields(env: Env, { dialogue, records }: DialogueWithRecords): AsyncGenerator<Chunk> {
  const named: NamedFile[] = [];
  yield `"dialogue":${JSON.stringify(dialogue)},"records":`;
  yield* streamJsonArray(records, (record) => {
    named.push(...filesNamedIn(record.content));
    return [JSON.stringify(record)];
  });
  yield `,"files":`;
  yield* streamJsonArray(iterateFiles(fileReader(env, dialogue.id), named), (json) => [json]);
}

/** Yields the JSON of one file at a time. */
async function* iterateFiles(read: FileReader, named: NamedFile[]): AsyncGenerator<Chunk> {
  for (const each of named) {
    const json = await read(each.url).then((file) => file && toUtf8(fileAsJson(each, file)));
    if (json) yield json;
  }
}

/** Gives a whole result or an attachment's text as `text`, and any other file as `data` in base64. */
function fileAsJson({ url, isText }: NamedFile, file: StoredFile): string {
  return JSON.stringify(isText ? { url, mimeType: file.mimeType, text: textOfFile(file) } : { url, ...file });
}

/**
 * A waiting generator keeps every value that it has seen. So a file is turned into bytes in a callback, and the
 * generator never sees the several texts of megabytes that this takes.
 */
export function toUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export function fileReader(env: Env, dialogueId: string): FileReader {
  return (url) => withDialogueObject(env, dialogueId, (object) => object.file(dialogueId, fileIdOf(url)));
}
