import { z } from "zod";
import type { Dialogue, TurnEnding } from "../../contract/chat/dialogues.ts";
import type { DialogueRecord } from "../../contract/chat/records.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { logFailure } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { findSettledDialogues } from "../../quotas/objects.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import { iterateDialogues } from "../database/dialogues.ts";
import { measureDialogues, readDrainedPage, readDrainedRecords, toApiRecord } from "../database/records.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";

// D1 lags behind a dialogue's object, briefly or for the length of an outage. These reads merge the two.

/** About how many bytes of records a page or an export holds in memory at once. */
const PAGE_BYTES = 4 * 2 ** 20;

const EMPTY_OUTBOX = { records: [], removedTurns: [], isFull: false };

export interface DialogueWithRecords {
  dialogue: Dialogue;
  records: AsyncIterable<DialogueRecord> | DialogueRecord[];
}

export async function withLiveStatus(env: Env, dialogue: Dialogue): Promise<Dialogue> {
  return { ...dialogue, status: await withDialogueObject(env, dialogue.id, (object) => object.status()) };
}

/** Updates the status of the dialogues that are not idle. One whose object fails keeps the status that D1 has. */
export function withLiveStatuses(env: Env, dialogues: Dialogue[]): Promise<Dialogue[]> {
  const updated = dialogues.map(async (dialogue) => {
    try {
      return dialogue.status === "idle" ? dialogue : await withLiveStatus(env, dialogue);
    } catch (error) {
      logFailure("A dialogue is listed with its stored status, because its object failed", error);
      return dialogue;
    }
  });
  return Promise.all(updated);
}

/**
 * Reads a page of records from the object's outbox and then from D1. In that order, a record that drains meanwhile is
 * read twice and kept once, instead of being missed. A page of large records ends early.
 */
export async function readRecordPage(
  env: Env,
  key: DialogueKey,
  query: PageQuery,
  isSettled = false,
): Promise<Page<DialogueRecord>> {
  const range = { after: readCursor(query, z.number().int().min(0)) ?? 0, limit: query.limit + 1 };
  const outbox = isSettled
    ? EMPTY_OUTBOX
    : await withDialogueObject(env, key.dialogueId, (object) => object.undrained({ ...range, characters: PAGE_BYTES }));
  const drained = await readDrainedPage(env, key, { ...range, bytes: PAGE_BYTES, removedTurns: outbox.removedTurns });
  const newest = drained.records.at(-1)?.position ?? range.after;
  const undrained = drained.isFull ? [] : outbox.records.filter(({ position }) => position > newest);
  const merged = [...drained.records, ...undrained];
  // A read that stopped for its size may have left records out. Its last one then opens the next page.
  const isFull = drained.isFull || outbox.isFull;
  const limit = isFull ? Math.min(query.limit, Math.max(1, merged.length - 1)) : query.limit;
  const page = toPage(merged, { limit }, ({ position }) => position);
  return { ...page, items: page.items.map(toApiRecord) };
}

/** Whether a record that had reached D1 has since been removed with its turn. No other record gets its position. */
export async function wasReplaced(env: Env, key: DialogueKey, position: number): Promise<boolean> {
  const range = { after: position - 1, limit: 1 };
  const { removedTurns } = await withDialogueObject(env, key.dialogueId, (object) => object.undrained(range));
  const { records } = await readDrainedPage(env, key, { ...range, bytes: 0, removedTurns });
  return records[0]?.position !== position;
}

/** Yields all of a dialogue's records, holding one page in memory at a time. */
export async function* iterateRecords(env: Env, key: DialogueKey, isSettled = false): AsyncGenerator<DialogueRecord> {
  let cursor: string | undefined;
  do {
    const page = await readRecordPage(env, key, { cursor, limit: LIMITS.pageItems }, isSettled);
    yield* page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

/** Reads how each of a dialogue's turns ended. */
export async function readAllEndings(env: Env, dialogueId: string): Promise<TurnEnding[]> {
  const all = { limit: Number.MAX_SAFE_INTEGER };
  return unwrapRpcResult(await withDialogueObject(env, dialogueId, (object) => object.endings(all))).items;
}

/**
 * Yields all of a user's dialogues with their records, oldest first. They are read in groups, since an invocation may
 * run only 1,000 D1 statements.
 */
export async function* iterateDialoguesWithRecords(env: Env, userId: string): AsyncGenerator<DialogueWithRecords> {
  const sizes = await measureDialogues(env, userId);
  let group: Dialogue[] = [];
  let remainingBytes = PAGE_BYTES;
  for await (const dialogue of iterateDialogues(env, userId)) {
    const size = sizes.get(dialogue.id) ?? 0;
    if (size > remainingBytes || group.length === LIMITS.pageItems) {
      yield* await readGroup(env, userId, group);
      [group, remainingBytes] = [[], PAGE_BYTES];
    }
    group.push(dialogue);
    remainingBytes -= size;
  }
  yield* await readGroup(env, userId, group);
}

/**
 * Reads the records of a group of dialogues. One query serves all that are fully drained. The others are paged, and so
 * is a dialogue that is alone in its group, since it may be of any size. The object of a settled dialogue is not woken.
 */
async function readGroup(env: Env, userId: string, group: Dialogue[]): Promise<DialogueWithRecords[]> {
  const settled = await findSettledDialogues(
    env,
    group.map(({ id }) => id),
  );
  const candidates = group.length > 1 ? group : [];
  const drained = await Promise.all(candidates.map(({ id }) => settled.has(id) || hasDrained(env, id)));
  const recordsById = await readDrainedRecords(
    env,
    userId,
    candidates.filter((_dialogue, at) => drained[at]).map(({ id }) => id),
  );
  return group.map((dialogue) => ({
    dialogue,
    records:
      recordsById.get(dialogue.id) ??
      iterateRecords(env, { userId, dialogueId: dialogue.id }, settled.has(dialogue.id)),
  }));
}

async function hasDrained(env: Env, dialogueId: string): Promise<boolean> {
  const undrained = await withDialogueObject(env, dialogueId, (object) => object.undrained({ after: 0, limit: 1 }));
  return undrained.records.length + undrained.removedTurns.length === 0;
}
