import { and, between, desc, eq, lt, not, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { isDeactivated } from "../../accounts/principals.ts";
import { commitForUser } from "../../accounts/users.ts";
import { auditStatement } from "../../audit/entries.ts";
import type { DialogueRecord } from "../../contract/chat/records.ts";
import type { NewShare, Share } from "../../contract/chat/shares.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { randomToken } from "../../platform/bytes.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { withinStorageQuota } from "../../quotas/room.ts";
import { dialogues, records, shareRecords, shares } from "../tables.ts";
import { type DialogueKey, matchesDialogue } from "./dialogue-key.ts";

export type StoredShare = typeof shares.$inferSelect;

export type PlacedRecord = DialogueRecord & { position: number };

/** How much of a snapshot is in memory at once. */
const PAGE = { records: 1000, bytes: 4 * 2 ** 20 };

export function toApiShare(env: Env, { id, dialogueId, title, access, createdAt }: StoredShare): Share {
  return { id, url: `${settingsOf(env).PUBLIC_URL}/shares/${id}`, dialogueId, title, access, createdAt };
}

/** Stores a share of the records that D1 has now, with a copy of their last turn. */
export async function insertShare(
  env: Env,
  owner: UserPrincipal,
  dialogueId: string,
  { access, lastRecordId }: NewShare,
): Promise<StoredShare> {
  const key = { userId: owner.user.id, dialogueId };
  const db = database(env);
  const id = randomToken(18);
  const ofDialogue = eq(records.dialogueId, key.dialogueId);
  const newest = (column: SQL, where?: SQL): SQL =>
    sql`(select ${column} from ${records} where ${and(ofDialogue, where)} order by position desc limit 1)`;
  const copiedFrom = newest(sql`position`, eq(records.role, "user"));
  const canBeShared = and(
    matchesDialogue(key),
    sql`${copiedFrom} is not null`,
    lastRecordId === undefined ? undefined : sql`${newest(sql`${records.id}`)} = ${lastRecordId}`,
    lt(countShares(env, key.userId), LIMITS.sharesPerUser),
  );
  const [[share]] = await withinStorageQuota(env, key.userId, (checks) =>
    commitForUser(env, key.userId, [
      db
        .insert(shares)
        .select(
          sql`select ${id}, user_id, id, title, ${access}, ${copiedFrom}, ${new Date().toISOString()}
          from ${dialogues} where ${canBeShared}`,
        )
        .returning(),
      db.insert(shareRecords).select(
        sql`select ${id}, position, id, turn_id, role, content, model, usage, created_at from ${records}
        where ${ofDialogue} and position >= (select copied_from from ${shares} where ${eq(shares.id, id)})`,
      ),
      entryStatement(env, owner, "share.created", eq(shares.id, id)),
      ...checks,
    ]),
  );
  if (!share) throw await explainRefusal(env, key);
  return share;
}

/** The entry names no id: a share's would open it, and a dialogue's must not outlast the dialogue. */
function entryStatement(
  env: Env,
  owner: UserPrincipal,
  action: "share.created" | "share.revoked",
  where?: SQL,
): Statement {
  return auditStatement(env, owner, { action, detail: shares.access }, { from: shares, where });
}

function countShares(env: Env, userId: string): SQL<number> & PromiseLike<number> {
  return database(env).$count(shares, isOwnedBy(shares.userId, userId));
}

async function explainRefusal(env: Env, { userId, dialogueId }: DialogueKey): Promise<ApiError> {
  const limit = LIMITS.sharesPerUser;
  if ((await countShares(env, userId)) >= limit) return apiError("too_many_shares", { limit });
  const hasRecords = (await database(env).$count(records, eq(records.dialogueId, dialogueId))) > 0;
  return apiError(hasRecords ? "changed_before_sharing" : "nothing_to_share");
}

/** Finds a share for a reader. A deactivated user cannot revoke theirs, so those are closed meanwhile. */
export async function findShare(env: Env, id: string): Promise<StoredShare> {
  const where = and(eq(shares.id, id), not(isDeactivated(shares.userId)));
  const [share] = await retryQuery(() => database(env).select().from(shares).where(where));
  if (share) return share;
  throw apiError("share_not_found");
}

export async function listShares(env: Env, userId: string, query: PageQuery): Promise<Page<Share>> {
  const before = readCursor(query, z.tuple([z.string(), z.string()]));
  const where = and(
    isOwnedBy(shares.userId, userId),
    before && sql`(${shares.createdAt}, ${shares.id}) < (${before[0]}, ${before[1]})`,
  );
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(shares)
      .where(where)
      .orderBy(desc(shares.createdAt), desc(shares.id))
      .limit(query.limit + 1),
  );
  const items = rows.map((row) => toApiShare(env, row));
  return toPage(items, query, ({ createdAt, id }) => [createdAt, id]);
}

export async function exportShares(env: Env, userId: string): Promise<Share[]> {
  return (await listShares(env, userId, { limit: LIMITS.sharesPerUser })).items;
}

export async function deleteShareRow(env: Env, owner: UserPrincipal, id: string): Promise<StoredShare> {
  const db = database(env);
  const where = and(eq(shares.id, id), isOwnedBy(shares.userId, owner.user.id));
  const [, [share]] = await db.batch([
    entryStatement(env, owner, "share.revoked", where),
    db.delete(shares).where(where).returning(),
  ]);
  if (share) return share;
  throw apiError("share_not_found");
}

/** Where a share's records are: its earlier turns among the dialogue's, and its last turn among the copies. */
function sourceOf({ id, dialogueId, copiedFrom }: StoredShare, position: number) {
  return position < copiedFrom
    ? { table: records, where: and(eq(records.dialogueId, dialogueId), lt(records.position, copiedFrom)) }
    : { table: shareRecords, where: eq(shareRecords.shareId, id) };
}

/** Reads the records from one position to another. Both must be before the copied turn, or both in it. */
export function readShareRecords(env: Env, share: StoredShare, first: number, last = first): Promise<PlacedRecord[]> {
  const { table, where } = sourceOf(share, first);
  const { position, id, turnId, role, content, model, usage, createdAt } = table;
  return retryQuery(() =>
    database(env)
      .select({ position, id, turnId, role, content, model, usage, createdAt })
      .from(table)
      .where(and(where, between(position, first, last)))
      .orderBy(position),
  );
}

/** Yields a share's records in order, or with `from` only its copied turn. It measures each page before it reads it. */
export async function* iterateShareRecords(env: Env, share: StoredShare, from = 0): AsyncGenerator<PlacedRecord> {
  for (let first = from; ; ) {
    const { table, where } = sourceOf(share, first);
    const sizes = await retryQuery(() =>
      database(env)
        .select({ position: table.position, bytes: sql<number>`octet_length(${table.content})` })
        .from(table)
        .where(and(where, sql`${table.position} >= ${first}`))
        .orderBy(table.position)
        .limit(PAGE.records),
    );
    const last = endOfPage(sizes);
    if (last === undefined && first >= share.copiedFrom) return;
    if (last !== undefined) yield* await readShareRecords(env, share, first, last);
    first = last === undefined ? share.copiedFrom : last + 1;
  }
}

function endOfPage(sizes: { position: number; bytes: number }[]): number | undefined {
  let total = 0;
  for (const { position, bytes } of sizes) {
    total += bytes;
    if (total > PAGE.bytes) return position;
  }
  return sizes.at(-1)?.position;
}
