import { and, isNotNull, type SQL } from "drizzle-orm";
import { logFailure } from "../../platform/errors.ts";
import { commitBatch, database, retryQuery } from "../../platform/storage/database.ts";
import { credentials } from "../tables.ts";
import type { CredentialId } from "../types.ts";
import { eraseCredential } from "./credentials.ts";
import { deleteEmptyRowsStatement, isOrphaned } from "./rows.ts";

/**
 * The most orphaned credentials that one invocation erases. Each takes up to three calls to its `CredentialObject`, and
 * the invocation needs its other subrequests for the market's health checks.
 */
const ORPHANS_PER_INVOCATION = 500;

/** Erases the credentials whose rows match the condition, and leaves those rows empty. */
export function eraseCredentials(env: Env, condition: SQL): Promise<void> {
  return eraseEach(env, () => selectStored(env, condition));
}

/**
 * Erases as many credentials of deleted servers and holders as one invocation can, and deletes their rows. `among`
 * narrows the rows to look at. It never rejects, because the scheduled job erases the rest.
 */
export async function eraseOrphanedCredentials(env: Env, among?: SQL): Promise<void> {
  const orphans = and(among, isOrphaned(credentials));
  try {
    await eraseEach(env, () => selectStored(env, orphans).limit(ORPHANS_PER_INVOCATION));
    await commitBatch(env, [deleteEmptyRowsStatement(env, orphans)]);
  } catch (error) {
    logFailure("Orphaned credentials are left for the next sweep", error);
  }
}

function selectStored(env: Env, condition: SQL | undefined) {
  return database(env)
    .select({ holderId: credentials.holderId, serverId: credentials.serverId })
    .from(credentials)
    .where(and(isNotNull(credentials.generation), condition));
}

async function eraseEach(env: Env, find: () => PromiseLike<CredentialId[]>): Promise<void> {
  const found = await retryQuery(find);
  // Wait for all of them, so that one failure does not end the invocation while the others are running.
  const outcomes = await Promise.allSettled(found.map((id) => eraseCredential(env, id)));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}
