import { commit, retrying } from "../platform/database.ts";
import { deleteDialoguesStatement, someDialogueIds } from "./dialogues.ts";
import { withObject } from "./object/stub.ts";
import { deleteRecordsStatement } from "./records.ts";

/** `ids` must be the user's. The objects go first: without its row, nobody could find one again. */
export async function deleteDialogues(env: Env, userId: string, ids: string[]): Promise<void> {
  await Promise.all(ids.map((id) => withObject(env, id, (object) => object.empty())));
  await retrying(() => commit(env, [deleteRecordsStatement(env, ids), deleteDialoguesStatement(env, userId, ids)]));
}

/** A page at a time, since an invocation has only 1,000 D1 statements. After a failure, calling it again finishes the job. */
export async function deleteAllDialogues(env: Env, userId: string): Promise<void> {
  for (;;) {
    const ids = await someDialogueIds(env, userId);
    if (ids.length === 0) return;
    await deleteDialogues(env, userId, ids);
  }
}
