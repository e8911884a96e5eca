import { and, eq, inArray, or, type SQL } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { commitBatch, database, type Statement } from "../platform/storage/database.ts";
import { sqlList } from "../platform/storage/queries.ts";
import { eraseCredentials, eraseOrphanedCredentials } from "./credentials/erasure.ts";
import { isRowOf } from "./credentials/rows.ts";
import { clientPins, credentials, signIns, toolboxes, toolboxItems } from "./tables.ts";

// Credentials are stored outside D1, so erasing them cannot be part of a batch. The deleting user's own are erased
// before it: a failure then leaves them able to try again, and their server's client secret is still there to revoke
// tokens with. After the batch, the other credentials are orphaned, so nobody can use or replace them until they are
// erased too.

/**
 * Commits the statements that delete a server, takes it out of its owner's toolboxes, and erases everyone's credentials
 * for it. Other users keep an item that says it was deleted.
 */
export async function commitServerDeletion(
  env: Env,
  { ownerId, serverId }: { ownerId: string; serverId: string },
  statements: Statement[],
): Promise<void> {
  const db = database(env);
  await eraseCredentials(env, isRowOf({ holderId: ownerId, serverId }));
  await commitBatch(env, [
    ...statements,
    db.delete(toolboxItems).where(and(isItemOwnedBy(env, ownerId), eq(toolboxItems.serverId, serverId))),
    db.delete(signIns).where(and(isOwnedBy(signIns.userId, ownerId), eq(signIns.serverId, serverId))),
    db.delete(clientPins).where(eq(clientPins.serverId, serverId)),
  ]);
  await eraseOrphanedCredentials(env, eq(credentials.serverId, serverId));
}

/**
 * Commits the statements that delete a user and their servers, deletes the user's toolboxes, and erases both the user's
 * credentials and everyone's for those servers.
 */
export async function commitAccountDeletion(
  env: Env,
  { userId, serverIds }: { userId: string; serverIds: string[] },
  statements: Statement[],
): Promise<void> {
  const db = database(env);
  const isHeldByUser = eq(credentials.holderId, userId);
  await eraseCredentials(env, isHeldByUser);
  await commitBatch(env, [
    ...statements,
    db.delete(toolboxItems).where(isItemOwnedBy(env, userId)),
    db.delete(toolboxes).where(isOwnedBy(toolboxes.ownerId, userId)),
    db.delete(signIns).where(isOwnedBy(signIns.userId, userId)),
    db.delete(clientPins).where(inArray(clientPins.serverId, sqlList(serverIds))),
  ]);
  await eraseOrphanedCredentials(env, or(isHeldByUser, inArray(credentials.serverId, sqlList(serverIds))));
}

function isItemOwnedBy(env: Env, ownerId: string): SQL {
  const owned = database(env).select({ id: toolboxes.id }).from(toolboxes).where(isOwnedBy(toolboxes.ownerId, ownerId));
  return inArray(toolboxItems.toolboxId, owned);
}
