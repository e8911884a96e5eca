import { sql } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { teamSlugOf } from "../../accounts/teams/owners.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { apiError } from "../../platform/errors.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { quotaOf, requireStorageRoom } from "../../quotas/room.ts";
import { servers } from "../tables.ts";

/** Throws `quota_exceeded` unless a user or a team has room for one more server. */
export async function requireServerRoom(env: Env, ownerId: string): Promise<void> {
  const limit = quotaOf(env)?.servers;
  if (!limit) return;
  const [last] = await retryQuery(() =>
    database(env)
      .select({ team: teamSlugOf(sql`${ownerId}`) })
      .from(servers)
      .where(isOwnedBy(servers.ownerId, ownerId))
      .limit(1)
      .offset(limit - 1),
  );
  if (!last) return requireStorageRoom(env, ownerId);
  const { team } = last;
  const cause = team ? explain("team_servers_full", { team, limit }) : explain("servers_full", { limit });
  throw apiError("quota_exceeded", { cause });
}

/**
 * Does what `requireServerRoom` does, and builds the statement that holds the count against a concurrent request. SQLite
 * has no assertion, so this inserts the last allowed server again, if there is one. That is a conflict, and is retried.
 */
export async function claimServerRoomStatements(env: Env, ownerId: string | null): Promise<Statement[]> {
  const limit = quotaOf(env)?.servers;
  if (!limit || !ownerId) return [];
  await requireServerRoom(env, ownerId);
  const db = database(env);
  const owned = db.select().from(servers).where(isOwnedBy(servers.ownerId, ownerId));
  return [db.insert(servers).select(owned.limit(1).offset(limit - 1))];
}
