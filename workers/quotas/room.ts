import { and, gt, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { teamSlugOf } from "../accounts/teams/owners.ts";
import { explain } from "../contract/reasons/explain.ts";
import { type ApiError, apiError } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { database, isNotNullViolation, type Statement } from "../platform/storage/database.ts";
import {
  type PreparedQuery,
  placeholder,
  queryTemplate,
  rawPlaceholder,
  runQuery,
} from "../platform/storage/queries.ts";
import { storageTotals } from "./tables.ts";

interface Quota {
  servers: number;
  megabytes: number;
  bytes: number;
}

/** Returns the quota that each user and each team has, or null if none is in force. */
export function quotaOf(env: Env): Quota | null {
  const { RATE_LIMITS, USER_SERVERS: servers, USER_STORAGE_MB: megabytes } = settingsOf(env);
  return RATE_LIMITS === "on" ? { servers, megabytes, bytes: Math.ceil(megabytes * 2 ** 20) } : null;
}

const selectTotal = queryTemplate((env) =>
  database(env)
    .select({ bytes: storageTotals.bytes, team: teamSlugOf(rawPlaceholder("ownerId")).as("team") })
    .from(storageTotals)
    .where(isOwnedBy(storageTotals.ownerId, placeholder("ownerId"))),
);

/**
 * Gives the error for a write by an owner whose storage is full, and undefined for one who has room. While no quota is in
 * force, there is no query.
 */
export function storageRefusalQuery(env: Env, ownerId: string): PreparedQuery<ApiError | undefined> | undefined {
  const quota = quotaOf(env);
  if (!quota) return undefined;
  return selectTotal(env, { ownerId }, ([total]) =>
    total && total.bytes >= quota.bytes ? storageFullError(quota, total.team) : undefined,
  );
}

function storageFullError({ megabytes }: Quota, team: string | null = null): ApiError {
  const cause = team ? explain("team_storage_full", { team, megabytes }) : explain("storage_full", { megabytes });
  return apiError("quota_exceeded", { cause });
}

export async function findStorageRefusal(env: Env, ownerId: string): Promise<ApiError | undefined> {
  const query = storageRefusalQuery(env, ownerId);
  return query && runQuery(query);
}

/** Throws `quota_exceeded` if the storage of a user or a team is full. What has no owner has no quota. */
export async function requireStorageRoom(env: Env, ownerId: string | null): Promise<void> {
  const refusal = ownerId && (await findStorageRefusal(env, ownerId));
  if (refusal) throw refusal;
}

/**
 * Runs a batch that must end with `checks`. It then fails whole, with `quota_exceeded`, if it would leave its owner with
 * more than the quota. No number of concurrent requests can pass the quota in this way.
 */
export async function withinStorageQuota<Result>(
  env: Env,
  ownerId: string | null,
  commit: (checks: Statement[]) => PromiseLike<Result>,
): Promise<Result> {
  const quota = quotaOf(env);
  if (!quota || !ownerId) return commit([]);
  const isOver = and(isOwnedBy(storageTotals.ownerId, ownerId), gt(storageTotals.bytes, quota.bytes));
  // SQLite has no assertion, so this inserts a row that is refused.
  const check = database(env).insert(storageTotals).select(sql`select null, 0 from ${storageTotals} where ${isOver}`);
  try {
    return await commit([check]);
  } catch (error) {
    if (!isNotNullViolation(error, "storage_totals.owner_id")) throw error;
    throw await runQuery(selectTotal(env, { ownerId }, ([total]) => storageFullError(quota, total?.team)));
  }
}
