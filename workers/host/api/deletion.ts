import { commitBatch, retryQuery } from "../../platform/storage/database.ts";
import { deleteDialoguesStatement, listSomeDialogueIds } from "../database/dialogues.ts";
import { deleteRecordsStatement } from "../database/records.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";

/**
 * Deletes dialogues, which the caller must have checked are the user's. The objects are emptied first, because nobody
 * could find an object again once its row is gone.
 */
export async function deleteDialogues(env: Env, userId: string, ids: string[]): Promise<void> {
  await Promise.all(ids.map((id) => withDialogueObject(env, id, (object) => object.empty())));
  await retryQuery(() =>
    commitBatch(env, [deleteRecordsStatement(env, ids), deleteDialoguesStatement(env, userId, ids)]),
  );
}

/**
 * Deletes all of a user's dialogues a page at a time, since an invocation may run only 1,000 D1 statements. After a
 * failure, calling it again finishes the job.
 */
export async function deleteAllDialogues(env: Env, userId: string): Promise<void> {
  for (;;) {
    const ids = await listSomeDialogueIds(env, userId);
    if (ids.length === 0) return;
    await deleteDialogues(env, userId, ids);
  }
}
