import { logFailure } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { commitBatch, retryQuery } from "../../platform/storage/database.ts";
import { DAY_MS } from "../../platform/time.ts";
import { deleteDialoguesStatement, listSomeDialogueIds, listUnusedDialogues } from "../database/dialogues.ts";
import { deleteRecordsStatement } from "../database/records.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";

/**
 * These limits keep one run of `expireDialogues` within its share of an invocation. A step deletes up to a page of one user's dialogues, in a
 * few D1 statements and a subrequest for each dialogue.
 */
const MAX_STEPS = 50;
const MAX_DIALOGUES = 1000;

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

/** Deletes the dialogues that have had no turn for DIALOGUE_DAYS, oldest first. The next run goes on with the rest. */
export async function expireDialogues(env: Env): Promise<void> {
  const { DIALOGUE_DAYS } = settingsOf(env);
  if (DIALOGUE_DAYS === undefined) return;
  const cutoff = new Date(Date.now() - DIALOGUE_DAYS * DAY_MS);
  // A dialogue that cannot be deleted now is passed over, so that it does not hold up all the newer ones.
  const tried: string[] = [];
  for (let step = 0; step < MAX_STEPS && tried.length < MAX_DIALOGUES; step++) {
    const unused = await listUnusedDialogues(env, cutoff, tried);
    if (!unused) return;
    tried.push(...unused.ids);
    await deleteDialogues(env, unused.userId, unused.ids).catch((error: unknown) =>
      logFailure("Old dialogues could not be deleted and will be tried again", error),
    );
  }
}
