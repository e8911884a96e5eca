import { z } from "zod";
import type { Page, PageQuery } from "../contract/common.ts";
import type { Dialogue } from "../contract/dialogues.ts";
import { LIMITS } from "../contract/limits.ts";
import type { DialogueRecord } from "../contract/records.ts";
import { readCursor, toPage } from "../platform/pages.ts";
import { everyDialogue } from "./dialogues.ts";
import type { DialogueKey } from "./key.ts";
import { withObject } from "./object/stub.ts";
import { measureDialogues, readDrained, readRecords, toRecord } from "./records.ts";

// D1 trails a dialogue's object, by moments or by an outage. These reads merge the two.

/** How much of an account's records is in memory at once. */
const GROUP_BYTES = 4 * 2 ** 20;

export interface WholeDialogue {
  dialogue: Dialogue;
  records: AsyncIterable<DialogueRecord> | DialogueRecord[];
}

export async function withLiveStatus(env: Env, dialogue: Dialogue): Promise<Dialogue> {
  return { ...dialogue, status: await withObject(env, dialogue.id, (object) => object.status()) };
}

export async function pageRecords(env: Env, key: DialogueKey, query: PageQuery): Promise<Page<DialogueRecord>> {
  const range = { after: readCursor(query, z.number().int().min(0)) ?? 0, limit: query.limit + 1 };
  const undrained = await withObject(env, key.dialogueId, (object) => object.undrained(range));
  const page = toPage(await readRecords(env, key, { ...range, undrained }), query, (record) => record.position);
  return { ...page, items: page.items.map(toRecord) };
}

/** Holds one page at a time. */
export async function* everyRecord(env: Env, key: DialogueKey): AsyncGenerator<DialogueRecord> {
  let cursor: string | undefined;
  do {
    const page = await pageRecords(env, key, { cursor, limit: LIMITS.pageItems });
    yield* page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}

/** All of a user's dialogues, oldest first. They are read in groups, since an invocation has only 1,000 D1 statements. */
export async function* everyWholeDialogue(env: Env, userId: string): AsyncGenerator<WholeDialogue> {
  const sizes = await measureDialogues(env, userId);
  let group: Dialogue[] = [];
  let room = GROUP_BYTES;
  for await (const dialogue of everyDialogue(env, userId)) {
    const size = sizes.get(dialogue.id) ?? 0;
    if (size > room || group.length === LIMITS.pageItems) {
      yield* await readGroup(env, userId, group);
      [group, room] = [[], GROUP_BYTES];
    }
    group.push(dialogue);
    room -= size;
  }
  yield* await readGroup(env, userId, group);
}

/** One query serves those that D1 has whole. The others are paged, as is one that is alone and may be of any size. */
async function readGroup(env: Env, userId: string, group: Dialogue[]): Promise<WholeDialogue[]> {
  const candidates = group.length > 1 ? group.map(({ id }) => id) : [];
  const drained = await Promise.all(candidates.map((id) => hasDrained(env, id)));
  const whole = await readDrained(
    env,
    userId,
    candidates.filter((_id, at) => drained[at]),
  );
  return group.map((dialogue) => ({
    dialogue,
    records: whole.get(dialogue.id) ?? everyRecord(env, { userId, dialogueId: dialogue.id }),
  }));
}

async function hasDrained(env: Env, dialogueId: string): Promise<boolean> {
  const undrained = await withObject(env, dialogueId, (object) => object.undrained({ after: 0, limit: 1 }));
  return undrained.records.length + undrained.removedTurns.length === 0;
}
