import { and, desc, gt, notInArray } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { LIMITS } from "../../contract/limits.ts";
import { database, type Statement } from "../../platform/storage/database.ts";
import { sessions } from "../tables.ts";

/**
 * Deletes a user's expired sessions, which better-auth does only if their cookie comes back. At the limit, it also
 * deletes the one that would expire first.
 */
export function makeRoomForSessionStatement(env: Env, userId: string): Statement {
  const db = database(env);
  const isOwn = isOwnedBy(sessions.userId, userId);
  const kept = db
    .select({ id: sessions.id })
    .from(sessions)
    .where(and(isOwn, gt(sessions.expiresAt, new Date())))
    .orderBy(desc(sessions.expiresAt))
    .limit(LIMITS.sessionsPerUser - 1);
  return db.delete(sessions).where(and(isOwn, notInArray(sessions.id, kept)));
}
