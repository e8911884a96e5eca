import pMap from "p-map";
import { LIMITS } from "../contract/limits.ts";
import type { QuotaUse } from "../contract/storage.ts";
import { withTester } from "../evals/runs.ts";
import { findDialogues } from "../host/database/dialogues.ts";
import { withDialogueObject } from "../host/object/dialogue-object.ts";
import { logFailure } from "../platform/errors.ts";
import { type ItemRef, listUnmeasured, storeFirstReports } from "../quotas/objects.ts";
import { quotaOf } from "../quotas/room.ts";
import { findLargest, sumByKind } from "../quotas/use.ts";
import { listServersOf } from "../registry/listings/own-servers.ts";

const LISTED_DIALOGUES = 50;

/** How many objects one run of the job measures, and one reading of a quota. Each takes a subrequest. */
const MEASURED = { byJob: 1000, byReading: 100 };
/** How many objects are called at once. Cloudflare lets a request wait for six. */
const CONCURRENCY = 5;

/** Says how much a user or a team stores, and which of their dialogues and servers are the largest. */
export async function readQuotaUse(env: Env, ownerId: string): Promise<QuotaUse> {
  await measure(env, await listUnmeasured(env, MEASURED.byReading, ownerId));
  const [kinds, dialogueBytes, serverBytes, servers] = await Promise.all([
    sumByKind(env, ownerId),
    findLargest(env, ownerId, "dialogue", LISTED_DIALOGUES),
    findLargest(env, ownerId, "server", LIMITS.pageItems),
    listServersOf(env, ownerId),
  ]);
  const dialogues = await findDialogues(env, ownerId, [...dialogueBytes.keys()]);
  const quota = quotaOf(env);
  return {
    bytes: kinds.reduce((sum, { bytes }) => sum + bytes, 0),
    limitBytes: quota?.bytes ?? null,
    serverCount: servers.length,
    serverLimit: quota?.servers ?? null,
    kinds,
    dialogues: dialogues.map(({ id, title, updatedAt }) => ({
      id,
      title,
      updatedAt,
      bytes: dialogueBytes.get(id) ?? 0,
    })),
    servers: servers
      .filter(({ id }) => serverBytes.has(id))
      .map(({ id, slug, name, status }) => ({ slug, name, status, bytes: serverBytes.get(id) ?? 0 }))
      .sort((a, b) => b.bytes - a.bytes),
  };
}

/** Measures objects that have never reported their size: those from before an upgrade, and those that were never used. */
export async function measureObjects(env: Env): Promise<void> {
  await measure(env, await listUnmeasured(env, MEASURED.byJob));
}

async function measure(env: Env, items: ItemRef[]): Promise<void> {
  async function reportOf(item: ItemRef) {
    try {
      const report = await (item.kind === "dialogue"
        ? withDialogueObject(env, item.id, (object) => object.measure())
        : withTester(env, item.id, (tester) => tester.measure()));
      return [{ ...item, ...report }];
    } catch (error) {
      logFailure("An object could not be measured and will be tried again", error);
      return [];
    }
  }
  await storeFirstReports(env, (await pMap(items, reportOf, { concurrency: CONCURRENCY })).flat());
}
