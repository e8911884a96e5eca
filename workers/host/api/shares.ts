import { requireAccess } from "../../access/access.ts";
import type { Principal, UserPrincipal } from "../../access/principal.ts";
import type { DialogueRecord } from "../../contract/chat/records.ts";
import { toSharedRecord, toSharedResult } from "../../contract/chat/shared-content.ts";
import type { NewShare, Share } from "../../contract/chat/shares.ts";
import { parseJson } from "../../contract/json.ts";
import { decodeBase64 } from "../../platform/bytes.ts";
import { type Chunk, streamJsonArray } from "../../platform/download.ts";
import { apiError } from "../../platform/errors.ts";
import { requireStorageRoom } from "../../quotas/room.ts";
import { markObjectChanged } from "../database/dialogues.ts";
import {
  deleteShareRow,
  findShare,
  insertShare,
  iterateShareRecords,
  type PlacedRecord,
  readShareRecords,
  type StoredShare,
  toApiShare,
} from "../database/shares.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";
import { fileIdOf, filesNamedIn, sharedFileId, textOfFile } from "../store/files.ts";
import { wasReplaced } from "./live-reads.ts";

/** Shares a dialogue, which the caller must have checked is the user's. */
export async function createShare(
  env: Env,
  owner: UserPrincipal,
  dialogueId: string,
  fields: NewShare,
): Promise<Share> {
  const isDrained = await withDialogueObject(env, dialogueId, (object) => object.drain());
  if (!isDrained) throw apiError("changed_before_sharing");
  const share = await insertShare(env, owner, dialogueId, fields);
  try {
    await copyFilesOfLastTurn(env, share);
  } catch (error) {
    await revokeShare(env, owner, share.id);
    throw error;
  }
  return toApiShare(env, share);
}

/** A retry or an edit of the last turn removes its files, so a share has its own copies of them. */
async function copyFilesOfLastTurn(env: Env, share: StoredShare): Promise<void> {
  let hasFiles = false;
  for await (const { content } of iterateShareRecords(env, share, share.copiedFrom)) {
    const fileIds = filesNamedIn(content).map(({ url }) => fileIdOf(url));
    if (fileIds.length === 0) continue;
    await withDialogueObject(env, share.dialogueId, (object) => object.copyFilesForShare(share.id, fileIds));
    await markObjectChanged(env, share.dialogueId);
    await requireStorageRoom(env, share.userId);
    hasFiles = true;
  }
  // The turn may have been replaced after its records were copied, and before its files were.
  if (hasFiles && (await wasReplaced(env, share, share.copiedFrom))) throw apiError("changed_before_sharing");
}

export async function revokeShare(env: Env, owner: UserPrincipal, id: string): Promise<void> {
  const { dialogueId } = await deleteShareRow(env, owner, id);
  await withDialogueObject(env, dialogueId, (object) => object.removeFilesOfShare(id));
}

export async function openShare(env: Env, reader: Principal, id: string): Promise<StoredShare> {
  const share = await findShare(env, id);
  requireAccess(reader, "share.read", { open: share.access === "public" });
  return share;
}

/** Yields the JSON text of a `Snapshot` in chunks. */
export async function* snapshotAsJson(env: Env, share: StoredShare): AsyncGenerator<Chunk> {
  yield `{"title":${JSON.stringify(share.title)},"createdAt":${JSON.stringify(share.createdAt)},"records":`;
  yield* streamJsonArray(iterateShareRecords(env, share), (record) => [JSON.stringify(withShareUrls(share, record))]);
  yield "}";
}

/** A reader names a file by its record's position and its place in that record, and so can name no other. */
function withShareUrls(share: StoredShare, record: PlacedRecord): DialogueRecord {
  const urls = filesNamedIn(record.content).map(({ url }) => url);
  return toSharedRecord(record, (url) => `/api/v1/shares/${share.id}/files/${record.position}-${urls.indexOf(url)}`);
}

export async function readSharedFile(
  env: Env,
  share: StoredShare,
  name: string,
): Promise<{ mimeType: string; body: BodyInit }> {
  const [, position, index] = /^(\d{1,15})-(\d{1,6})$/.exec(name) ?? [];
  const [record] = position ? await readShareRecords(env, share, Number(position)) : [];
  const named = record && filesNamedIn(record.content)[Number(index)];
  if (!named) throw apiError("file_not_found");
  const ownId = fileIdOf(named.url);
  const fileId = record.position < share.copiedFrom ? ownId : sharedFileId(share.id, ownId);
  const file = await withDialogueObject(env, share.dialogueId, (object) => object.file(share.dialogueId, fileId));
  if (!file) throw apiError("file_not_found");
  const isWholeResult = record.role === "tool" && named.isText;
  const body = isWholeResult ? JSON.stringify(toSharedResult(parseJson(textOfFile(file)))) : decodeBase64(file.data);
  return { mimeType: file.mimeType, body };
}
