import { type SQL, sql } from "drizzle-orm";
import { unfinishedRestore } from "../tables.ts";
import { database, retryQuery, type Statement } from "./database.ts";

// While a restore is unfinished, the stores hold only a part of the data. Nothing but the restore may then use them.

/** The condition that a restore has begun and not ended. */
export const IS_RESTORING = sql`exists (select 1 from ${unfinishedRestore})`;

export async function isRestoring(env: Env): Promise<boolean> {
  return (await retryQuery(() => database(env).$count(unfinishedRestore))) > 0;
}

/** Takes the lock if `condition` holds. It does nothing if the lock is taken already. */
export function lockForRestoreStatement(env: Env, condition: SQL): Statement {
  return database(env)
    .insert(unfinishedRestore)
    .select(sql`select ${Date.now()} where ${condition} and not ${IS_RESTORING}`);
}

export function unlockAfterRestoreStatement(env: Env): Statement {
  return database(env).delete(unfinishedRestore);
}
