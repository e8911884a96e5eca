import { and, desc, eq, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { ownerNameOf, teamSlugOf } from "../accounts/teams/owners.ts";
import { userRefOf } from "../accounts/users.ts";
import type { OwnerSize, QuotaUse, StoredKind } from "../contract/storage.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { storageItems, storageTotals } from "./tables.ts";

const { kind, id, ownerId, rowBytes, objectBytes } = storageItems;
const itemBytes = sql<number>`${rowBytes} + ifnull(${objectBytes}, 0)`;

/** Counts an owner's items and their bytes, for each kind. */
export async function sumByKind(env: Env, owner: string): Promise<QuotaUse["kinds"]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ kind, count: sql<number>`count(*)`, bytes: sql<number>`sum(${itemBytes})` })
      .from(storageItems)
      .where(isOwnedBy(ownerId, owner))
      .groupBy(kind),
  );
  return rows.sort((a, b) => b.bytes - a.bytes);
}

/** Gives the bytes of an owner's largest items of one kind by their ids, the largest first. */
export async function findLargest(
  env: Env,
  owner: string,
  of: StoredKind,
  limit: number,
): Promise<Map<string, number>> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ id, bytes: itemBytes })
      .from(storageItems)
      .where(and(isOwnedBy(ownerId, owner), eq(kind, of)))
      .orderBy(desc(itemBytes), id)
      .limit(limit),
  );
  return new Map(rows.map((row) => [row.id, row.bytes]));
}

/** Lists the users and teams that store the most. */
export async function listLargestOwners(env: Env, limit: number): Promise<OwnerSize[]> {
  const owner = sql`${storageTotals}.owner_id`;
  const rows = await retryQuery(() =>
    database(env)
      .select({ name: ownerNameOf(owner), user: userRefOf(owner), team: teamSlugOf(owner), bytes: storageTotals.bytes })
      .from(storageTotals)
      .orderBy(desc(storageTotals.bytes))
      .limit(limit),
  );
  return rows.flatMap(({ name, ...row }) => (name === null ? [] : { name, ...row }));
}
