import { and, eq, inArray, isNull, not, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { teamSlugOf } from "../accounts/teams/owners.ts";
import { apiError } from "../platform/errors.ts";
import { commitBatch, database, type Statement } from "../platform/storage/database.ts";
import { sqlList } from "../platform/storage/queries.ts";
import { eraseCredentials, eraseOrphanedCredentials } from "./credentials/erasure.ts";
import { deleteEmptyRowsStatement, isInToolboxOf, isSignInFor } from "./credentials/rows.ts";
import { clientPins, credentials, signIns, toolboxes, toolboxItems } from "./tables.ts";
import { isDefault, ownerIdOf, requireMayChange, type ToolboxRef } from "./toolbox/toolboxes.ts";

// Credentials are stored outside D1, so erasing them cannot be part of a batch. The deleting user's own are erased
// before it: a failure then leaves them able to try again, and their server's client secret is still there to revoke
// tokens with. After the batch, the other credentials are orphaned, so nobody can use or replace them until they are
// erased too.

/**
 * Commits the statements that delete a server, takes it out of its owner's toolboxes, and erases everyone's credentials
 * for it. Other users keep an item that says it was deleted. `ownerIds` are the user who deletes it, and its team if any.
 */
export async function commitServerDeletion(
  env: Env,
  { ownerIds, serverId }: { ownerIds: string[]; serverId: string },
  statements: Statement[],
): Promise<void> {
  const db = database(env);
  await eraseCredentials(
    env,
    sql`(${inArray(credentials.holderId, ownerIds)} and ${eq(credentials.serverId, serverId)})`,
  );
  await commitBatch(env, [
    ...statements,
    ...ownerIds.flatMap((ownerId) => [
      db.delete(toolboxItems).where(and(isItemOwnedBy(env, ownerId), eq(toolboxItems.serverId, serverId))),
      db.delete(signIns).where(and(isSignInFor(ownerId), eq(signIns.serverId, serverId))),
    ]),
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
    db.update(credentials).set({ storedBy: null }).where(eq(credentials.storedBy, userId)),
    db.delete(clientPins).where(inArray(clientPins.serverId, sqlList(serverIds))),
  ]);
  await eraseOrphanedCredentials(env, or(isHeldByUser, inArray(credentials.serverId, sqlList(serverIds))));
}

/**
 * Deletes a toolbox, and commits `statements` in the same batch. As when a server is removed, its owner's credential is
 * erased for each server that no other toolbox of theirs has.
 */
export async function commitToolboxDeletion(env: Env, toolbox: ToolboxRef, statements: Statement[]): Promise<void> {
  if (isDefault(toolbox)) throw apiError("default_toolbox_stays");
  requireMayChange(toolbox);
  const { toolboxId } = toolbox;
  const holderId = ownerIdOf(toolbox);
  const db = database(env);
  const isItem = eq(toolboxItems.toolboxId, toolboxId);
  const onlyHere = db
    .select({ serverId: toolboxItems.serverId })
    .from(toolboxItems)
    .where(and(isItem, not(isInToolboxOf(holderId, toolboxItems.serverId, { except: toolboxId }))));
  const isHeldFor = (serverIds: SQLWrapper) =>
    sql`(${eq(credentials.holderId, holderId)} and ${inArray(credentials.serverId, serverIds)})`;

  await eraseCredentials(env, isHeldFor(onlyHere));
  const [dropped] = await db.batch([
    onlyHere,
    db.delete(signIns).where(and(isSignInFor(holderId), inArray(signIns.serverId, onlyHere))),
    db.delete(toolboxItems).where(isItem),
    db.delete(toolboxes).where(eq(toolboxes.id, toolboxId)),
    ...statements,
  ]);
  // Until the batch committed, a credential could still be saved, or another toolbox could drop its server.
  const isLeftOver = isHeldFor(sqlList(dropped.map(({ serverId }) => serverId)));
  await eraseCredentials(env, isLeftOver);
  await commitBatch(env, [deleteEmptyRowsStatement(env, isLeftOver)]);
}

/** Deletes a team's toolboxes, in the batch that deletes the team and only if it does. */
export function deleteTeamToolboxesStatements(env: Env, teamId: string): Statement[] {
  const db = database(env);
  const isDeleted = isNull(teamSlugOf(teamId));
  return [
    db.delete(toolboxItems).where(and(isDeleted, isItemOwnedBy(env, teamId))),
    db.delete(toolboxes).where(and(isDeleted, isOwnedBy(toolboxes.ownerId, teamId))),
    db.delete(signIns).where(and(isDeleted, isSignInFor(teamId))),
  ];
}

/** Erases the credentials that a deleted team shared. It never rejects, because the scheduled job erases the rest. */
export function eraseTeamCredentials(env: Env, teamId: string): Promise<void> {
  return eraseOrphanedCredentials(env, eq(credentials.holderId, teamId));
}

function isItemOwnedBy(env: Env, ownerId: string): SQL {
  const owned = database(env).select({ id: toolboxes.id }).from(toolboxes).where(isOwnedBy(toolboxes.ownerId, ownerId));
  return inArray(toolboxItems.toolboxId, owned);
}
