import { z } from "zod";
import type { Page, PageQuery } from "../contract/common.ts";
import type { Dialogue } from "../contract/dialogues.ts";
import { LIMITS } from "../contract/limits.ts";
import type { DialogueRecord } from "../contract/records.ts";
import { readCursor, toPage } from "../platform/pages.ts";
import type { DialogueKey } from "./key.ts";
import { withObject } from "./object/stub.ts";
import { readRecords, toRecord } from "./records.ts";

// D1 trails a dialogue's object, by moments or by an outage. These reads merge the two.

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
